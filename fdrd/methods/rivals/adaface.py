"""AdaFace: a feature's length stands for its picture's quality, and sets the kind of margin."""

import torch
from pydantic import NonNegativeFloat, PositiveFloat
from torch import Tensor

from fdrd.losses.identity import angular_logits
from fdrd.training.rival import Rival, RivalSettings
from fdrd.training.tuning import ForwardPass, Terms


class AdaFace(Rival):
    class Settings(RivalSettings):
        scale: PositiveFloat
        margin: NonNegativeFloat
        concentration: NonNegativeFloat

    settings: Settings
    uses_cosines = True
    lengths: Tensor  # their running mean and deviation

    def build(self) -> None:
        self.register_buffer("lengths", torch.zeros(2))

    def terms(self, seen: ForwardPass) -> Terms:
        length, margin = seen.identity.detach().norm(dim=1), self.settings.margin
        # They start from the first batch: from the authors' constants, a short run would be CosFace.
        self.lengths.lerp_(torch.stack([length.mean(), length.std()]), 0.01 if seen.batch.progress else 1.0)
        quality = (self.settings.concentration * (length - self.lengths[0]) / (self.lengths[1] + 1e-3)).clamp(
            -1, 1
        )
        logits = angular_logits(
            seen.identity, self.classifier.weight, seen.labels, -margin * quality, margin * (1 + quality)
        )
        return {"identity": self.cross_entropy(self.settings.scale * logits, seen)}


METHOD = AdaFace
