"""Identification and verification figures, in percent, from scores."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fdrd.evaluation.vectors import Floats

Indices = NDArray[np.int64]
FARS = {"vr_at_far_1": 0.01, "vr_at_far_01": 0.001, "vr_at_far_001": 0.0001}
ROC_FARS = np.logspace(-4, 0, 25)[:-1]
CMC_RANKS = 20


def ranks(scores: Floats, truth: Indices) -> Indices:
    """The place of the right person, from 1. Ties count against it, so collapse scores badly."""
    genuine = scores[np.arange(len(scores)), truth]
    return np.asarray(scores.shape[1] - (scores < genuine[:, None]).sum(axis=1))


def identification(places: Indices) -> dict[str, Any]:
    cmc = [100 * float(np.mean(places <= rank)) for rank in range(1, CMC_RANKS + 1)]
    # A probe has one right person, so its average precision is one over that person's place.
    precision = 100 * float(np.mean(1 / places))
    return {"rank1": cmc[0], "rank5": cmc[4], "rank10": cmc[9], "map": precision, "cmc": cmc}


def verification(scores: Floats, same: NDArray[np.bool_]) -> dict[str, Any]:
    """`same` marks the scores of one person. The false accept rate is never above the one named."""
    genuine, impostors = scores[same], np.sort(scores[~same])
    beaten = np.searchsorted(impostors, genuine, "left") + np.searchsorted(impostors, genuine, "right")

    def accepted(far: float) -> float:
        return 100 * float(np.mean(genuine > threshold_at(impostors, far)))

    area = 100 * float(beaten.mean()) / (2 * len(impostors))
    return {"auc": area, "roc": list(map(accepted, ROC_FARS))} | {
        name: accepted(far) for name, far in FARS.items()
    }


def threshold_at(ascending_impostors: Floats, far: float) -> float:
    """The lowest score that at most `far` of the impostors exceed."""
    return float(ascending_impostors[-1 - int(far * len(ascending_impostors) + 1e-9)])
