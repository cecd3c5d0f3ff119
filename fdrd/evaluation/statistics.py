"""Comparing two models over the same rounds."""

import numpy as np
from scipy import stats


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
