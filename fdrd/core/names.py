"""People's names."""

import hashlib
import unicodedata


def name_key(name: str) -> str:
    """The same for spellings that differ only in case, Unicode normal form or the kind of space."""
    spaced = " ".join(name.split())
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", spaced).casefold())


def in_dev_half(name: str) -> bool:
    """Whether a person is in the fixed half on which settings may be tuned."""
    return hashlib.sha256(name_key(name).encode(errors="replace")).digest()[0] % 2 == 0


def letters(name: str) -> str:
    """For matching names across collections, which space and punctuate them each in its own way."""
    return "".join(filter(str.isalpha, name_key(name)))
