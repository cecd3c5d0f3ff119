"""Ranking enrolled people by a standard score: how far a face stands out from what a stranger would score.

Raw cosines favour whoever has many pictures, or pictures in the face's own style.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fdrd.core.manifest import Rows
from fdrd.evaluation.vectors import Floats

Doubles = NDArray[np.float64]

DEVIATE = 2.33  # standard deviations to the level that 1% of strangers pass
# These were chosen on the dev halves of CaVI and CUFS.
LEAST_OFFSET = 0.2  # what a face may score against everybody, in standard deviations
OFFSET_BY_LIKENESS = 1.5  # and more in a gallery whose people look alike
SPREAD_BY_LIKENESS, MOST_LIKENESS = (0.17, 0.28), 2  # there drawings' and photos' scores scatter more too


@dataclass(frozen=True)
class Templates:
    vectors: Floats  # (person, feature): the unit mean of each person's pictures
    counts: Rows  # (person, modality): those pictures' numbers, drawings first and photos second

    @cached_property
    def drawn(self) -> Doubles:
        """The share of each person's pictures that are not photos."""
        return np.asarray(self.counts[:, 0] / self.counts.sum(1))

    @cached_property
    def scarcity(self) -> Doubles:
        """1 for a single picture, and near 0 for many."""
        return np.asarray(self.counts.sum(1) ** -0.5)

    @cached_property
    def enrolments(self) -> Doubles:
        """(person, term): what the spread of strangers' scores depends on."""
        drawn, scarcity = self.drawn, self.scarcity
        return np.column_stack([np.ones(len(drawn)), drawn, drawn * (1 - drawn), scarcity, scarcity * drawn])

    @cached_property
    def likeness(self) -> float:
        """The mean cosine between two people: of all, or of one modality's, whichever is highest."""
        weights = np.array([np.ones(len(self.drawn)), self.drawn, 1 - self.drawn], np.float32)
        own = np.square(weights).sum(1)
        pairs = np.square(weights.sum(1)) - own
        return max(float(np.max((np.square(weights @ self.vectors).sum(1) - own) / (pairs + 1))), 0)

    def level(self, levels: Doubles) -> Doubles:
        """For each person, from that of each modality."""
        return np.asarray(self.drawn * levels[0] + (1 - self.drawn) * levels[1])


class Ranker:
    """For faces of one modality.

    A face scores some offset against everybody, and another against whoever has drawings. Both are
    estimated from the other people, by a ridge regression that leaves the scored person out.
    """

    def __init__(self, templates: Templates, modality: int, levels: Doubles, spread: list[float]) -> None:
        """`levels`, by asked and enrolled modality: the cosine with one picture that 1% of strangers pass."""
        levels = fisher(levels[modality])
        self.templates, self._level = templates, float(np.mean(levels))
        deviations = templates.level(levels) * (templates.enrolments @ spread) / DEVIATE
        prior = np.hypot(LEAST_OFFSET * deviations.mean(), OFFSET_BY_LIKENESS * templates.likeness)

        design = np.column_stack([np.ones(len(deviations)), 2 * (templates.drawn - templates.drawn.mean())])
        weighted = design / deviations[:, None] ** 2
        solved = np.linalg.solve(design.T @ weighted + np.eye(2) / prior**2, weighted.T)
        leverage = np.einsum("pi,ip->p", design, solved)
        self._design, self._solved = design.astype(np.float32), solved.astype(np.float32)
        self._offsets = self._solved @ templates.vectors  # (offset, feature)

        likeness = min(templates.likeness * DEVIATE / self._level, MOST_LIKENESS)
        scales = deviations * np.sqrt(1 - leverage) * (1 + SPREAD_BY_LIKENESS[modality] * likeness)
        self._weights = (1 / scales).astype(np.float32)

    def scores(self, faces: Floats) -> Floats:
        """(face, person)."""
        scores = fisher(faces @ self.templates.vectors.T)
        scores -= scores @ self._solved.T @ self._design.T
        scores *= self._weights
        return np.asarray(scores)

    def share(self, faces: Floats, people: Rows, features: slice) -> Floats:
        """Roughly what some features add to the scores of `people`, who are (face, candidate)."""
        own = faces[:, features]
        cosines = np.einsum("fd,fcd->fc", own, self.templates.vectors[:, features][people])
        offsets = np.einsum("fi,fci->fc", own @ self._offsets[:, features].T, self._design[people])
        return np.asarray((cosines - offsets) * self._weights[people])

    @property
    def deviation(self) -> float:
        """Of strangers' cosines, roughly."""
        return self._level / DEVIATE


def fisher(cosines: NDArray[Any]) -> NDArray[Any]:
    """Fisher's transform. Without it, a weak model's scores are cramped by the cosine's limit of 1."""
    return np.asarray(np.arctanh(cosines.clip(-0.99, 0.99)))


def highest(scores: Floats, count: int) -> Rows:
    """(face, candidate): the columns of each row's highest scores, in order."""
    count = min(count, scores.shape[1])
    found = np.argpartition(scores, -count, axis=1)[:, -count:]
    order = np.argsort(-np.take_along_axis(scores, found, 1), axis=1, kind="stable")
    return np.take_along_axis(found, order, 1)
