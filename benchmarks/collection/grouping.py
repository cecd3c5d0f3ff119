"""Pairwise precision and recall of the groups, with nobody enrolled."""

from itertools import product
from typing import Any

import numpy as np
from sklearn.metrics.cluster import pair_confusion_matrix

from fdrd.collection.clustering import CROWD_FAR, PAIR_FAR, Linkage, cluster
from fdrd.core.manifest import Rows
from fdrd.evaluation.thresholds import Threshold
from fdrd.evaluation.vectors import Floats

SMALL, DRAWS = 300, 10  # cartoons of a small collection, and such collections
FARS = list(product((1e-3, 1e-4, 1e-5), (0.02, 0.01, 0.005)))
Cartoons = tuple[Floats, Rows, Threshold]  # features, people, and what strangers score


def figures(cartoons: Cartoons, fars: tuple[float, float] = (PAIR_FAR, CROWD_FAR)) -> list[dict[str, Any]]:
    features, person, strangers = cartoons
    orders = [np.random.default_rng(seed).permutation(len(person)) for seed in range(DRAWS)]
    found = []
    for collections in ([order[:SMALL] for order in orders], orders[:1]):
        pairs = np.zeros((2, 2))  # by whether they are one person, and whether they are in one group
        for rows in collections:
            groups = cluster(features[rows], Linkage.of(features[rows], strangers, fars))
            pairs += pair_confusion_matrix(person[rows], groups)
        precision, recall = (round(100 * pairs[1, 1] / x.sum(), 2) for x in (pairs[:, 1], pairs[1]))
        found.append({"cartoons": len(collections[0]), "precision": precision, "recall": recall})
    return found


def sweep(dev: Cartoons) -> list[dict[str, Any]]:
    """What the rates in `fdrd/collection/clustering.py` are chosen from."""
    return [{"fars": fars, **row} for fars in FARS for row in figures(dev, fars)]
