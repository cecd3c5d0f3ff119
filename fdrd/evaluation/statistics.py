"""Comparing two models over the same rounds."""

import numpy as np
from scipy import stats

from fdrd.core.errors import UserError


def paired_difference(ours: list[float], theirs: list[float]) -> dict[str, float | None]:
    """The mean difference and its 95% Student interval, which one round cannot give.

    Rounds share their pictures, so the interval covers the choice of split, not of data set.
    """
    differences = np.subtract(ours, theirs)
    mean, low, high = round(float(differences.mean()), 2), None, None
    if len(differences) > 1:
        half = stats.t.ppf(0.975, len(differences) - 1) * stats.sem(differences)
        low, high = (round(float(differences.mean() + sign * half), 2) for sign in (-1, 1))
    return {"mean": mean, "low": low, "high": high}


def paired_rounds(ours: dict[str, str], theirs: dict[str, str]) -> list[str]:
    """The rounds that two runs share, given each one's rounds and their fingerprints."""
    shared = sorted(ours.keys() & theirs.keys())
    if not shared or any(ours[name] != theirs[name] for name in shared):
        raise UserError(
            "the two runs do not record the same splits, so their rounds cannot be paired. "
            "Run both with the same data and split params."
        )
    return shared
