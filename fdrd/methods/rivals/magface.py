"""MagFace: the angular margin grows with a feature's length, and length is rewarded."""

import math

from pydantic import NonNegativeFloat, PositiveFloat

from fdrd.losses.identity import angular_logits
from fdrd.training.rival import Rival, RivalSettings
from fdrd.training.tuning import ForwardPass, Terms

SHORTEST, LONGEST = 10, 110  # for 512 features
LEAST, MOST = 0.45, 0.8  # the margins at those lengths


class MagFace(Rival):
    class Settings(RivalSettings):
        scale: PositiveFloat
        magnitude_weight: NonNegativeFloat

    settings: Settings
    uses_cosines = True

    def terms(self, seen: ForwardPass) -> Terms:
        length = (seen.identity.norm(dim=1) * math.sqrt(512 / self.width)).clamp(SHORTEST, LONGEST)
        margin = LEAST + (MOST - LEAST) * (length - SHORTEST) / (LONGEST - SHORTEST)
        facing = (seen.identity * self.classifier.weight[seen.labels]).sum(1) > 0
        logits = angular_logits(seen.identity, self.classifier.weight, seen.labels, margin * facing)
        return {
            "identity": self.cross_entropy(self.settings.scale * logits, seen),
            "magnitude": self.settings.magnitude_weight * (1 / length + length / LONGEST**2).mean(),
        }


METHOD = MagFace
