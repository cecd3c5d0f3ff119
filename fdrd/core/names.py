"""People's names."""

import hashlib
import unicodedata

UNKNOWN = "unknown"  # the answer for a face that is nobody's in the gallery
# Keyboards, word processors and web pages each put their own apostrophe, quote and dash.
_PLAIN = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201b\u02bb\u02bc\u2032\u00b4`\uff07", "'")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
)


def name_key(name: str) -> str:
    """The same for spellings that look alike.

    Those differ in case, Unicode normal form, invisible characters, or the kind of space, quote or dash.
    """
    name = " ".join(text_of(name).translate(_PLAIN).split())
    if not name.isprintable():
        name = "".join(x for x in name if unicodedata.category(x) not in ("Cc", "Cf"))
    return " ".join(unicodedata.normalize("NFC", unicodedata.normalize("NFKD", name).casefold()).split())


def text_of(name: object) -> str:
    """A file's name or an argument need not be valid Unicode, but what is printed and stored must be."""
    return str(name).encode(errors="backslashreplace").decode()


def in_dev_half(name: str) -> bool:
    """Whether a person is in the fixed half on which settings may be tuned."""
    return hashlib.sha256(name_key(name).encode()).digest()[0] % 2 == 0


def letters(name: str) -> str:
    """For matching names across collections, which space and punctuate them each in its own way."""
    return "".join(c for c in name_key(name) if unicodedata.category(c)[0] in "LM")


def letters_and_digits(name: str) -> str:
    """The same, for collections that number their people."""
    return letters(name) + "".join(filter(str.isdigit, name))
