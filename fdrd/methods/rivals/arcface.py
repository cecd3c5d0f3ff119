"""ArcFace: a margin on the right person's angle."""

from pydantic import NonNegativeFloat, PositiveFloat

from fdrd.losses.identity import angular_logits
from fdrd.training.rival import Rival, RivalSettings
from fdrd.training.tuning import ForwardPass, Terms


class ArcFace(Rival):
    class Settings(RivalSettings):
        scale: PositiveFloat
        margin: NonNegativeFloat

    settings: Settings
    uses_cosines = True

    def terms(self, seen: ForwardPass) -> Terms:
        logits = angular_logits(seen.identity, self.classifier.weight, seen.labels, self.settings.margin)
        return {"identity": self.cross_entropy(self.settings.scale * logits, seen)}


METHOD = ArcFace
