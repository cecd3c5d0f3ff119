"""A gallery's people in memory, ready to search."""

import sqlite3
import zlib
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import batched

import numpy as np

from fdrd.core.errors import UserError
from fdrd.evaluation.matching import Centres
from fdrd.evaluation.vectors import Floats, unit
from fdrd.inference.database import AMONG, Database, listed, value
from fdrd.inference.ranking import Templates

BLOCK = 100  # people who are read in one transaction
Key = tuple[int, str]  # a person's id and revision


class Nobody(UserError):
    """A gallery has no face to compare with."""


@dataclass(frozen=True)
class Index:
    revision: str
    names: list[str]
    centres: Centres  # its `people` are their ids in the gallery
    templates: Templates


class IndexReader:
    """It reads again only the people whose pictures have changed."""

    def __init__(self) -> None:
        self._index: Index | None = None
        self._places: dict[Key, int] = {}

    def read(self, reading: Callable[[], AbstractContextManager[Database]], photos: str) -> Index | None:
        """`reading` opens a transaction. `photos` is what the model calls their modality."""
        with reading() as db:
            if self._index and self._index.revision == value(db, "SELECT revision FROM about"):
                return self._index
            stored = _keys(db)
        # Most are read ahead, in short transactions, since a writer waits for each.
        known = self._known()
        for block in batched((key[0] for key in stored if key not in known), BLOCK, strict=False):
            with reading() as db:
                known |= {key: _read_person(db, key[0], photos) for key in _keys(db, block)}
        with reading() as db:
            revision, keys = value(db, "SELECT revision FROM about"), _keys(db)
            name_of = dict(db.execute("SELECT id, name FROM person"))
            people = [known.get(key) or _read_person(db, key[0], photos) for key in keys]
        if not people:
            return None
        ids = [person for person, _ in keys]
        centres, templates, counts = zip(*people, strict=True)
        starts = np.cumsum([0, *map(len, centres[:-1])])
        self._index = Index(
            revision,
            [name_of[person] for person in ids],
            Centres(np.concatenate(centres), starts, np.array(ids)),
            Templates(np.array(templates), np.array(counts)),
        )
        self._places = {key: place for place, key in enumerate(keys)}
        return self._index

    def _known(self) -> dict[Key, tuple[Floats, Floats, list[int]]]:
        if not (index := self._index):
            return {}
        starts = [*index.centres.starts.tolist(), None]
        centres, templates, counts = index.centres.vectors, index.templates.vectors, index.templates.counts
        return {
            key: (centres[starts[place] : starts[place + 1]], templates[place], own)
            for (key, place), own in zip(self._places.items(), counts.tolist(), strict=True)
        }


def pictures_of(db: Database, person: int) -> tuple[Floats, list[str]]:
    """The features and the modality of each picture that the model can judge."""
    rows = db.execute(
        "SELECT features, modality FROM picture WHERE person = ? AND features NOT NULL", [person]
    ).fetchall()
    return unpacked([row[0] for row in rows]), [row[1] for row in rows]


def unpacked(vectors: list[bytes]) -> Floats:
    """(picture, feature)."""
    if not vectors:
        return np.empty((0, 0), np.float32)
    if all(isinstance(x, bytes) and len(x) == len(vectors[0]) and not len(x) % 4 for x in vectors):
        features = np.frombuffer(b"".join(vectors), "<f4").reshape(len(vectors), -1)
        if (np.abs(np.einsum("pf,pf->p", features, features) - 1) < 1e-3).all():
            return features
    raise sqlite3.DatabaseError("the features of a picture have changed")


def _keys(db: Database, people: Iterable[int] | None = None) -> list[Key]:
    """Of those who have a picture that the model can judge."""
    query = "SELECT person, coalesce(revision, '') FROM centres"
    if people is None:
        return db.execute(f"{query} ORDER BY person").fetchall()
    return db.execute(f"{query} WHERE person {AMONG}", [listed(people)]).fetchall()


def _read_person(db: Database, person: int, photos: str) -> tuple[Floats, Floats, list[int]]:
    """Centres, template, and the numbers of drawings and photos."""
    vectors, crc = db.execute("SELECT vectors, crc FROM centres WHERE person = ?", [person]).fetchone()
    if not isinstance(vectors, bytes) or zlib.crc32(vectors) != crc:
        raise sqlite3.DatabaseError("someone's features have changed")
    features, modalities = pictures_of(db, person)
    if not len(features):
        raise sqlite3.DatabaseError("someone's pictures are gone")
    centres, count = np.frombuffer(vectors, "<f4").reshape(-1, features.shape[1]), modalities.count(photos)
    return centres, unit(features.sum(0)), [len(features) - count, count]
