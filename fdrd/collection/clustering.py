"""Grouping faces by average linkage, without a matrix of all pairs."""

import heapq
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from fdrd.core.manifest import Rows
from fdrd.core.threads import in_order
from fdrd.evaluation.thresholds import Threshold
from fdrd.evaluation.vectors import Floats

# Rates at which strangers' drawings are as alike. `benchmarks.collection` chooses them on CaVI's dev half.
PAIR_FAR, CROWD_FAR = 0.0001, 0.005
BANDS = 24
SAMPLE, FEW = 1000, 20  # faces
Link = tuple[float, int, int]  # minus a cosine, and two rows


@dataclass(frozen=True)
class Linkage:
    """The mean cosine that two groups need to join. A mean of many is less a matter of chance."""

    pair: float  # for two single faces
    crowd: float  # for two large groups

    @classmethod
    def of(
        cls, features: Floats, strangers: Threshold, fars: tuple[float, float] = (PAIR_FAR, CROWD_FAR)
    ) -> Linkage:
        """Raised where all faces look alike, as one artist's do. A few faces may well be one person's."""
        sample = features[:: len(features) // SAMPLE + 1]
        cosines = (sample @ sample.T)[np.triu_indices(len(sample), 1)]
        likeness = max(float(np.median(cosines)), 0) * len(sample) / (len(sample) + FEW)
        return cls(*(likeness + (1 - likeness) * strangers.at(far) for far in fars))

    def needed(self, pairs: int) -> float:
        return float(self.crowd + (self.pair - self.crowd) * pairs**-0.5)


def cluster(features: Floats, linkage: Linkage) -> Rows:
    """For each face, the row of one in its group. `features` is used up."""
    groups, links = _Groups(features), _links(features, linkage.needed(BANDS))
    while True:
        before, links = groups.count, groups.join(links, linkage)
        if groups.count == before:
            return np.array([groups.root(row) for row in range(len(features))], np.int64)


class _Groups:
    """The mean cosine between two groups is the product of their sums, over their sizes."""

    def __init__(self, features: Floats) -> None:
        self.count = len(features)
        self._sums, self._sizes, self._parents = features, [1] * self.count, list(range(self.count))

    def root(self, row: int) -> int:
        while (parent := self._parents[row]) != row:
            self._parents[row] = self._parents[parent]
            row = parent
        return row

    def join(self, links: list[Link], linkage: Linkage) -> list[Link]:
        """The likest first. Returns the links that may yet hold, once their groups have grown."""
        heapq.heapify(links)
        sums, sizes = self._sums, self._sizes
        deferred: list[Link] = []
        seen: dict[tuple[int, int], int] = {}  # two groups -> their pairs of faces, when last compared
        while links:
            _, *ends = heapq.heappop(links)
            first, second = sorted(map(self.root, ends))
            pairs = sizes[first] * sizes[second]
            is_repeat = seen.get((first, second)) == pairs and ends != [first, second]
            if first == second or is_repeat:
                continue
            seen[first, second] = pairs
            mean = float(sums[first] @ sums[second]) / pairs
            if mean <= linkage.needed(pairs):
                deferred += [(-mean, first, second)] * (mean > linkage.crowd)
            elif links and mean < -links[0][0] - 1e-5:  # it has fallen since it was queued
                heapq.heappush(links, (-mean, first, second))
            else:
                sums[first] += sums[second]
                sizes[first] += sizes[second]
                self._parents[second] = first
                self.count -= 1
        return deferred


def _links(features: Floats, least: float) -> list[Link]:
    """A face is linked to its nearest in each band of rows, which bounds their number."""
    bands = min(BANDS, len(features))

    def between(pair: tuple[int, int]) -> list[Link]:
        own, other = pair
        cosines = features[own::bands] @ features[other::bands].T
        if own == other:
            np.fill_diagonal(cosines, -1)
        nearest = cosines.argmax(1)
        highest = cosines[np.arange(len(cosines)), nearest]
        kept = np.flatnonzero(highest > least)
        columns = -highest[kept], own + bands * kept, other + bands * nearest[kept]
        return list(zip(*(column.tolist() for column in columns), strict=True))

    pairs = combinations_with_replacement(range(bands), 2)
    return [link for found in in_order(between, pairs) for link in found]
