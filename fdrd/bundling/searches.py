"""Simulated searches: galleries drawn from labelled features, with faces to ask about."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fdrd.core.manifest import Manifest, Rows
from fdrd.evaluation.vectors import Floats, unit
from fdrd.inference.naming import Coefficients, Evidence
from fdrd.inference.ranking import Doubles, Ranker, Templates

STRANGER = -1
ASKED = 24  # the most people who are asked about in one search, of the enrolled and of strangers
MOST_PICTURES = 30
Enrolled = Callable[[int], tuple[int, int]]  # a place in the gallery -> its drawings and photos


def evenly(drawings: int, photos: int) -> Enrolled:
    return lambda _: (drawings, photos)


@dataclass(frozen=True)
class Search:
    pool: Pool
    templates: Templates
    rows: Rows  # of the faces that are asked about
    places: Rows  # their people's in the gallery, or STRANGER

    def asked(self, modality: int) -> Search:
        kept = self.pool.told[self.rows] == modality
        return Search(self.pool, self.templates, self.rows[kept], self.places[kept])

    def evidence(self, modality: int, spread: list[float]) -> Evidence:
        """Of faces that are all of `modality`."""
        ranker = Ranker(self.templates, modality, self.pool.levels, spread)
        return Evidence.of(ranker, self.pool.features[self.rows], self.pool.widths)

    def decide(self, coefficients: list[Coefficients], far: float) -> tuple[Rows, NDArray[np.bool_]]:
        """Each face's first candidate, and whether it gets that name."""
        first, named = np.zeros(len(self.rows), np.int64), np.zeros(len(self.rows), bool)
        for modality, line in enumerate(coefficients):
            own = self.pool.told[self.rows] == modality
            evidence = self.asked(modality).evidence(modality, line.spread)
            first[own], named[own] = evidence.people[:, 0], evidence.margins(line, far) > 0
        return first, named

    def strangers(self, modality: int) -> NDArray[np.bool_]:
        return np.asarray((self.places == STRANGER) & (self.pool.modality[self.rows] == modality))


@dataclass(frozen=True)
class Pool:
    features: Floats
    widths: list[int]  # of the experts' parts of a feature, if they are to be told apart
    levels: Doubles  # (asked modality, enrolled modality)
    person: Rows
    modality: Rows
    told: Rows  # the modality that the model takes each picture for
    unseen: Rows  # the people who may be asked about. The rest only fill large galleries

    @classmethod
    def of(
        cls,
        manifest: Manifest,
        unseen: Rows,
        features: Floats,
        told: Rows,
        widths: list[int],
        levels: list[list[float]],
    ) -> Pool:
        """Of the rows `unseen` alone."""
        person, modality = manifest.person[unseen], manifest.modality[unseen]
        return cls(
            features[unseen], widths, np.array(levels), person, modality, told[unseen], np.unique(person)
        )

    @cached_property
    def people(self) -> Rows:
        return np.unique(self.person)

    @cached_property
    def _rows(self) -> dict[int, list[Rows]]:
        return {
            x: [np.flatnonzero((self.person == x) & (self.modality == m)) for m in (0, 1)]
            for x in self.people
        }

    def strangers(self, size: int) -> int:
        """How many people are kept out of a gallery of `size`, to be asked about."""
        return max(min(ASKED, len(self.unseen) // 4, len(self.people) - size), 1)

    def search(self, random: np.random.Generator, size: int, enrolled: Enrolled, each: int = 2) -> Search:
        """A gallery of `size` people, and `each` faces in each modality of some of them and of strangers."""
        unseen = random.permutation(self.unseen)
        strangers = unseen[: self.strangers(size)]
        seen = random.permutation(np.setdiff1d(self.people, self.unseen))
        members = np.concatenate([unseen[len(strangers) :], seen])[:size]
        vectors, counts, asked = [], [], []
        for place, person in enumerate(members):
            own = [random.permutation(rows) for rows in self._rows[person]]
            count = [
                min(wanted, max(len(x) - 1, 1), len(x))
                for wanted, x in zip(enrolled(place), own, strict=True)
            ]
            if not sum(count):  # they have only the other modality
                count = [min(len(x), 1) for x in own]
            rows = np.concatenate([own[0][: count[0]], own[1][: count[1]]])
            vectors.append(self.features[rows].sum(0))
            counts.append(np.bincount(self.told[rows], minlength=2))
            if place < min(len(strangers), len(unseen) - len(strangers)):
                asked += [(row, place) for m in (0, 1) for row in own[m][count[m] :][:each]]
        for person in strangers:
            asked += [
                (row, STRANGER) for rows in self._rows[person] for row in random.permutation(rows)[:each]
            ]
        rows, places = np.array(asked).T
        return Search(self, Templates(unit(np.array(vectors)), np.array(counts)), rows, places)

    def any_search(self, random: np.random.Generator) -> Search:
        """Of any size, and with photos, drawings, or some people's drawings beside photos, or any mix."""

        def between(low: int, high: int) -> int:
            return int(np.exp(random.uniform(np.log(low), np.log(high + 1))))

        def numbers() -> list[int]:
            return [between(1, MOST_PICTURES), between(1, MOST_PICTURES)]

        kind, uneven, usual, share = random.integers(4), random.random() < 0.5, numbers(), random.random()

        def enrolled(_: int) -> tuple[int, int]:
            (drawings, photos), chance = numbers() if uneven else usual, random.random()
            has = [(0, 1), (1, 0), (chance < share, 1), (chance < 0.7, chance > 0.3)][kind]
            return drawings * has[0], photos * has[1]

        smallest = 1 if random.random() < 0.2 else min(4, len(self.people) - 1)
        return self.search(random, between(smallest, len(self.people) - 1), enrolled)
