"""From a listing to a manifest: unreadable files and copies out, spellings merged."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from fdrd.alignment.images import BadPicture, count_pages, read_picture
from fdrd.core.errors import UserError
from fdrd.core.files import sha256
from fdrd.core.manifest import Manifest
from fdrd.core.names import name_key, text_of
from fdrd.core.progress import progress
from fdrd.core.threads import in_order
from fdrd.datasets.listing import Entry, Listing

PHOTO_NAMES = {"frontal", "photo", "photograph", "portrait", "real", "rgb", "vis", "visible", "visual"}


def clean(listing: Listing, dataset: str, photos: str) -> Manifest:
    """Whatever is left out is noted in `listing.cleaned`."""
    copies: dict[str, list[Entry]] = defaultdict(list)
    verdicts = in_order(_verify, (entry.file for entry in listing.entries))
    with progress("verify", len(listing.entries), "pictures") as bar:
        for entry, found in zip(listing.entries, verdicts, strict=True):
            if isinstance(found, BadPicture):
                listing.note("unreadable", entry.file, str(found))
            else:
                copies[found].append(entry)
            bar.update()

    kept: dict[str, Entry] = {}
    for digest, (first, *others) in copies.items():
        if all(_label(other) == _label(first) for other in others):
            kept[digest] = first
            for other in others:
                listing.note("copy_of_another", other.file)
        else:  # nothing tells which label is right
            for entry in (first, *others):
                listing.note("same_picture_under_two_labels", entry.file)

    labels = [_label(entry) for entry in kept.values()]
    modalities = _order({modality for _, modality in labels}, photos, listing)
    for number, modality in enumerate(modalities):
        if len({person for person, other in labels if other == modality}) < 2:
            raise UserError(f"fewer than two people have a usable {modalities[number]} picture. Add more.")
    spelling: dict[str, str] = {}
    return Manifest(
        dataset,
        modalities,
        paths=[listing.name(entry.file) for entry in kept.values()],
        identities=[spelling.setdefault(name_key(e.identity), text_of(e.identity)) for e in kept.values()],
        modality=np.array([modalities.index(modality) for _, modality in labels]),
        digests=list(kept),
    )


def _verify(file: Path) -> str | BadPicture:
    """The file's hash. Only decoding all of a picture shows that it is not cut off."""
    try:
        if (pages := count_pages(file)) > 1:
            return BadPicture(f"it has {pages} pages, and nothing tells which show this person; split it")
        read_picture(file)
    except BadPicture as problem:
        return BadPicture(str(problem))  # without its traceback, which holds the pixels
    return sha256(file)


def _label(entry: Entry) -> tuple[str, str]:
    return name_key(entry.identity), name_key(entry.modality or "")


def _order(found: set[str], photos: str, listing: Listing) -> tuple[str, str]:
    """The two modalities, with the photos second."""
    if len(found) != 2:
        unreadable = listing.cleaned.get("unreadable", [])
        raise UserError(
            f"the data must have usable pictures in exactly two modalities, but has {sorted(found)}."
            + (f" {len(unreadable)} files are unreadable, such as {unreadable[0]}." if unreadable else "")
        )
    if photos != "auto" and name_key(photos) not in found:
        raise UserError(f"data.photos is {photos!r}. Set it to auto or to one of {sorted(found)}.")
    names = PHOTO_NAMES if photos == "auto" else {name_key(photos)}
    other, photo = sorted(found, key=lambda name: (bool({name, name.removesuffix("s")} & names), name))
    return other, photo
