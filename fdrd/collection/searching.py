"""Searching a collection by a picture."""

import base64

import numpy as np

from fdrd.alignment.images import Picture
from fdrd.collection.faces import CANDIDATES, faces_of
from fdrd.collection.people import described
from fdrd.collection.store import Store
from fdrd.collection.suggestions import Suggestions, features_of
from fdrd.collection.views import Lookalike, Sought
from fdrd.inference.bundle import Card
from fdrd.inference.database import Database
from fdrd.inference.index import unpacked
from fdrd.inference.recognizer import Recognizer
from fdrd.inference.results import Embedding

MOST_FACES, LOOKALIKES = 6, 24
FAR = 0.01  # a face is shown if strangers are so alike no more often


def search(
    store: Store, suggestions: Suggestions, picture: Picture, page: int, cropped: bool
) -> list[Sought]:
    """For the most prominent faces of one page."""
    report = Recognizer.of(store.model()).embed(picture, all_faces=True, page=page, cropped=cropped)
    report.require_a_result()
    return seek(store, suggestions, report.results[:MOST_FACES])


def seek(store: Store, suggestions: Suggestions, faces: list[Embedding]) -> list[Sought]:
    model, found = store.model(), []
    searcher = store.searcher(model)
    nearest = suggestions.nearest.faces(np.array([face.features for face in faces]), 3 * LOOKALIKES)
    for face, near in zip(faces, nearest, strict=True):
        ranked = []
        if searcher and not face.flaw:
            (ranked,) = searcher.candidates(face.features[None], face.modality, [set()], CANDIDATES)
        with store.reading() as db:
            alike = [] if face.flaw else _lookalikes(db, face, near, model.card)
            thumbnail = "data:image/jpeg;base64," + base64.b64encode(face.thumbnail).decode()
            left, top, right, bottom = map(round, face.box)
            found.append(
                Sought((left, top, right, bottom), face.flaw, thumbnail, described(db, ranked), alike)
            )
    return found


def _lookalikes(db: Database, face: Embedding, near: list[int], card: Card) -> list[Lookalike]:
    if not (rows := features_of(db, near, card.model_id)):
        return []
    cosines = (unpacked([row[2] for row in rows]) @ face.features).tolist()
    least = {other: pair.picture.at(FAR) for other, pair in card.thresholds[face.modality].items()}
    scores = {row[0]: min(x, 1) for row, x in zip(rows, cosines, strict=True) if x > least[row[1]]}
    faces = faces_of(db, sorted(scores, key=lambda x: -scores[x]))
    shown = [face for face in faces if face.verdict not in ("not-a-face", "removed")]
    return [Lookalike(face, scores[face.id]) for face in shown[:LOOKALIKES]]
