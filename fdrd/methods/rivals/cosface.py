"""CosFace: a margin on the right person's cosine."""

from pydantic import NonNegativeFloat, PositiveFloat

from fdrd.training.rival import Rival, RivalSettings
from fdrd.training.tuning import ForwardPass, Terms


class CosFace(Rival):
    class Settings(RivalSettings):
        scale: PositiveFloat
        margin: NonNegativeFloat

    settings: Settings
    uses_cosines = True

    def terms(self, seen: ForwardPass) -> Terms:
        scale, margin = self.settings.scale, self.settings.margin
        return {"identity": self.classify(seen.identity, seen.labels, seen.modality, scale, margin)}


METHOD = CosFace
