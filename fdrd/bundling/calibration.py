"""A bundle's thresholds, for each pair of modalities."""

from itertools import product
from typing import Any

import numpy as np

from fdrd.core.manifest import Manifest, Rows
from fdrd.evaluation.rounds import NOT_MEASURED
from fdrd.evaluation.thresholds import PairThresholds, calibrate, cross_check
from fdrd.evaluation.vectors import Floats


def thresholds_of(
    features: Floats, manifest: Manifest, unseen: Rows, trained: Rows, centres: int
) -> tuple[dict[str, dict[str, PairThresholds]], dict[str, Any]]:
    """From people who did not train, or from those who did where the others are too few to pair."""
    names, person = manifest.modalities, manifest.person
    thresholds: dict[str, dict[str, PairThresholds]] = {name: {} for name in names}
    checks, independent = {}, True
    for a, b in product((0, 1), repeat=2):
        sides = [unseen[manifest.modality[unseen] == modality] for modality in (a, b)]
        checks[f"{names[a]}_to_{names[b]}"] = (
            cross_check(features, person, sides[0], sides[1], centres) or NOT_MEASURED
        )
        found = calibrate(features, person, sides[0], sides[1], centres)
        if found is None:
            independent, pooled = False, np.concatenate([unseen, trained])
            sides = [pooled[manifest.modality[pooled] == modality] for modality in (a, b)]
            found = calibrate(features, person, sides[0], sides[1], centres)
        assert found  # each modality has two people or more
        thresholds[names[a]][names[b]] = found
    people = len(np.unique(person[unseen]))
    return thresholds, {"people": people, "unseen_in_training": independent, "rates_on_other_people": checks}
