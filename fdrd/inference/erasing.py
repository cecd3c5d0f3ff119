"""Erasing people from a gallery, so that its file holds no trace of their names.

Their portraits go, with the paths to them. Their faces in scans stay, unnamed.
"""

import os
from pathlib import PurePath

from fdrd.core.names import name_key
from fdrd.inference.database import AMONG, Database, column, listed, revise

_OF_A_FACE = ("features", "thumbnail", "rejection", "history")
_WITH_NAMES = ("person", "alias", "file")
_IS_SCAN = "EXISTS (SELECT 1 FROM page WHERE page.content = content.id AND is_searched)"


def erase(db: Database, people: list[int]) -> int:
    """Returns how many files of the gallery still have one of the names in their paths."""
    ids = listed(people)
    keys = set(map(name_key, column(db, f"SELECT name FROM person WHERE id {AMONG}", ids)))
    keys |= set(column(db, f"SELECT key FROM alias WHERE person {AMONG}", ids))
    _erase_portraits(db, ids, keys)
    for statement in (
        "UPDATE face SET verdict = 'open', person = NULL WHERE person {}",
        "UPDATE face SET suggestion = NULL, probability = 0 WHERE suggestion {}",
        "UPDATE history SET verdict = 'open', person = NULL WHERE person {}",
        "DELETE FROM history WHERE action IN (SELECT id FROM action WHERE person {})",
        *(f"DELETE FROM {x} WHERE person {{}}" for x in ("action", "rejection", "alias", "centres")),
        "DELETE FROM person WHERE id {}",
    ):
        db.execute(statement.format(AMONG), [ids])
    for table in _WITH_NAMES:
        _rewrite(db, table)
    revise(db)
    paths = (name_key(os.fsdecode(path).replace("_", " ")) for path in column(db, "SELECT path FROM file"))
    return sum(any(key.replace("_", " ") in path for key in keys) for path in paths)


def _erase_portraits(db: Database, people: str, keys: set[str]) -> None:
    """Their content stays as a hash, so that a folder which still holds them does not bring them back."""
    files = db.execute("SELECT path, content FROM file").fetchall()
    in_their_folders = [(path, content) for path, content in files if keys & _folders(path)]
    filed = [content for _, content in in_their_folders]
    portraits = db.execute(
        f"DELETE FROM face WHERE is_portrait AND (person {AMONG} OR (person IS NULL AND content {AMONG}))"
        " RETURNING id, content",
        [people, listed(filed)],
    ).fetchall()
    faces, contents = [face for face, _ in portraits], [content for _, content in portraits]
    for table in _OF_A_FACE:
        db.execute(f"DELETE FROM {table} WHERE face {AMONG}", [listed(faces)])

    unused = column(
        db,
        f"SELECT id FROM content WHERE id {AMONG} AND NOT {_IS_SCAN}"
        " AND NOT EXISTS (SELECT 1 FROM face WHERE face.content = content.id)",
        listed(contents + filed),
    )
    db.execute(
        f"UPDATE content SET is_erased = 1, as_portrait = 0 WHERE id {AMONG}", [listed(contents + unused)]
    )
    db.execute(
        f"DELETE FROM preview WHERE page IN (SELECT id FROM page WHERE content {AMONG})", [listed(unused)]
    )
    for table in ("page", "file"):
        db.execute(f"DELETE FROM {table} WHERE content {AMONG}", [listed(unused)])
    # A picture that is also a scan keeps one path, and if it can, one without the name.
    for path, content in in_their_folders:
        if content is None or len(column(db, "SELECT path FROM file WHERE content = ?", content)) > 1:
            db.execute("DELETE FROM file WHERE path = ?", [path])


def _folders(path: bytes) -> set[str]:
    return set(map(name_key, PurePath(os.fsdecode(path)).parts))


def _rewrite(db: Database, table: str) -> None:
    """SQLite overwrites a deleted row, but not the copies left by moving it between pages."""
    rows = db.execute(f"SELECT * FROM {table}").fetchall()
    db.execute(f"DELETE FROM {table}")
    if rows:
        db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
