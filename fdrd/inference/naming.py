"""From a ranking to a decision: how probable each candidate is, and whether the first gets the name."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from pydantic import BaseModel

from fdrd.core.manifest import Rows
from fdrd.evaluation.thresholds import Thresholds
from fdrd.evaluation.vectors import Floats
from fdrd.inference.ranking import Doubles, Ranker, Templates, highest

RUNNERS_UP = 5
CANDIDATES = 20  # those further down count for nothing in the others' probabilities
# The threshold is fitted to a gallery's size this far. On the dev half, strangers then passed more often with
# the cube root of the size, so the rate is lowered by as much.
FITTED_PEOPLE, GROWTH = 50, 1 / 3


class Coefficients(BaseModel):
    """For faces of one modality, fitted on simulated searches."""

    spread: list[float]  # of strangers' scores, by `Templates.enrolments`
    first: list[float]  # the log-odds that the first candidate is right, by `Evidence.first`
    others: list[float]  # another's, against a stranger, by `Evidence.others`
    threshold: list[float]  # the first's log-odds that strangers pass at some rate, by `Evidence.setting`


class Naming(BaseModel):
    """How one model decides. Where a list goes by modality, drawings come first and photos second."""

    widths: list[int]  # of the experts' parts of a feature, if they are told apart
    levels: list[list[float]]  # as a `Ranker` takes them
    coefficients: list[Coefficients]

    def ranker(self, templates: Templates, modality: int) -> Ranker:
        return Ranker(templates, modality, np.array(self.levels), self.coefficients[modality].spread)


def levels_of(thresholds: Thresholds, modalities: list[str]) -> list[list[float]]:
    """A model may have one modality for all pictures."""
    sides = modalities[0], modalities[-1]
    return [[min(max(thresholds[a][b].picture.far_1, 0.01), 0.98) for b in sides] for a in sides]


@dataclass(frozen=True)
class Evidence:
    """What a search shows, for each of several faces."""

    people: Rows  # (face, candidate), the first first
    first: Doubles  # (face, term)
    others: Doubles  # (face, candidate after the first, term)
    _gallery: Doubles  # (face, term)
    _size: int

    @classmethod
    def of(
        cls,
        ranker: Ranker,
        faces: Floats,
        widths: list[int],
        top: int = 1,
        order: Callable[[Floats], Floats] | None = None,
    ) -> Evidence:
        """`order` takes the ranker's scores, (face, person), and gives what to rank by in their place."""
        every, templates = ranker.scores(faces), ranker.templates
        people = highest(order(every) if order else every, max(top, CANDIDATES))
        scores = np.take_along_axis(every, people, 1).astype(float)
        drawn, scarcity = templates.drawn[people[:, 0]], templates.scarcity[people[:, 0]]
        ones, size = np.ones(len(faces)), len(templates.vectors)

        second, runners_up = _mean(scores[:, 1:2]), _mean(scores[:, 1 : 1 + RUNNERS_UP])
        terms: list[Doubles | Floats] = [ones, ones * np.log(size), ones / size, drawn, scarcity]
        terms += [scores[:, 0], scores[:, 0] * drawn, scores[:, 0] * scarcity, second, runners_up]
        for start, end in pairwise(np.cumsum([0, *widths[:-1]])):  # the last one's follows from the rest
            share = ranker.share(faces, people[:, : 1 + RUNNERS_UP], slice(start, end))
            terms += [share[:, 0], _mean(share[:, 1:])]

        later = scores[:, 1:]
        others = np.stack([np.ones_like(later), np.full_like(later, np.log(size)), later], 2)
        sizes = (1, np.log(min(size, FITTED_PEOPLE)), 1 / size)
        gallery = [x * term for x in (ones, scarcity) for term in sizes] + [drawn, drawn * scarcity]
        return cls(people, np.column_stack(terms), others, np.column_stack(gallery), size)

    def setting(self, far: float) -> Doubles:
        far /= max(self._size / FITTED_PEOPLE, 1) ** GROWTH
        return np.column_stack([self._gallery, np.full(len(self._gallery), np.log((1 - far) / far))])

    def margins(self, line: Coefficients, far: float) -> Doubles:
        """In log-odds. The first candidate is named where this is above 0."""
        return np.asarray(self.first @ line.first - self.setting(far) @ line.threshold)

    def probabilities(self, line: Coefficients) -> Doubles:
        """(face, candidate). What they lack of 1 is the chance of a stranger, if half of all faces are."""
        first = np.exp(-np.logaddexp(0, -self.first @ line.first))[:, None]
        odds = np.exp(self.others @ line.others)
        others = (1 - first) * odds / (1 + odds[:, : CANDIDATES - 1].sum(1, keepdims=True))
        return np.minimum.accumulate(np.hstack([first, others]), axis=1)


def _mean(scores: Doubles | Floats) -> Doubles:
    """A gallery of one has no runners-up."""
    return np.asarray(scores.sum(1) / max(scores.shape[1], 1), float)
