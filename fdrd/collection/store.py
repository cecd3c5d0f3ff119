"""A collection's gallery, folders and model, which all its parts share."""

import os
import threading
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from fdrd.collection.folders import Entry, Folders
from fdrd.core.errors import UserError
from fdrd.core.files import sha256
from fdrd.core.names import text_of
from fdrd.inference.database import Database, transaction, value
from fdrd.inference.index import Nobody
from fdrd.inference.loaded import Loaded
from fdrd.inference.models import model_of
from fdrd.inference.search import Searcher

UNNAMED = "verdict IN ('open', 'unknown') AND NOT is_missing"


def path_of(content: str) -> str:
    """SQL for where the content in that column lies, or last lay."""
    return f"(SELECT path FROM file WHERE file.content = {content} ORDER BY is_missing, rowid DESC LIMIT 1)"


def shown(path: bytes | None) -> str | None:
    return None if path is None else text_of(os.fsdecode(path))


class Store:
    """Call none of its methods within a transaction: they open their own, and might wait for that one."""

    def __init__(self, path: Path, folders: Folders, demo: bool) -> None:
        self.path, self.folders, self.demo = path, folders, demo
        self._model: Loaded | None = None
        self._opening = threading.Lock()

    def reading(self) -> AbstractContextManager[Database]:
        return transaction(self.path)

    def writing(self, model: Loaded | None = None) -> AbstractContextManager[Database]:
        """It fails if the gallery is no longer `model`'s."""
        return transaction(self.path, model.card.model_id if model else None, write=True)

    def model(self) -> Loaded:
        with self.reading() as db:
            model_id = value(db, "SELECT model FROM about")
        return self.load(model_id)

    def load(self, model_id: str) -> Loaded:
        """A ready model is built if it has to be."""
        with self._opening:
            if self._model is None or self._model.card.model_id != model_id:
                self._model = Loaded(model_of(self.path, model_id), self.demo)
            return self._model

    def searcher(self, model: Loaded) -> Searcher | None:
        with suppress(Nobody):
            return model.searcher(self.path)
        return None

    def original(self, content: int | None) -> Path:
        """A file that still has this content. If folders were named, only they are read."""
        with self.reading() as db:
            digest = value(db, "SELECT digest FROM content WHERE id = ?", content)
            files = db.execute("SELECT path, stamp FROM file WHERE content = ?", [content]).fetchall()
        for stored, stamp in files:
            path = Path(os.fsdecode(stored))
            if os.path.isfile(path) and (not self.folders or self.folders.allow(path)):
                with suppress(OSError):
                    if (stamp or "").startswith(f"{Entry.of(path).stamp} ") or sha256(path) == digest:
                        return path
        raise UserError("its original is gone, has changed, or lies outside the folders that were named.")
