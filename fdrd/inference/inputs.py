"""From what a caller passes to a list of named pictures. Whatever is left out is named too."""

import hashlib
import math
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from fdrd.alignment.faces import Box, Face
from fdrd.alignment.images import BadPicture, Picture, read_picture
from fdrd.alignment.sheets import is_sheet
from fdrd.core.arrays import Pixels
from fdrd.core.errors import UserError
from fdrd.core.files import sha256
from fdrd.core.names import text_of
from fdrd.datasets.listing import files_under
from fdrd.inference.database import is_gallery
from fdrd.inference.results import Failure

Pictures = Picture | Iterable[Picture]

# Notes, sidecars and models. Any other file in a folder may be a picture, and fails if it cannot be read.
NO_PICTURES = {
    ".txt", ".md", ".csv", ".tsv", ".json", ".xml", ".xmp", ".yaml", ".yml", ".html", ".log", ".ini", ".db",
    ".aae", ".md5", ".sha256", ".xlsx", ".ods", ".npy", ".npz", ".onnx", ".safetensors", ".gallery-journal",
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Input:
    source: str
    picture: Picture
    modality: str | None = None
    box: Box | None = None
    page: int | None = None  # None for every page
    identity: str = ""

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


@dataclass
class Batch:
    inputs: list[Input] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    passed_over: list[Failure] = field(default_factory=list)

    def skipped(self, path: Path, error: OSError | None) -> None:
        if error:
            self.failures.append(Failure(text_of(path), error.strerror or str(error)))
        else:
            self.passed_over.append(Failure(text_of(path), "hidden"))

    def files(self, path: Path) -> list[Path]:
        """Those under `path` that may be pictures."""
        found = []
        for file in files_under(path, self.skipped):
            if file.suffix.lower() in NO_PICTURES:
                self.passed_over.append(Failure(text_of(file), "not a picture"))
            elif not self.is_our_own(file):
                found.append(file)
        return found

    def is_our_own(self, file: Path) -> bool:
        with suppress(OSError):  # reading it will tell why
            if file.is_file() and (is_sheet(file) or is_gallery(file)):
                self.passed_over.append(Failure(text_of(file), "one of fdrd's own outputs"))
                return True
        return False

    def expand(self, pictures: Pictures) -> list[tuple[str, Picture]]:
        """Names and pictures. A folder stands for the pictures under it."""
        single = isinstance(pictures, str | Path | bytes | Image.Image) or (
            isinstance(pictures, np.ndarray) and pictures.ndim != 4
        )
        given: list[Picture] = [pictures] if single else list(pictures)  # type: ignore[list-item, arg-type]
        found: list[tuple[str, Picture]] = []
        for number, picture in enumerate(given, 1):
            if not isinstance(picture, str | Path):
                found.append(named(picture, number))
            elif os.path.isdir(picture):
                failed, files = len(self.failures), self.files(Path(picture))
                if not files and failed == len(self.failures):
                    self.failures.append(Failure(text_of(picture), "there are no pictures in this folder"))
                found += [(text_of(file), file) for file in files]
            elif not self.is_our_own(Path(picture)):
                found.append(named(picture, number))
        return found


def named(picture: Picture, number: int) -> tuple[str, Picture]:
    """A pipe is read now, since it can be read only once."""
    if not isinstance(picture, str | Path):
        return f"picture {number}", picture
    with suppress(OSError):
        if Path(picture).is_fifo():
            return text_of(picture), Path(picture).read_bytes()
    return text_of(picture), picture


def picture_digest(picture: Picture) -> str:
    if isinstance(picture, str | Path):
        return sha256(Path(picture))
    content = picture if isinstance(picture, bytes) else read_picture(picture).tobytes()
    return hashlib.sha256(content).hexdigest()


def parsed_box(text: str) -> Box:
    try:
        left, top, right, bottom = map(float, text.split(","))
    except ValueError:
        raise UserError(
            f"a box is four numbers, left,top,right,bottom, such as 40,20,200,220, not {text!r}."
        ) from None
    return left, top, right, bottom


def check_one_picture(box: Box | None, count: int) -> None:
    if box is not None and count > 1:
        raise UserError(f"a box describes one picture, but {count} were given.")
