"""A gallery as a few centres a person, and cosine scores against it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def unit(features: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("...i,...i->...", features, features))[..., None]
    return np.asarray(features / np.maximum(lengths, 1e-12), np.float32)


def kmeans(features: Floats, k: int) -> Floats:
    """Lloyd's algorithm with no randomness, so that a gallery does not depend on a seed.

    It starts from the most typical picture, then each time the one farthest from those taken. A
    person has far fewer pictures than features, so it works on their inner products.
    """
    if len(features) <= k:
        return features
    gram = features @ features.T
    squares = gram.diagonal()
    distances = squares[:, None] + squares - 2 * gram
    seeds = [distances.sum(axis=1).argmin()]
    while len(seeds) < k:
        seeds.append(distances[seeds].min(axis=0).argmax())
    nearest = distances[seeds].argmin(axis=0)
    for _ in range(100):
        members = (nearest == np.unique(nearest)[:, None]).astype(np.float32)
        members /= members.sum(axis=1, keepdims=True)
        products = members @ gram
        moved = ((products * members).sum(axis=1, keepdims=True) - 2 * products).argmin(axis=0)
        if (moved == nearest).all():
            break
        nearest = moved
    return np.asarray(members @ features)


@dataclass(frozen=True)
class Centres:
    vectors: Floats  # unit length, each person's together
    starts: NDArray[np.int64]  # each person's first row in `vectors`
    people: NDArray[np.int64]  # ascending

    @classmethod
    def of(cls, features: Floats, person: NDArray[np.int64], k: int) -> "Centres":
        order = np.argsort(person, kind="stable")
        people, firsts = np.unique(person[order], return_index=True)
        centres = [kmeans(features[rows], k) for rows in np.split(order, firsts[1:])]
        starts = np.cumsum([0, *map(len, centres[:-1])])
        return cls(unit(np.concatenate(centres)), starts, people)

    def scores(self, probes: Floats) -> Floats:
        """(probe, person): the cosine to that person's nearest centre. Probes are unit length."""
        return np.maximum.reduceat(probes @ self.vectors.T, self.starts, axis=1)
