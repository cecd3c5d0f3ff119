"""The folders that a collection may read, and the files in them."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from fdrd.core.errors import UserError
from fdrd.core.names import name_key, text_of
from fdrd.datasets.listing import children
from fdrd.inference.inputs import NO_PICTURES, Batch
from fdrd.inference.people import add_folders

PORTRAITS, UPLOADS, GALLERY_FILE = "portraits", "uploads", "fdrd.gallery"
EXPORT_MARK = ".fdrd-export"  # a folder that holds this file is not read
LONGEST_NAME = 200  # bytes


@dataclass(frozen=True)
class Entry:
    path: Path
    stamp: str  # changes when the file does
    name: str | None = None  # of the person, if it is a portrait

    @classmethod
    def of(cls, path: Path, name: str | None = None) -> Entry:
        about = path.stat()
        return cls(path, f"{about.st_size} {about.st_mtime_ns} {about.st_ctime_ns}", name)

    @property
    def role(self) -> str:
        return "scan" if self.name is None else "portrait"

    @property
    def mark(self) -> str:
        """What the gallery notes once it has read the file."""
        return f"{self.stamp} {self.role}"


@dataclass
class Walk:
    entries: list[Entry] = field(default_factory=list)
    problems: dict[Path, str] = field(default_factory=dict)

    def forget_folders(self, names: Iterable[str]) -> None:
        """The path of a file that was skipped there would bring an erased name back."""
        keys = set(map(name_key, names))
        self.problems = {
            x: why for x, why in self.problems.items() if keys.isdisjoint(map(name_key, x.parts))
        }


class Folders:
    def __init__(self, scans: Iterable[str | Path], portraits: Iterable[str | Path]) -> None:
        self.scans = list(map(_folder, scans))
        self.portraits = self.named_portraits = list(map(_folder, portraits))
        if both := set(self.scans) & set(self.portraits):
            raise UserError(f"{both.pop()} is named for both scans and portraits. Name it once.")
        self._named = tuple(os.fsencode(folder / "x")[:-1] for folder in self.scans + self.portraits)
        if self.scans and not self.portraits:
            inside = [x for x in children(self.scans[0]) if x.name.lower() == PORTRAITS and x.is_dir()]
            self.portraits = inside or [self.scans[0] / PORTRAITS]

    def __bool__(self) -> bool:
        return bool(self._named)

    def hold(self, path: Path | bytes) -> bool:
        """By the path as it is written."""
        return os.fsencode(path).startswith(self._named)

    def allow(self, path: Path) -> bool:
        """Whether it lies in them, once links are followed."""
        return self.hold(os.fsencode(os.path.realpath(path)) + os.fsencode(os.sep))

    def walk(self, gallery: Path) -> Walk:
        """Portraits come first. No file is opened."""
        listing = _Listing(self, gallery.resolve())
        for root in filter(os.path.isdir, self.portraits):
            if listing.may_enter(root):
                add_folders(listing, root)
        found: dict[Path, str | None] = {
            Path(str(x.picture)): text_of(x.identity).strip() for x in listing.inputs
        }
        found |= dict.fromkeys(file for root in self.scans for file in listing.files(root))
        walk = Walk(problems={Path(x.source): x.reason for x in listing.failures})
        for path, name in found.items():
            try:
                walk.entries.append(Entry.of(path, name))
            except OSError as error:
                walk.problems[path] = error.strerror or str(error)
        return walk


class _Listing(Batch):
    """A walk that stays within the folders."""

    def __init__(self, folders: Folders, gallery: Path) -> None:
        super().__init__()
        self._folders, self._gallery = folders, gallery
        self._apart = {*folders.scans, *folders.portraits}

    def may_enter(self, path: Path) -> bool:
        if leads_out := path.is_symlink() and not self._folders.allow(path):
            self.skipped(path, OSError(0, "a link to outside the folders; name its target too"))
        return not leads_out

    def files(self, path: Path, above: tuple[Path, ...] = ()) -> list[Path]:
        try:
            if not self.may_enter(path):
                return []
            if path.is_dir():
                return self._inside(path, above)
            if not path.is_file():  # reading a pipe might never end
                raise OSError(0, "not an ordinary file")
        except OSError as error:
            self.skipped(path, error)
            return []
        # Closing the gallery's file, once opened as a picture, would release this process's locks on it.
        is_gallery = path.name.removesuffix("-journal") == self._gallery.name
        return [] if is_gallery or path.suffix.lower() in NO_PICTURES else [path]

    def _inside(self, folder: Path, above: tuple[Path, ...]) -> list[Path]:
        real = folder.resolve()
        if real in above or (above and real in self._apart) or (folder / EXPORT_MARK).exists():
            return []
        return [file for child in children(folder) for file in self.files(child, (*above, real))]


def _folder(path: str | Path) -> Path:
    if not os.path.isdir(path):
        raise UserError(f"{path} is not a folder." if os.path.exists(path) else f"{path} does not exist.")
    return Path(path).resolve()


def file_name(name: str) -> str:
    """As near to `name` as any file system takes, and not hidden."""
    plain = re.sub(r'[\x00-\x1f\x7f/\\:*?"<>|]', "_", text_of(name)).strip(" .")
    return plain.encode()[:LONGEST_NAME].decode(errors="ignore").strip(" .") or "_"
