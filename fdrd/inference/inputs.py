"""From what a caller passes to a list of named pictures."""

import hashlib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from fdrd.alignment.faces import Box, Face
from fdrd.alignment.images import BadPicture, Picture, Pixels, read_picture
from fdrd.core.errors import UserError
from fdrd.datasets.folder import add_people
from fdrd.datasets.listing import Listing, files_under, looks_like_picture
from fdrd.datasets.table import list_table
from fdrd.inference.results import Failure

Pictures = Picture | Iterable[Picture]
People = str | Path | Mapping[str, Pictures]


@dataclass(frozen=True, eq=False)
class Input:
    source: str
    picture: Picture
    modality: str | None = None
    box: Box | None = None
    identity: str = ""

    def digest(self) -> str:
        if isinstance(self.picture, str | Path):
            with Path(self.picture).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        content = self.picture if isinstance(self.picture, bytes) else read_picture(self.picture).tobytes()
        return hashlib.sha256(content).hexdigest()

    def given_face(self, pixels: Pixels) -> Face | None:
        if self.box is None:
            return None
        height, width = pixels.shape[:2]
        left, top, right, bottom = map(float, self.box)
        box = (max(left, 0), max(top, 0), min(right, width), min(bottom, height))
        if not (all(map(math.isfinite, self.box)) and box[2] - box[0] >= 2 and box[3] - box[1] >= 2):
            raise BadPicture(
                f"the box {self.box} is not left, top, right, bottom within {width} x {height} pixels"
            )
        return Face(box, 1.0)


def named(picture: Picture, number: int) -> str:
    return text_of(picture) if isinstance(picture, str | Path) else f"picture {number}"


def text_of(name: str | Path) -> str:
    """A file's name need not be valid Unicode, but what is printed and stored must be."""
    return str(name).encode(errors="backslashreplace").decode()


def expand(pictures: Pictures) -> list[tuple[str, Picture]]:
    """Names and pictures. A folder stands for the pictures under it."""
    single = isinstance(pictures, str | Path | bytes | Image.Image) or (
        isinstance(pictures, np.ndarray) and pictures.ndim != 4
    )
    given: list[Picture] = [pictures] if single else list(pictures)  # type: ignore[list-item, arg-type]
    found: list[tuple[str, Picture]] = []
    for number, picture in enumerate(given, 1):
        if isinstance(picture, str | Path) and Path(picture).is_dir():
            files = [file for file in files_under(Path(picture)) if looks_like_picture(file)]
            if not files:
                raise UserError(f"there are no pictures in {picture}.")
            found += [(text_of(file), file) for file in files]
        else:
            found.append((named(picture, number), picture))
    return found


def labelled(people: People, modality: str | None) -> tuple[list[Input], list[Failure]]:
    """From a folder with a subfolder per person, a CSV, or names mapped to pictures."""
    if isinstance(people, Mapping):
        if not all(isinstance(name, str) and name.strip() for name in people):
            raise UserError("every person needs a name: a string that is not blank.")
        return [
            Input(source, picture, modality, identity=name.strip())
            for name, pictures in people.items()
            for source, picture in expand(pictures)
        ], []
    source = Path(people)
    if source.is_dir():
        listing = Listing(source)
        add_people(listing, source, None)
    elif source.suffix.lower() in (".csv", ".tsv", ".txt"):
        listing = list_table(source)
    else:
        raise UserError(f"{source} is neither a folder with one subfolder per person nor a CSV file.")
    if not listing.entries:
        raise UserError(
            f"{source} lists no labelled pictures. Give it one subfolder, or CSV row, per person."
        )
    loose = listing.cleaned.get("in_no_persons_folder", [])
    return [
        Input(text_of(entry.file), entry.file, entry.modality or modality, identity=text_of(entry.identity))
        for entry in listing.entries
    ], [Failure(text_of(source / name), "not in a person's folder") for name in loose]
