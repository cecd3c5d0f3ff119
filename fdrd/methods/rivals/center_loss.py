"""Center Loss: softmax, with each feature drawn to its person's centre."""

from pydantic import NonNegativeFloat

from fdrd.training.rival import Rival, RivalSettings
from fdrd.training.tuning import ForwardPass, Terms


class CenterLoss(Rival):
    class Settings(RivalSettings):
        weight: NonNegativeFloat

    settings: Settings

    def terms(self, seen: ForwardPass) -> Terms:
        return {
            "identity": self.classify(seen.identity, seen.labels, seen.modality),
            "centre": self.settings.weight * self.centre_loss(seen.identity, seen.labels),
        }


METHOD = CenterLoss
