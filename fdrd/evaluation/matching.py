"""A gallery as a few centres a person, and cosine scores against it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fdrd.evaluation.vectors import Floats, unit

STARTS = 8


def kmeans(features: Floats, k: int) -> Floats:
    """The tightest of several runs of Lloyd's algorithm. Neither a seed nor the rows' order matters.

    Each run starts from one of the most typical pictures, and adds whichever picture most lowers the
    sum of squares. A person has far fewer pictures than features, so it works on their inner products.
    """
    if len(features) <= k:
        return features
    gram = features @ features.T
    squares = gram.diagonal()
    distances = squares[:, None] + squares - 2 * gram
    to_seeds = distances[np.argsort(distances.sum(axis=1))[:STARTS], None]  # (run, seed, picture)
    for _ in range(k - 1):
        added = np.minimum(to_seeds.min(axis=1, keepdims=True), distances).sum(axis=2).argmin(axis=1)
        to_seeds = np.concatenate([to_seeds, distances[added, None]], axis=1)
    nearest = to_seeds.argmin(axis=1)
    for _ in range(100):
        members = (nearest[:, None] == np.arange(k)[:, None]).astype(np.float32)
        sizes = members.sum(axis=2, keepdims=True)
        members /= np.maximum(sizes, 1)
        products = members @ gram
        costs = np.where(sizes, (products * members).sum(axis=2, keepdims=True) - 2 * products, np.inf)
        nearest, before = costs.argmin(axis=1), nearest
        if (nearest == before).all():
            break
    best = costs.min(axis=1).sum(axis=1).argmin()
    return np.asarray(members[best, sizes[best, :, 0] > 0] @ features)


@dataclass(frozen=True)
class Centres:
    vectors: Floats  # unit length, each person's together
    starts: NDArray[np.int64]  # each person's first row in `vectors`
    people: NDArray[np.int64]  # ascending

    @classmethod
    def of(cls, features: Floats, person: NDArray[np.int64], k: int) -> Centres:
        order = np.argsort(person, kind="stable")
        people, firsts = np.unique(person[order], return_index=True)
        centres = [kmeans(features[rows], k) for rows in np.split(order, firsts[1:])]
        starts = np.cumsum([0, *map(len, centres[:-1])])
        return cls(unit(np.concatenate(centres)), starts, people)

    def score(self, probe: Floats, place: int) -> float:
        """One cell of `scores`."""
        end = self.starts[place + 1] if place + 1 < len(self.starts) else None
        return float((self.vectors[self.starts[place] : end] @ probe).max())

    def scores(self, probes: Floats) -> Floats:
        """(probe, person): the cosine to that person's nearest centre. Probes are unit length."""
        nearest: Floats = np.maximum.reduceat(probes @ self.vectors.T, self.starts, axis=1)
        return nearest
