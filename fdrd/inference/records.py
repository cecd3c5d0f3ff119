"""The changes to a gallery's people and faces that enrolling and a collection both make."""

import os
import uuid
import zlib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from fdrd.alignment.faces import Box, Face
from fdrd.core.files import digest
from fdrd.core.names import name_key
from fdrd.evaluation.matching import kmeans
from fdrd.evaluation.vectors import unit
from fdrd.inference.database import AMONG, Database, listed, revise, value
from fdrd.inference.index import pictures_of
from fdrd.inference.results import Embedding

MOST_CLUSTERED = 400  # of one person's pictures, since the time for their centres grows with the square


class Names:
    """Finds people by name, within one transaction."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def find(self, name: str) -> int | None:
        """Of several whose names only look alike, the one who is spelt so."""
        found = self._db.execute("SELECT name, id FROM person WHERE key = ?", [name_key(name)]).fetchall()
        if name not in dict(found):
            found += self._under_other_keys.get(name_key(name), [])
        return dict(found).get(name, found[0][1]) if found else None

    def find_or_former(self, name: str) -> int | None:
        """A folder or a list may still have the name from before a renaming or a merger."""
        return self.find(name) or value(self._db, "SELECT person FROM alias WHERE key = ?", name_key(name))

    def add(self, name: str) -> int:
        added = "INSERT INTO person (key, name) VALUES (?, ?) RETURNING id"
        return int(value(self._db, added, name_key(name), name))

    @cached_property
    def _under_other_keys(self) -> dict[str, list[tuple[str, int]]]:
        """Keys stored by 0.3.0 or before keep each kind of quote, dash and invisible character."""
        found: dict[str, list[tuple[str, int]]] = {}
        for key, person in self._db.execute("SELECT key, id FROM person WHERE key GLOB '*[^ -_a-~]*'"):
            if name_key(key) != key:
                name = value(self._db, "SELECT name FROM person WHERE id = ?", person)
                found.setdefault(name_key(key), []).append((name, person))
        return found


def recentre(db: Database, people: Iterable[int | None], centres: int) -> None:
    """After their pictures have changed. Whoever has none that the model can judge is not sought."""
    for person in filter(None, set(people)):
        db.execute("DELETE FROM centres WHERE person = ?", [person])
        if len(features := pictures_of(db, person)[0]):
            sample = features[:: (len(features) - 1) // MOST_CLUSTERED + 1]
            vectors = unit(kmeans(sample, centres)).astype("<f4").tobytes()
            row = person, uuid.uuid4().hex, zlib.crc32(vectors), vectors
            db.execute("INSERT INTO centres VALUES (?, ?, ?, ?)", row)
    revise(db)


def enrolment_digest(content: str, page: int, box: Box | None) -> str:
    """What a face is enrolled by. Format 1 kept nothing else of where it came from."""
    return content if box is None and page == 1 else digest(content, page, box and list(map(float, box)))


def content_id(db: Database, content: str) -> int:
    db.execute("INSERT OR IGNORE INTO content (digest) VALUES (?)", [content])
    return int(value(db, "SELECT id FROM content WHERE digest = ?", content))


def locate(db: Database, path: Path, content: int) -> None:
    """Note where some content lies. If the file held other content before, that is kept in mind."""
    db.execute(
        "INSERT INTO file (path, content) VALUES (?, ?) ON CONFLICT DO UPDATE SET"
        " earlier = coalesce(earlier, nullif(content, excluded.content)),"
        " stamp = iif(content = excluded.content, stamp, NULL), content = excluded.content, is_missing = 0",
        [os.fsencode(path), content],
    )


def face_at(db: Database, content: int, page: int, box: Box) -> int | None:
    """The face that the gallery has in that place."""
    there = db.execute("SELECT id, x0, y0, x1, y1 FROM face WHERE content = ? AND page = ?", [content, page])
    return next((face for face, *own in there if Face(tuple(own), 1).coincides(Face(box, 1))), None)


def add_face(db: Database, model: str, content: int, found: Embedding) -> int:
    face = int(value(db, "INSERT INTO face (flaw) VALUES (?) RETURNING id", found.flaw))
    place_face(db, face, content, found)
    set_features(db, face, model, found)
    return face


def place_face(db: Database, face: int, content: int, found: Embedding) -> None:
    db.execute(
        "UPDATE face SET (content, page, x0, y0, x1, y1, is_missing) = (?, ?, ?, ?, ?, ?, 0) WHERE id = ?",
        [content, found.page, *found.box, face],
    )
    db.execute("REPLACE INTO thumbnail VALUES (?, ?)", [face, found.thumbnail])


def set_features(db: Database, face: int, model: str, found: Embedding) -> None:
    db.execute(
        "REPLACE INTO features (face, model, modality, vector) VALUES (?, ?, ?, ?)",
        [face, model, found.modality, found.features.astype("<f4").tobytes()],
    )


def set_verdict(db: Database, faces: Iterable[int], verdict: str, person: int | None) -> None:
    db.execute(
        f"UPDATE face SET (verdict, person, suggestion, probability) = (?, ?, NULL, 0) WHERE id {AMONG}",
        [verdict, person, listed(faces)],
    )


def name_face(db: Database, face: int, person: int) -> None:
    """From outside a review, whose undoing must then leave this face alone."""
    set_verdict(db, [face], "confirmed", person)
    db.execute("DELETE FROM rejection WHERE face = ? AND person = ?", [face, person])
    db.execute("DELETE FROM history WHERE face = ?", [face])
