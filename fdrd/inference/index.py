"""A gallery's people in memory, ready to search."""

import sqlite3
import zlib
from dataclasses import dataclass

import numpy as np

from fdrd.core.errors import UserError
from fdrd.evaluation.matching import Centres
from fdrd.evaluation.vectors import Floats, unit
from fdrd.inference.database import Database, value
from fdrd.inference.ranking import Templates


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
        self._places: dict[tuple[int, str], int] = {}  # by a person's id and revision

    def read(self, db: Database, photos: str) -> Index | None:
        """`photos` is what the model calls their modality."""
        revision = value(db, "SELECT revision FROM about")
        if self._index and self._index.revision == revision:
            return self._index
        rows = db.execute(
            "SELECT id, name, (SELECT revision FROM centres WHERE person = id) FROM person ORDER BY id"
        ).fetchall()
        if not (rows := [row for row in rows if row[2] is not None]):
            return None
        ids, names, revisions = map(list, zip(*rows, strict=True))
        keys, known = list(zip(ids, revisions, strict=True)), self._known()
        people = [known.get(key) or _read_person(db, key[0], photos) for key in keys]
        centres, templates, counts = zip(*people, strict=True)
        starts = np.cumsum([0, *map(len, centres[:-1])])
        self._index = Index(
            revision,
            names,
            Centres(np.concatenate(centres), starts, np.array(ids)),
            Templates(np.array(templates), np.array(counts)),
        )
        self._places = {key: place for place, key in enumerate(keys)}
        return self._index

    def _known(self) -> dict[tuple[int, str], tuple[Floats, Floats, list[int]]]:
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
