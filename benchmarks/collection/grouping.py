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
LEAST_PRECISION = 93  # on the dev half, so that other people are likely to reach 90
Cartoons = tuple[Floats, Rows, Threshold]  # features, people, and what strangers score


def figures(cartoons: Cartoons, fars: tuple[float, float]) -> list[dict[str, Any]]:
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


def check_choice(dev: list[Cartoons]) -> None:
    """The rates in use must have the best recall of those that are precise enough with every model."""
    recalls = {}
    for fars in FARS:
        rows = [row for cartoons in dev for row in figures(cartoons, fars)]
        if all(row["precision"] >= LEAST_PRECISION for row in rows):
            recalls[fars] = sum(row["recall"] for row in rows)
    if (best := max(recalls, key=recalls.__getitem__)) != (PAIR_FAR, CROWD_FAR):
        raise SystemExit(f"the dev half chooses the rates {best}: set them in fdrd/collection/clustering.py")
