"""What a data source returns, and finding pictures in folders."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from fdrd.alignment.faces import Face
from fdrd.protocols.official import Listed

SUFFIXES = {
    ".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".bmp", ".tif", ".tiff", ".gif", ".ppm", ".pgm",
    ".avif", ".heic", ".heif", "",
}  # fmt: skip
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "@eadir", "icon\r"}


@dataclass(frozen=True, slots=True)
class Entry:
    file: Path
    identity: str
    modality: str | None


@dataclass
class Listing:
    root: Path
    entries: list[Entry] = field(default_factory=list)
    cleaned: dict[str, list[str]] = field(default_factory=dict)  # what was done, and to which files
    faces: dict[str, Face] = field(default_factory=dict)  # by name, from landmarks that ship with the set
    official: dict[str, list[Listed]] = field(default_factory=dict)  # each protocol's rounds

    def name(self, file: Path) -> str:
        return Path(os.path.relpath(file, self.root)).as_posix()

    def note(self, what: str, file: Path, detail: str = "") -> None:
        self.cleaned.setdefault(what, []).append(self.name(file) + (detail and f": {detail}"))


def children(folder: Path) -> list[Path]:
    """A folder's content in order, without hidden files and what file managers leave behind."""
    found = (child for child in folder.iterdir() if child.name.lower() not in _CLUTTER)
    return sorted((child for child in found if not child.name.startswith(".")), key=str)


def subfolders(folder: Path) -> list[Path]:
    return [child for child in children(folder) if child.is_dir()]


def files_under(folder: Path, _above: tuple[Path, ...] = ()) -> list[Path]:
    """Every file at any depth. Links are followed, but not in circles."""
    if (here := folder.resolve()) in _above:
        return []
    return [
        file
        for child in children(folder)
        for file in (files_under(child, (*_above, here)) if child.is_dir() else [child])
    ]


def looks_like_picture(file: Path) -> bool:
    return file.suffix.lower() in SUFFIXES
