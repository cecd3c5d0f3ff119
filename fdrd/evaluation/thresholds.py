"""Decision thresholds. They need only pairs of different people, so unpaired data will do."""

import math
from statistics import NormalDist

import numpy as np
from pydantic import BaseModel

from fdrd.core.manifest import Rows
from fdrd.evaluation.matching import Centres
from fdrd.evaluation.metrics import threshold_at
from fdrd.evaluation.vectors import Floats

FARS = (0.01, 0.001)
MOST_PICTURES = 3000  # of a modality: nine million pairs are plenty


class Threshold(BaseModel):
    """Cosines that 1% and 0.1% of impostors exceed."""

    far_1: float
    far_01: float

    @classmethod
    def of(cls, impostors: Floats) -> Threshold:
        ascending, spread = np.sort(impostors), np.arctanh(np.clip(impostors, -0.999, 0.999))
        levels = []
        for far in FARS:
            level = threshold_at(ascending, far)
            if far * len(impostors) < 10:  # too few to see this far into the tail
                level = max(level, math.tanh(spread.mean() + _deviate(far) * spread.std()))
            levels.append(level)
        return cls(far_1=levels[0], far_01=levels[1])

    def at(self, far: float) -> float:
        """Other rates lie on the line through these two, in Fisher's z against the normal deviate."""
        low, high = (math.atanh(min(max(level, -0.999), 0.999)) for level in (self.far_1, self.far_01))
        share = (_deviate(far) - _deviate(FARS[0])) / (_deviate(FARS[1]) - _deviate(FARS[0]))
        return math.tanh(low + share * (high - low))


class PairThresholds(BaseModel):
    """For a probe of one modality against a picture, or an enrolled person, of another or the same."""

    picture: Threshold
    person: Threshold  # for whoever scores an exported graph's features against centres


Thresholds = dict[str, dict[str, PairThresholds]]  # the probe's modality -> the other side's


def _deviate(far: float) -> float:
    return -NormalDist().inv_cdf(far)


def calibrate(
    features: Floats, person: Rows, probes: Rows, others: Rows, centres: int
) -> PairThresholds | None:
    """None if the rows hold no pair of different people."""
    probes, others = thinned(probes), thinned(others)
    different = person[probes, None] != person[others]
    if not different.any():
        return None
    gallery = Centres.of(features[others], person[others], centres)
    return PairThresholds(
        picture=Threshold.of((features[probes] @ features[others].T)[different]),
        person=Threshold.of(gallery.scores(features[probes])[person[probes, None] != gallery.people]),
    )


def thinned(rows: Rows, most: int = MOST_PICTURES) -> Rows:
    return rows[:: max(1, math.ceil(len(rows) / most))]


def cross_check(features: Floats, person: Rows, probes: Rows, others: Rows) -> dict[str, float] | None:
    """The false match rates, in percent, that thresholds set on half of the people give on the other half.

    They are means over twenty halvings.
    """
    probes, others = thinned(probes), thinned(others)
    scores, different = features[probes] @ features[others].T, person[probes, None] != person[others]
    people, rates = np.unique(person[np.concatenate([probes, others])]), []
    for seed in range(20):
        setting = np.isin(person, np.random.default_rng(seed).permutation(people)[: len(people) // 2])
        set_by, tested = (scores[different & x[probes, None] & x[others]] for x in (setting, ~setting))
        if not (len(set_by) and len(tested)):
            return None
        threshold = Threshold.of(set_by)
        rates.append([np.mean(tested > threshold.at(far)) for far in FARS])
    names = ("verify_far_at_1", "verify_far_at_01")
    return dict(zip(names, (100 * np.mean(rates, axis=0)).round(3).tolist(), strict=True))
