"""DANN: the features must defeat a network that tells the modalities apart."""

import math

from pydantic import NonNegativeFloat

from fdrd.losses.distributions import binary_loss, perceptron, reverse_gradient
from fdrd.training.rival import Rival, RivalSettings
from fdrd.training.tuning import ForwardPass, Terms


class Dann(Rival):
    class Settings(RivalSettings):
        weight: NonNegativeFloat

    settings: Settings

    def build(self) -> None:
        self.adversary = perceptron(self.width, 2 * self.width, 2 * self.width, 1, dropout=0.5)

    def terms(self, seen: ForwardPass) -> Terms:
        ramp = math.tanh(5 * seen.batch.progress)  # 2 / (1 + exp(-10 p)) - 1
        guesses = self.adversary(reverse_gradient(seen.identity, ramp))
        return {
            "identity": self.classify(seen.identity, seen.labels, seen.modality),
            "adversary": self.settings.weight * binary_loss(guesses, seen.modality),
        }


METHOD = Dann
