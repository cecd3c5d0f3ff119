"""Enrolled people, in one SQLite file. Its transactions make changes atomic and let writers queue."""

import sqlite3
import uuid
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from fdrd.core.errors import UserError
from fdrd.core.names import name_key
from fdrd.core.outputs import Kind
from fdrd.evaluation.matching import Centres, kmeans
from fdrd.evaluation.vectors import Floats, unit
from fdrd.inference.ranking import Templates
from fdrd.inference.results import Embedding, Enrolment, Failure

FORMAT = 1
APPLICATION = int.from_bytes(b"fdrd")
SCHEMA = (
    "CREATE TABLE about (model TEXT NOT NULL, width INTEGER NOT NULL, revision TEXT NOT NULL)",
    "CREATE TABLE person (id INTEGER PRIMARY KEY, key TEXT UNIQUE NOT NULL, name TEXT NOT NULL,"
    " centres BLOB, crc INTEGER)",
    "CREATE TABLE picture (digest TEXT PRIMARY KEY, person INTEGER NOT NULL, modality TEXT NOT NULL,"
    " features BLOB NOT NULL, thumbnail BLOB NOT NULL)",
    "CREATE INDEX picture_person ON picture (person)",
    "CREATE INDEX picture_modality ON picture (modality)",
    f"PRAGMA application_id = {APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
)


def is_gallery(file: Path) -> bool:
    with file.open("rb") as opened:
        header = opened.read(72)
    return header.startswith(b"SQLite format 3\0") and int.from_bytes(header[68:]) == APPLICATION


GALLERY = Kind("a gallery", is_gallery, streams=False)


class _People:
    """Finds people by name, within one transaction."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def find(self, name: str) -> int | None:
        """Of several whose names only look alike, the one who is spelt so."""
        found = self._db.execute("SELECT name, id FROM person WHERE key = ?", [name_key(name)]).fetchall()
        if name not in dict(found):
            found += self._under_other_keys.get(name_key(name), [])
        return dict(found).get(name, found[0][1]) if found else None

    @cached_property
    def _under_other_keys(self) -> dict[str, list[tuple[str, int]]]:
        """Keys stored by 0.3.0 or before keep each kind of quote, dash and invisible character."""
        found: dict[str, list[tuple[str, int]]] = {}
        for key, person in self._db.execute("SELECT key, id FROM person WHERE key GLOB '*[^ -_a-~]*'"):
            if name_key(key) != key:
                (name,) = self._db.execute("SELECT name FROM person WHERE id = ?", [person]).fetchone()
                found.setdefault(name_key(key), []).append((name, person))
        return found


@dataclass(frozen=True)
class Index:
    """A gallery in memory, ready to search."""

    revision: str
    names: list[str]
    centres: Centres
    templates: Templates


class Gallery:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self._index: Index | None = None

    def people(self) -> dict[str, int]:
        """Each person's number of pictures."""
        with self._open() as db:
            counts = "SELECT name, count(*) FROM person JOIN picture ON person = id GROUP BY key ORDER BY key"
            return dict(db.execute(counts))

    def remove(self, *names: str) -> None:
        """Erase people and their pictures: all of them or, if one is not there, none."""
        with self._open(write=True) as db:
            people = _People(db)
            for name, person in [(name, people.find(name)) for name in names]:
                if person is None:
                    raise UserError(f"{self.path} has nobody called {name!r}. Nobody was removed.")
                db.execute("DELETE FROM picture WHERE person = ?", [person])
                db.execute("DELETE FROM person WHERE id = ?", [person])

    def owners(self, model: str) -> dict[str, str]:
        """The name under which each picture's digest is enrolled."""
        if not self.path.exists():
            return {}
        with self._open(model, may_be_new=True) as db:
            if _is_new(db):
                return {}
            return dict(db.execute("SELECT digest, name FROM picture JOIN person ON person = id"))

    def add(
        self, model: str, centres: int, faces: list[tuple[str, str, Embedding]], tally: Enrolment
    ) -> None:
        """Add (name, digest, face) in one transaction, and count them in `tally`."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._open(model, write=True, may_be_new=True) as db:
            if _is_new(db):
                for statement in SCHEMA:
                    db.execute(statement)
                db.execute("INSERT INTO about VALUES (?, ?, '')", [model, len(faces[0][2].features)])
                tally.created = True
            people, touched = _People(db), set()
            for name, digest, face in faces:
                owner = db.execute(
                    "SELECT name FROM picture JOIN person ON person = id WHERE digest = ?", [digest]
                )
                if row := owner.fetchone():
                    count_repeat(tally, face.place, name, row[0])
                    continue
                if (person := people.find(name)) is None:
                    added = db.execute("INSERT INTO person (key, name) VALUES (?, ?)", [name_key(name), name])
                    person = added.lastrowid or 0
                picture = [
                    digest,
                    person,
                    face.modality,
                    face.features.astype("<f4").tobytes(),
                    face.thumbnail,
                ]
                db.execute("INSERT INTO picture VALUES (?, ?, ?, ?, ?)", picture)
                touched.add(person)
                tally.added += 1
            for person in touched:
                vectors = unit(kmeans(self._pictures(db, person)[0], centres)).astype("<f4").tobytes()
                db.execute(
                    "UPDATE person SET centres = ?, crc = ? WHERE id = ?",
                    [vectors, zlib.crc32(vectors), person],
                )

    def model(self, may_be_new: bool) -> str | None:
        """The identity of the model that made its features, unless it is still to be made."""
        if may_be_new and not self.path.exists():
            return None
        with self._open(may_be_new=may_be_new) as db:
            return None if _is_new(db) else str(db.execute("SELECT model FROM about").fetchone()[0])

    def index(self, model: str, photos: str) -> Index:
        """Read once, and again only after a change. `photos` is what the model calls their modality."""
        with self._open(model) as db:
            width, revision = db.execute("SELECT width, revision FROM about").fetchone()
            if self._index is None or self._index.revision != revision:
                names, starts, packed = [], [], bytearray()
                for name, vectors, crc in db.execute("SELECT name, centres, crc FROM person ORDER BY id"):
                    if not isinstance(vectors, bytes) or zlib.crc32(vectors) != crc:
                        raise sqlite3.DatabaseError(f"the features of {name} have changed")
                    names.append(name)
                    starts.append(len(packed) // (4 * width))
                    packed += vectors
                if not names:
                    raise UserError(f"{self.path} has nobody in it. Add people with `fdrd enroll`.")
                centres = Centres(
                    np.frombuffer(packed, "<f4").reshape(-1, width), np.array(starts), np.arange(len(names))
                )
                self._index = Index(revision, names, centres, _templates(db, width, photos))
        return self._index

    def likest_thumbnail(self, name: str, features: Floats) -> bytes | None:
        """Of one person's pictures, the one nearest to `features`. None if they have been removed."""
        with self._open() as db:
            if (person := _People(db).find(name)) is None:
                return None
            vectors, thumbnails = self._pictures(db, person)
        return thumbnails[int((vectors @ features).argmax())]

    @staticmethod
    def _pictures(db: sqlite3.Connection, person: int) -> tuple[Floats, list[bytes]]:
        rows = db.execute(
            "SELECT features, thumbnail FROM picture WHERE person = ? ORDER BY digest", [person]
        ).fetchall()
        return np.stack([np.frombuffer(row[0], "<f4") for row in rows]), [row[1] for row in rows]

    @contextmanager
    def _open(
        self, model: str | None = None, write: bool = False, may_be_new: bool = False
    ) -> Iterator[sqlite3.Connection]:
        missing = UserError(f"there is no gallery at {self.path}. Make one with `fdrd enroll`.")
        if not (may_be_new or self.path.exists()):
            raise missing
        if self.path.is_dir():
            raise UserError(
                f"{self.path} is a folder. A gallery is one file, such as {self.path / 'people.gallery'}."
            )
        try:
            with closing(sqlite3.connect(self.path, timeout=600, isolation_level=None)) as db:
                db.execute("PRAGMA secure_delete = ON")  # a removed face must not linger in the file
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                if not _is_new(db):
                    self._check(db, model)
                elif not may_be_new:
                    raise missing
                yield db
                if write:
                    db.execute("UPDATE about SET revision = ?", [uuid.uuid4().hex])
                db.execute("COMMIT")
        except sqlite3.OperationalError as error:
            raise UserError(
                f"the gallery {self.path} cannot be used now ({error}). It was not changed."
            ) from None
        except sqlite3.DatabaseError as error:
            raise UserError(
                f"{self.path} is damaged or not a gallery ({error}). Restore it, or enrol anew."
            ) from None

    def _check(self, db: sqlite3.Connection, model: str | None) -> None:
        if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION:
            raise sqlite3.DatabaseError("it is another program's database")
        if (version := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
            raise UserError(
                f"{self.path} is a gallery of format {version}; this fdrd reads up to {FORMAT}. Upgrade fdrd."
            )
        if model and db.execute("SELECT model FROM about").fetchone()[0] != model:
            raise UserError(
                f"{self.path} was made with another model. Name no model, so that the gallery's own is used, "
                "or enrol into a new gallery."
            )


def _templates(db: sqlite3.Connection, width: int, photos: str) -> Templates:
    places = {
        person: place for place, (person,) in enumerate(db.execute("SELECT id FROM person ORDER BY id"))
    }
    sums, counts = np.zeros((len(places), width), np.float32), np.zeros((len(places), 2), np.int64)
    for person, is_photo, packed in db.execute(
        "SELECT person, modality = ?, features FROM picture", [photos]
    ):
        whole = person in places and isinstance(packed, bytes) and len(packed) == 4 * width
        if not (whole and abs((features := np.frombuffer(packed, "<f4")) @ features - 1) < 1e-3):
            raise sqlite3.DatabaseError("the features of a picture have changed")
        sums[places[person]] += features
        counts[places[person], is_photo] += 1
    if not counts.any(axis=1).all():
        raise sqlite3.DatabaseError("someone's pictures are gone")
    return Templates(unit(sums), counts)


def count_repeat(tally: Enrolment, source: str, name: str, owner: str) -> None:
    """A picture that is there already is skipped, unless it now comes under another name."""
    if name_key(name) == name_key(owner):
        tally.skipped += 1
    else:
        tally.failures.append(Failure(source, f"the same picture is enrolled as {owner}"))


def _is_new(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM sqlite_master").fetchone() is None
