"""A collection's files and pages."""

import hashlib
import shutil
import threading
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from fdrd.alignment.images import reading
from fdrd.collection.folders import UPLOADS, file_name
from fdrd.collection.people import checked_name
from fdrd.collection.store import Store, path_of, shown
from fdrd.collection.views import NotFound, Page, Part, Skipped
from fdrd.core.errors import UserError
from fdrd.core.files import replacing, sha256
from fdrd.core.names import name_key
from fdrd.inference.database import AMONG, Database, column, listed, value
from fdrd.inference.engine import jpeg
from fdrd.inference.inputs import NO_PICTURES
from fdrd.inference.records import Names

_FACES = "FROM face WHERE face.content = page.content AND face.page = number"
# A portrait is no longer skipped once its face has been drawn and named.
_SKIPPED = """
    FROM file WHERE problem NOT NULL AND NOT EXISTS (
        SELECT 1 FROM face WHERE face.content = file.content AND is_drawn AND is_portrait AND +person NOT NULL
    )
"""


class Files:
    def __init__(self, store: Store) -> None:
        self._store, self._adding = store, threading.Lock()

    def pages(self, *, faceless: bool = False, offset: int = 0, limit: int = 100) -> Part[Page]:
        """Of the scans, the latest first. On a `faceless` one, no face was found."""
        where = f"is_searched AND NOT EXISTS (SELECT 1 {_FACES})" if faceless else "is_searched"
        where += " AND EXISTS (SELECT 1 FROM file WHERE file.content = page.content AND is_missing = 0)"
        with self._store.reading() as db:
            ids = column(
                db, f"SELECT id FROM page WHERE {where} ORDER BY id DESC LIMIT ? OFFSET ?", limit, offset
            )
            return Part(_pages(db, ids), value(db, f"SELECT count(*) FROM page WHERE {where}"))

    def page(self, page: int) -> Page:
        with self._store.reading() as db:
            if not (found := _pages(db, [page])):
                raise NotFound(f"there is no page {page}.")
        return found[0]

    def skipped(self, offset: int = 0, limit: int = 100) -> Part[Skipped]:
        page = "(SELECT min(id) FROM page WHERE page.content = file.content)"
        query = f"SELECT path, problem, {page} {_SKIPPED} ORDER BY path"
        with self._store.reading() as db:
            rows = db.execute(f"{query} LIMIT ? OFFSET ?", [limit, offset]).fetchall()
            total = value(db, f"SELECT count(*) {_SKIPPED}")
        return Part([Skipped(shown(path) or "", cause, page_id) for path, cause, page_id in rows], total)

    def picture(self, page: int, full: bool = False) -> bytes:
        """A JPEG: the stored preview, or the `full` page from its original."""
        with self._store.reading() as db:
            query = "SELECT content, number, jpeg FROM page JOIN preview ON page = id WHERE id = ?"
            if not (row := db.execute(query, [page]).fetchone()):
                raise NotFound(f"there is no page {page}.")
        if not full:
            return bytes(row[2])
        with reading(self._store.original(row[0]), row[1]) as pixels:
            return jpeg(pixels, 90)

    def add(self, content: BinaryIO, title: str, portrait_of: str | None = None) -> Path:
        """Copy a file into the folders, where the next pass finds it. Nothing there is replaced."""
        given = PureWindowsPath(title)  # either kind of slash
        if given.suffix.lower() in NO_PICTURES:
            raise UserError(f"{given.name} is not a picture.")
        name = None if portrait_of is None else checked_name(portrait_of)
        folder, digest = self._folder_for(name), hashlib.file_digest(content, "sha256").hexdigest()  # type: ignore[call-overload]
        stem, suffix = file_name(given.stem), file_name(f"x{given.suffix[:20]}")[1:]
        with self._adding:
            paths = (folder / f"{stem}{f' ({number})' * (number > 1)}{suffix}" for number in count(1))
            path = next(x for x in paths if not x.is_symlink() and (not x.exists() or _holds(x, digest)))
            if not path.exists():
                content.seek(0)
                with replacing(path) as file:
                    shutil.copyfileobj(content, file)
        if name:
            with self._store.writing() as db:  # a folder's name may have had to differ from the person's
                names = Names(db)
                person = names.find_or_former(name) or names.add(name)
                db.execute("REPLACE INTO alias VALUES (?, ?)", [name_key(folder.name), person])
        return path

    def _folder_for(self, name: str | None) -> Path:
        folders = self._store.folders
        if not (roots := folders.scans if name is None else folders.portraits):
            raise UserError("no folder was named to keep this file in.")
        if not folders.allow(folder := roots[0] / (UPLOADS if name is None else file_name(name))):
            raise UserError(f"{folder} is a link to outside the folders, so nothing is written there.")
        return folder


def _holds(path: Path, digest: str) -> bool:
    return path.is_file() and sha256(path) == digest


def _pages(db: Database, ids: list[int]) -> list[Page]:
    rows = db.execute(
        f"SELECT id, {path_of('page.content')}, number, width, height,"
        f" (SELECT count(*) {_FACES} AND verdict != 'not-a-face')"
        f" FROM page WHERE id {AMONG} ORDER BY id DESC",
        [listed(ids)],
    )
    return [Page(page, shown(path), *about) for page, path, *about in rows]
