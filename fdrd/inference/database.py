"""Transactions on a gallery's file. They make changes atomic, and let writers queue.

SQLite's rollback journal is used, and not its write-ahead log. So the one file is always the whole gallery,
and what is erased lingers in no log. Readers and writers wait for each other, so transactions are short.
"""

import json
import sqlite3
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from fdrd.core.errors import UserError
from fdrd.core.outputs import Kind
from fdrd.inference.schema import APPLICATION, FORMAT, migrate, view_format_1

Database = sqlite3.Connection
AMONG = "IN (SELECT value FROM json_each(?))"  # takes `listed(ids)`


def is_gallery(file: Path) -> bool:
    with file.open("rb") as opened:
        header = opened.read(72)
    return header.startswith(b"SQLite format 3\0") and int.from_bytes(header[68:]) == APPLICATION


GALLERY = Kind("a gallery", is_gallery, streams=False)


def is_unmade(path: Path) -> bool:
    """Whether there is no file, or one with no tables."""
    if not path.exists():
        return True
    with _connected(path) as db:
        return _is_empty(db)


@contextmanager
def transaction(
    path: Path, model: str | None = None, write: bool = False, create: bool = False
) -> Iterator[Database]:
    """It must be `model`'s gallery, if one is named. Writing brings it to the newest format."""
    missing = UserError(f"there is no gallery at {path}. Make one with `fdrd enroll` or `fdrd serve`.")
    if create:
        path.parent.mkdir(parents=True, exist_ok=True)
    elif not path.exists():
        raise missing
    with _connected(path) as db:
        db.execute("PRAGMA secure_delete = ON")  # a removed face must not linger in the file
        db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        if not _is_empty(db):
            version = _checked_format(db, path, model)
            if write:
                migrate(db, version)
            elif version == 1:
                view_format_1(db)
        elif create:
            migrate(db, 0)
            db.execute("INSERT INTO about (model, revision) VALUES (?, '')", [model])
        else:
            raise missing
        yield db
        db.execute("COMMIT")


def value(db: Database, query: str, *arguments: object) -> Any:
    """The first cell of the first row, or None."""
    row = db.execute(query, arguments).fetchone()
    return row[0] if row else None


def column(db: Database, query: str, *arguments: object) -> list[Any]:
    return [row[0] for row in db.execute(query, arguments)]


def listed(ids: Iterable[int | None]) -> str:
    return json.dumps([int(x) for x in ids if x is not None])


def revise(db: Database) -> None:
    """Tell whoever has read the people, or suggested any, that they have changed."""
    db.execute("UPDATE about SET revision = ?", [uuid.uuid4().hex])


@contextmanager
def _connected(path: Path) -> Iterator[Database]:
    if path.is_dir():
        raise UserError(f"{path} is a folder. A gallery is one file, such as {path / 'people.gallery'}.")
    try:
        with closing(sqlite3.connect(path, timeout=600, isolation_level=None)) as db:
            yield db
    except sqlite3.OperationalError as error:
        raise UserError(f"the gallery {path} cannot be used now ({error}). It was not changed.") from None
    except sqlite3.DatabaseError as error:
        raise UserError(f"{path} is damaged or not a gallery ({error}). Restore it, or enrol anew.") from None


def _checked_format(db: Database, path: Path, model: str | None) -> int:
    if value(db, "PRAGMA application_id") != APPLICATION:
        raise sqlite3.DatabaseError("it is another program's database")
    if (version := int(value(db, "PRAGMA user_version"))) > FORMAT:
        raise UserError(
            f"{path} is a gallery of format {version}; this fdrd reads up to {FORMAT}. Upgrade fdrd."
        )
    if model and value(db, "SELECT model FROM about") != model:
        raise UserError(
            f"{path} was made with another model. Name no model, so that the gallery's own is used, "
            "or change its model with `fdrd collection model`."
        )
    return version


def _is_empty(db: Database) -> bool:
    return value(db, "SELECT 1 FROM sqlite_master") is None
