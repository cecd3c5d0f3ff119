"""Our decomposition: an early map's style is its modality feature, and what is left is its identity.

A style is each channel's mean and log deviation over the map. The rest of the backbone has never met a
picture's identity under another modality's style, and learns to find the same person in it.
"""

from typing import Any

import torch
from torch import Tensor, nn

from fdrd.methods.fdrd.modules import ModalityCvae
from fdrd.methods.fdrd.objective import Decomposing
from fdrd.model.whitening import group_means
from fdrd.networks.backbone import pool
from fdrd.networks.instance_norm import moments, scaled_and_shifted
from fdrd.training.batches import Batch
from fdrd.training.tuning import ForwardPass, Terms


def style_of(maps: Tensor) -> Tensor:
    """(sample, mean of each channel and then log deviation of each, 1, 1)."""
    mean, variance = moments(maps)
    return torch.cat([mean, (variance + 1e-4).log() / 2], 1)[..., None, None]


class ByStyle(Decomposing):
    warm_started = (*Decomposing.warm_started, "cvae")
    # Of the training pictures' styles. A modality feature is a style in standard units.
    usual: Tensor
    spread: Tensor

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.split = max(self.model.split, self.network.cached)
        blocks = self.network.blocks[self.network.cached : self.split]
        styles, modality = self.sampled(lambda inputs: style_of(blocks(inputs)))
        self.register_buffer("usual", styles.mean(0))
        self.register_buffer("spread", styles.std(0) + 0.1 * styles.std(0).mean())
        self.modality_classifier = nn.Linear(styles.shape[1], 1)
        self.cvae = ModalityCvae(styles.shape[1], self.model.latent)
        features = ((styles - self.usual) / self.spread).flatten(1)
        self.cvae.start_from(features, modality, group_means(features, modality))

    def maps(self, batch: Batch, modality: Tensor) -> tuple[Tensor, Tensor]:
        """In place of the trunk's maps, those that are decomposed."""
        basic = self.network.blocks[self.network.cached : self.split](batch.inputs)
        return basic, self.last_maps(basic)

    def basic(self, seen: ForwardPass) -> Tensor:
        return seen.frozen

    def decompose(self, seen: ForwardPass) -> tuple[Tensor, Tensor]:
        """Styles get no gradient, or the backbone would learn to have but one."""
        style = style_of(seen.frozen.detach())
        mean, log_deviation = style.chunk(2, 1)
        factor = (-log_deviation).exp()
        return scaled_and_shifted(seen.frozen, factor, -mean * factor), (style - self.usual) / self.spread

    def restore(self, identity: Tensor, modality_features: Tensor) -> Tensor:
        mean, log_deviation = (self.usual + self.spread * modality_features.detach()).chunk(2, 1)
        return scaled_and_shifted(identity, log_deviation.exp(), mean)

    def last_maps(self, basic: Tensor) -> Tensor:
        maps: Tensor = self.network.blocks[self.split :](basic)
        return maps

    def consistency(self, restored: Tensor, swapped: Tensor, seen: ForwardPass) -> Terms:
        """Of the swapped maps alone, as the others are nearly the real ones. Eq. 3 holds by construction."""
        again = pool(self.network.head.reduce(self.last_maps(swapped))).unflatten(0, (2, -1))
        if self.model.closed_form_start:  # as for real pictures; swapped ones have means of their own
            again = again - again.mean(1, keepdim=True)
        return self.identity_consistency(again.flatten(0, 1), seen)
