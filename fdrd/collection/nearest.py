"""The faces of a collection that are most like a given one."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fdrd.collection.store import Store
from fdrd.core.manifest import Rows
from fdrd.evaluation.vectors import Floats
from fdrd.inference.database import value
from fdrd.inference.index import unpacked
from fdrd.inference.ranking import highest

BLOCK = 256  # faces. A block of floats stays in the processor's cache


def features_after(
    store: Store, model: str, last: int, where: str = "1"
) -> Iterator[tuple[int, Rows, Floats]]:
    """The last row's id, faces and their features, a block at a time so that no writer waits long."""
    query = (
        "SELECT features.id, face, vector FROM features CROSS JOIN face ON face = face.id"
        f" WHERE features.id > ? AND model = ? AND flaw IS NULL AND {where}"
        f" ORDER BY features.id LIMIT {BLOCK}"
    )
    while True:
        with store.reading() as db:
            if not (rows := db.execute(query, [last, model]).fetchall()):
                return
            features = unpacked([row[2] for row in rows])
        last = rows[-1][0]
        yield last, np.array([row[1] for row in rows]), features


@dataclass(frozen=True)
class _Block:
    faces: Rows
    features: NDArray[np.int8]
    scales: Floats


class Nearest:
    """It holds every face's features in 8 bits, which is enough to tell where to look."""

    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, threading.Lock()
        self._model, self._last = "", 0
        self._blocks: list[_Block] = []

    def load(self) -> list[_Block]:
        """Only what is new."""
        with self._lock:
            with self._store.reading() as db:
                model = value(db, "SELECT model FROM about")
            if model != self._model:
                self._model, self._last, self._blocks = model, 0, []
            for last, faces, features in features_after(self._store, model, self._last):
                self._last = last
                scales = np.abs(features).max(1) / 127
                self._blocks.append(
                    _Block(faces, np.rint(features / scales[:, None]).astype(np.int8), scales)
                )
            return list(self._blocks)

    def faces(self, queries: Floats, count: int) -> list[list[int]]:
        """For each query, the nearest first."""
        if not (blocks := self.load()):
            return [[] for _ in queries]
        scores = np.concatenate([x.features.astype(np.float32) @ queries.T for x in blocks]).T
        scores *= np.concatenate([block.scales for block in blocks])
        faces = np.concatenate([block.faces for block in blocks])
        return [list(dict.fromkeys(row)) for row in faces[highest(scores, count)].tolist()]
