"""Seeking faces in a gallery."""

import numpy as np

from fdrd.core.arrays import blocks_of
from fdrd.evaluation.vectors import Floats
from fdrd.inference.index import Index
from fdrd.inference.naming import Evidence, Naming
from fdrd.inference.results import Embedding, Identification, Match

BLOCK = 64  # faces that are scored together
LOG_ODDS_A_DEVIATION = 3  # roughly. It only turns the margin of a decision into a cosine, to be shown
# In standard deviations, for someone who has only drawings. Without it, late in a review of CaVI's dev half,
# people with many confirmed cartoons took the first place from those with none.
HANDICAP = 0.6
Candidates = list[tuple[int, float]]  # people's ids and their probabilities, the most probable first


class Searcher:
    def __init__(self, index: Index, naming: Naming, photos: str) -> None:
        self.index, self._naming, self._photos = index, naming, photos
        self._rankers = [naming.ranker(index.templates, modality) for modality in (0, 1)]

    def identify(self, faces: list[Embedding], top: int, far: float, by_score: bool) -> list[Identification]:
        """`by_score` ranks as the pipeline does, whatever each person has enrolled."""
        found: dict[int, Identification] = {}
        is_photo = np.array([face.modality == self._photos for face in faces])
        for modality in (0, 1):
            for rows in blocks_of(np.flatnonzero(is_photo == modality), BLOCK):
                block = self._block([faces[row] for row in rows], modality, top, far, by_score)
                found.update(zip(rows.tolist(), block, strict=True))
        return [found[row] for row in range(len(faces))]

    def candidates(self, faces: Floats, modality: str, barred: list[set[int]], top: int) -> list[Candidates]:
        """For a review of faces of one modality. None is offered a person who is barred to it."""
        side, ids = int(modality == self._photos), self.index.centres.people
        handicaps = (HANDICAP * self.index.templates.drawn**3).astype(np.float32)

        def order(scores: Floats) -> Floats:
            ordered = scores - handicaps
            for own, people in zip(ordered, barred, strict=True):
                if people:
                    own[np.isin(ids, list(people))] = -np.inf
            return ordered

        evidence = Evidence.of(self._rankers[side], faces, self._naming.widths, top, order)
        people = ids[evidence.people[:, :top]].tolist()
        chances = evidence.probabilities(self._naming.coefficients[side])[:, :top].tolist()
        return [
            [pair for pair in zip(*ranked, strict=True) if pair[0] not in own]
            for own, *ranked in zip(barred, people, chances, strict=True)
        ]

    def _block(
        self, faces: list[Embedding], modality: int, top: int, far: float, by_score: bool
    ) -> list[Identification]:
        ranker, line = self._rankers[modality], self._naming.coefficients[modality]
        features, centres = np.array([face.features for face in faces]), self.index.centres
        order = (lambda _: centres.scores(features)) if by_score else None
        evidence = Evidence.of(ranker, features, self._naming.widths, top, order)
        leads = evidence.margins(line, far) * ranker.deviation / LOG_ODDS_A_DEVIATION
        found = []
        for face, people, chances, lead in zip(
            faces, evidence.people[:, :top], evidence.probabilities(line)[:, :top], leads, strict=True
        ):
            matches = [
                Match(
                    self.index.names[x], min(centres.score(face.features, x), 1), 0 if face.flaw else chance
                )
                for x, chance in zip(people.tolist(), chances.tolist(), strict=True)
            ]
            threshold = 1 if face.flaw else np.clip(matches[0].score - lead, -1, 1)
            found.append(Identification(face, matches, float(threshold)))
        return found
