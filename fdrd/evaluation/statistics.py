"""Comparing two models over the same rounds."""

import numpy as np
from scipy import stats

from fdrd.core.errors import UserError

FEWEST_ROUNDS = 3


def paired_difference(ours: list[float], theirs: list[float]) -> dict[str, float | None]:
    """The mean difference of two percentages, and its 95% Student interval if that says anything.

    Fewer than three rounds give none, and neither do rounds so far apart that it would pass 100 points.
    Rounds share their pictures, so the interval covers the choice of split, not of data set.
    """
    differences = np.subtract(ours, theirs)
    mean, low, high = float(differences.mean()), None, None
    if len(differences) >= FEWEST_ROUNDS:
        half = float(stats.t.ppf(0.975, len(differences) - 1) * stats.sem(differences))
        if abs(mean) + half <= 100:
            low, high = round(mean - half, 2), round(mean + half, 2)
    return {"mean": round(mean, 2), "low": low, "high": high}


def paired_rounds(ours: dict[str, str], theirs: dict[str, str]) -> list[str]:
    """The rounds that two runs share, given each one's rounds and their fingerprints."""
    shared = sorted(ours.keys() & theirs.keys())
    if not shared or any(ours[name] != theirs[name] for name in shared):
        raise UserError(
            "the two runs do not record the same splits, so their rounds cannot be paired. "
            "Run both with the same data and split params."
        )
    return shared
