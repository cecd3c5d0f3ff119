"""Each unnamed face's most probable person. It is stored, so that faces can be sorted and counted by it."""

from collections import defaultdict

import numpy as np

from fdrd.collection.nearest import Nearest
from fdrd.collection.store import UNNAMED, Store
from fdrd.collection.views import Progress, Watch, unwatched
from fdrd.inference.database import AMONG, Database, column, listed, value
from fdrd.inference.index import unpacked
from fdrd.inference.search import Candidates

BLOCK = 256  # faces
# A verdict waits for at most this many faces' suggestions, and this many comparisons with a person.
MOST_FACES, MOST_PAIRS = 2500, 300_000
NOTICEABLE = 0.004  # a change in a probability


class Suggestions:
    def __init__(self, store: Store) -> None:
        self._store, self.nearest = store, Nearest(store)

    def candidates(self, faces: list[int], top: int) -> dict[int, Candidates]:
        """As the gallery stands now. A face that cannot be judged has none."""
        model = self._store.model()
        if not (searcher := self._store.searcher(model)):
            return {}
        barred: dict[int, set[int]] = defaultdict(set)
        by_modality: dict[str, dict[int, bytes]] = defaultdict(dict)
        with self._store.reading() as db:
            for face, person in db.execute(f"SELECT * FROM rejection WHERE face {AMONG}", [listed(faces)]):
                barred[face].add(person)
            for face, modality, vector in features_of(db, faces, model.card.model_id):
                by_modality[modality][face] = vector
            features = {modality: unpacked(list(own.values())) for modality, own in by_modality.items()}
        found: dict[int, Candidates] = {}
        for modality, own in by_modality.items():
            ranked = searcher.candidates(features[modality], modality, [barred[x] for x in own], top)
            found.update(zip(own, ranked, strict=True))
        return found

    def refresh(self, faces: list[int], watch: Watch = unwatched) -> None:
        for start in range(0, len(faces), BLOCK):
            watch(Progress("Updating suggestions", start, len(faces)))
            self._refresh(faces[start : start + BLOCK])

    def refresh_all(self, watch: Watch = unwatched) -> None:
        """Unless nothing has changed since the last time."""
        with self._store.reading() as db:
            revision, suggested = db.execute("SELECT revision, suggested FROM about").fetchone()
            if revision == suggested:
                return
            faces = sorted(column(db, f"SELECT id FROM face WHERE {UNNAMED}"))
        self.refresh(faces, watch)
        with self._store.writing() as db:
            db.execute("UPDATE about SET suggested = ?", [revision])

    def follow(self, faces: list[int]) -> None:
        """After a verdict on `faces`. In a large collection, only the faces most like them are done now."""
        with self._store.reading() as db:
            model, people = value(db, "SELECT model FROM about"), value(db, "SELECT count(*) FROM person")
            most = min(MOST_FACES, MOST_PAIRS // max(people, 1) + 1)
            is_small = not value(db, f"SELECT 1 FROM face WHERE {UNNAMED} LIMIT 1 OFFSET ?", most)
            judged = unpacked([row[2] for row in features_of(db, faces[:BLOCK], model)])
        if is_small:
            return self.refresh_all()
        near = self.nearest.faces(np.sum(judged, 0, keepdims=True), 10 * most)[0] if len(judged) else []
        with self._store.reading() as db:
            unnamed = set(_unnamed(db, faces + near))
        return self.refresh([face for face in dict.fromkeys(faces + near) if face in unnamed][:most])

    def _refresh(self, faces: list[int]) -> None:
        with self._store.reading() as db:
            before = _unnamed(db, faces)
        found, changes = self.candidates(list(before), top=1), []
        for face, (earlier, was) in before.items():
            person, probability = found[face][0] if found.get(face) else (None, 0)
            if person != earlier or abs(probability - was) > NOTICEABLE:
                changes.append({"face": face, "person": person, "probability": probability})
        if changes:
            with self._store.writing() as db:  # a verdict may have come meanwhile
                db.executemany(
                    "UPDATE face SET suggestion = :person, probability = :probability"
                    f" WHERE id = :face AND {UNNAMED}"
                    " AND (:person IS NULL OR EXISTS (SELECT 1 FROM person WHERE id = :person))"
                    " AND NOT EXISTS (SELECT 1 FROM rejection WHERE face = :face AND person = :person)",
                    changes,
                )


def features_of(db: Database, faces: list[int], model: str) -> list[tuple[int, str, bytes]]:
    """Face, modality and features, of those that the model can judge."""
    return db.execute(
        "SELECT face, modality, vector FROM features JOIN face ON face = face.id"
        f" WHERE face {AMONG} AND model = ? AND flaw IS NULL",
        [listed(faces), model],
    ).fetchall()


def _unnamed(db: Database, faces: list[int]) -> dict[int, tuple[int | None, float]]:
    query = f"SELECT id, suggestion, probability FROM face NOT INDEXED WHERE id {AMONG} AND {UNNAMED}"
    return {row[0]: row[1:] for row in db.execute(query, [listed(faces)])}
