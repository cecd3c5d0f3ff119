"""A bundle's thresholds for each pair of modalities, and the error rates that they really give."""

from itertools import product
from typing import Any

import numpy as np

from fdrd.bundling.searches import Pool, evenly
from fdrd.core.manifest import Manifest, Rows
from fdrd.evaluation.rounds import NOT_MEASURED
from fdrd.evaluation.thresholds import FARS, Thresholds, calibrate, cross_check
from fdrd.evaluation.vectors import Floats
from fdrd.inference.naming import Naming

SEARCHES, PICTURES = 200, 3  # of each person in their galleries


def thresholds_of(
    features: Floats, manifest: Manifest, unseen: Rows, trained: Rows, centres: int
) -> tuple[Thresholds, bool]:
    """From people who did not train, or from all where those are too few to pair. True if the former."""
    names, person = manifest.modalities, manifest.person
    thresholds: Thresholds = {name: {} for name in names}
    independent = True
    for a, b in product((0, 1), repeat=2):
        found = calibrate(features, person, *_sides(manifest, unseen, a, b), centres)
        if found is None:
            independent, pooled = False, np.concatenate([unseen, trained])
            found = calibrate(features, person, *_sides(manifest, pooled, a, b), centres)
        assert found  # each modality has two people or more
        thresholds[names[a]][names[b]] = found
    return thresholds, independent


def error_rates(
    features: Floats, told: Rows, manifest: Manifest, unseen: Rows, naming: Naming
) -> dict[str, Any]:
    """In percent, among people who did not train."""
    pool = Pool.of(manifest, unseen, features, told, naming.widths, naming.levels)
    random = np.random.default_rng(0)
    rates: dict[str, Any] = {}
    for a, b in product((0, 1), repeat=2):
        found = cross_check(features, manifest.person, *_sides(manifest, unseen, a, b))
        if found:
            size, enrolled = 3 * len(pool.people) // 4, evenly((1 - b) * PICTURES, b * PICTURES)
            searches = (pool.search(random, size, enrolled) for _ in range(SEARCHES))
            named = [x.decide(naming.coefficients, FARS[0])[1][x.strangers(a)] for x in searches]
            found["strangers_named_at_1"] = round(100 * float(np.concatenate(named).mean()), 3)
        rates[f"{manifest.modalities[a]}_to_{manifest.modalities[b]}"] = found or NOT_MEASURED
    return rates


def _sides(manifest: Manifest, rows: Rows, a: int, b: int) -> tuple[Rows, Rows]:
    return rows[manifest.modality[rows] == a], rows[manifest.modality[rows] == b]
