"""Unnamed faces that seem to be one person's."""

import numpy as np
from threadpoolctl import threadpool_limits

from fdrd.collection.clustering import Linkage, cluster
from fdrd.collection.nearest import features_after
from fdrd.collection.store import UNNAMED, Store
from fdrd.collection.views import Group, Part, Progress, Watch, unwatched
from fdrd.inference.database import column, value
from fdrd.inference.results import LIKELY

BLOCK = 500  # faces that are written in one transaction
# Named faces take part too. So verdicts change no group, and a known person's faces join no stranger's.
_GROUPED = "NOT is_portrait AND verdict != 'not-a-face'"
UNGROUPED = "grouped < (SELECT coalesce(max(id), 0) FROM features)"


class Strangers:
    def __init__(self, store: Store) -> None:
        self._store = store

    def groups(self, offset: int = 0, limit: int = 100, most_faces: int = 10_000) -> Part[Group]:
        """The largest first. A group that is likely someone known is left to their suggestions."""
        faces = f"FROM face INDEXED BY face_cluster WHERE cluster NOT NULL AND {UNNAMED}"
        with self._store.reading() as db:
            sizes = db.execute(
                f"SELECT cluster, count(*) AS size {faces} GROUP BY cluster"
                f" HAVING size > 1 AND avg(probability) < {LIKELY} ORDER BY size DESC, cluster"
            ).fetchall()
            members = f"SELECT id {faces} AND cluster = ? ORDER BY id LIMIT {int(most_faces)}"
            groups = [Group(x, size, column(db, members, x)) for x, size in sizes[offset : offset + limit]]
        return Part(groups, len(sizes))

    def regroup(self, watch: Watch = unwatched) -> None:
        """Unless no face has been added since the last time."""
        with self._store.reading() as db:
            if not value(db, f"SELECT {UNGROUPED} FROM about"):
                return
            last, count = value(db, "SELECT max(id) FROM features"), value(db, "SELECT count(*) FROM face")
            before = dict(db.execute("SELECT id, cluster FROM face WHERE cluster NOT NULL"))
        watch(Progress("Grouping strangers"))
        groups = self._clustered(last, count)
        changes = sorted((x, groups.get(x)) for x in groups.keys() | before if groups.get(x) != before.get(x))
        for start in range(0, len(changes), BLOCK):
            with self._store.writing() as db:
                db.executemany("UPDATE face SET cluster = ?2 WHERE id = ?1", changes[start : start + BLOCK])
        with self._store.writing() as db:
            db.execute("UPDATE about SET grouped = ?", [last])

    def _clustered(self, last: int, most: int) -> dict[int, int]:
        """For each face in a group, the first face of that group."""
        card, features = self._store.model().card, np.empty((0, 0), np.float32)
        faces: list[int] = []
        for _, own, block in features_after(
            self._store, card.model_id, 0, f"{_GROUPED} AND features.id <= {last}"
        ):
            if not faces:
                features = np.empty((most, block.shape[1]), np.float32)
            features[len(faces) : len(faces) + len(own)] = block
            faces += own.tolist()
        if len(features := features[: len(faces)]) < 2:
            return {}
        drawings = card.modalities[0]
        with threadpool_limits(1):  # it has a thread for each core already
            rows = cluster(features, Linkage.of(features, card.thresholds[drawings][drawings].picture))
        sizes = np.bincount(rows).tolist()
        return {face: faces[row] for face, row in zip(faces, rows.tolist(), strict=True) if sizes[row] > 1}
