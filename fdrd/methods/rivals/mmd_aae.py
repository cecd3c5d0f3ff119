"""MMD-AAE: an autoencoder whose codes match across modalities, and match a Laplace prior."""

import torch
from pydantic import NonNegativeFloat
from torch import Tensor, nn
from torch.nn import functional

from fdrd.losses.distributions import binary_loss, held, perceptron
from fdrd.networks.backbone import pool
from fdrd.training.rival import Rival, RivalSettings
from fdrd.training.tuning import ForwardPass, Terms

BANDWIDTHS = (0.2, 1, 2)  # times the mean squared distance, as fixed ones can make the kernel vanish


def discrepancy(codes: Tensor) -> Tensor:
    """The squared maximum mean discrepancy between a batch's halves."""
    with torch.autocast(codes.device.type, enabled=False):
        squares = codes.square().sum(1)
        distances = squares[:, None] + squares - 2 * codes @ codes.T
        kernel = torch.stack([(-distances / (b * distances.detach().mean())).exp() for b in BANDWIDTHS]).sum(
            0
        )
        means = kernel.view(2, len(codes) // 2, 2, -1).mean((1, 3))
        return means[0, 0] + means[1, 1] - 2 * means[0, 1]


class MmdAae(Rival):
    class Settings(RivalSettings):
        reconstruction: NonNegativeFloat
        mmd: NonNegativeFloat
        adversary: NonNegativeFloat

    settings: Settings

    def build(self) -> None:
        self.decoder = nn.Linear(self.width, self.channels)
        nn.init.zeros_(self.decoder.weight)
        self.discriminator = perceptron(self.width, self.width, 1)

    def terms(self, seen: ForwardPass) -> Terms:
        code, settings = seen.identity, self.settings
        prior = torch.empty_like(code).exponential_() * torch.randn_like(code).sign() / 2**0.5
        told = binary_loss(self.discriminator(prior), 1) + binary_loss(self.discriminator(code.detach()), 0)
        return {
            "identity": self.classify(code, seen.labels, seen.modality),
            "reconstruction": settings.reconstruction
            * functional.mse_loss(self.decoder(code), pool(seen.maps).detach()),
            "mmd": settings.mmd * discrepancy(code),
            "adversary": settings.adversary * binary_loss(held(self.discriminator, code), 1),
            "discriminator": told,
        }


METHOD = MmdAae
