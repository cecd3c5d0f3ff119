"""What a data source returns, and finding pictures in folders."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from fdrd.alignment.faces import Face
from fdrd.protocols.official import Listed

SUFFIXES = {
    ".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".bmp", ".tif", ".tiff", ".gif", ".ppm", ".pgm",
    ".pbm", ".pnm", ".avif", ".heic", ".heif", ".hif", ".jp2", ".jpf", ".jpx", ".j2k", ".j2c", ".pdf", "",
}  # fmt: skip
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "@eadir", "icon\r", ".ds_store", ".directory"}

# Told of what a walk leaves out: what could not be read, with the error, and what is hidden, with None.
Skipped = Callable[[Path, OSError | None], None]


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

    def skipped(self, path: Path, error: OSError | None) -> None:
        self.note("unreadable" if error else "hidden", path, (error and error.strerror) or "")


def children(folder: Path, skipped: Skipped | None = None) -> list[Path]:
    """A folder's content in order, without hidden files and what file managers leave behind."""
    found = []
    for child in sorted(folder.iterdir(), key=str):
        if child.name.lower() in _CLUTTER or child.name.startswith("._"):
            continue
        if not child.name.startswith("."):
            found.append(child)
        elif skipped:
            skipped(child, None)
    return found


def subfolders(folder: Path) -> list[Path]:
    return [child for child in children(folder) if child.is_dir()]


def files_under(path: Path, skipped: Skipped | None = None, _above: tuple[Path, ...] = ()) -> list[Path]:
    """Every file at any depth. Links are followed, but not in circles.

    An error ends the walk only if there is no `skipped` to tell.
    """
    try:
        if not path.is_dir():
            if path.exists() and not path.is_file():  # reading a pipe might never end
                raise OSError(0, "not an ordinary file", str(path))
            return [path]
        if (here := path.resolve()) in _above:
            return []
        inside = children(path, skipped)
    except OSError as error:
        if not skipped:
            raise
        skipped(path, error)
        return []
    return [file for child in inside for file in files_under(child, skipped, (*_above, here))]


def looks_like_picture(file: Path) -> bool:
    return file.suffix.lower() in SUFFIXES
