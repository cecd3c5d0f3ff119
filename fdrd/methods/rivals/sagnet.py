"""SagNet: identity is learnt under random styles, and style is made to say nothing of it."""

import math
from typing import Any

import torch
from pydantic import NonNegativeFloat
from torch import Tensor, nn

from fdrd.losses.distributions import held, perceptron
from fdrd.model.network import Network
from fdrd.training.batches import Batch
from fdrd.training.rival import Rival, RivalSettings
from fdrd.training.tuning import ForwardPass, Terms

DEPTH = 0.6  # the share of the blocks that come before the styles are mixed


def style_of(maps: Tensor) -> tuple[Tensor, Tensor]:
    """Each channel's mean and deviation."""
    mean = maps.float().mean((2, 3), keepdim=True)
    return mean, ((maps - mean).square().mean((2, 3), keepdim=True) + 1e-5).sqrt()


def mixed_styles(maps: Tensor) -> Tensor:
    """Each sample's style moves a random way towards another's."""
    (mean, deviation), others = style_of(maps), torch.randperm(len(maps), device=maps.device)
    share = torch.rand(len(maps), 1, 1, 1, device=maps.device)
    factor = deviation.lerp(deviation[others], share) / deviation
    return (maps * factor + (mean.lerp(mean[others], share) - mean * factor)).to(maps.dtype)


class Gain(nn.Module):
    """A scale and a shift for each channel, in place of those of the folded batch norm."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.scale, self.shift = (nn.Parameter(torch.full((channels, 1, 1), x)) for x in (1.0, 0.0))

    def forward(self, maps: Tensor) -> Tensor:
        return maps * self.scale.to(maps.dtype) + self.shift.to(maps.dtype)


class Restyled(Network):
    """It has a gain among its early blocks, so it cannot use their cached output."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.cached, self.split = 0, round(DEPTH * len(self.blocks))
        with torch.no_grad():
            channels = self.blocks[: self.split](torch.zeros(1, 3, self.size, self.size)).shape[1]
        shared = min(len(self.trunk), self.split - 1)  # later blocks of the trunk stay frozen in the body
        self.trunk, self.body = self.blocks[:shared], self.blocks[shared:]
        place = self.split - 1 - shared
        self.body[place] = nn.Sequential(self.body[place], Gain(channels))

    @property
    def ungained(self) -> Any:
        return self.blocks[self.split - 1][0]  # type: ignore[index]

    @property
    def gain(self) -> Any:
        return self.blocks[self.split - 1][1]  # type: ignore[index]


class SagNet(Rival):
    class Settings(RivalSettings):
        adversary: NonNegativeFloat

    settings: Settings
    network_type = Restyled
    network: Restyled
    needs_pixels = True

    def build(self) -> None:
        self.style_classifier = perceptron(
            2 * len(self.network.gain.scale), self.width, self.classifier.out_features
        )

    def maps(self, batch: Batch, modality: Tensor) -> tuple[Tensor, Tensor]:
        """In place of the trunk's maps, those that carry the style, before their gain."""
        blocks, split = self.network.blocks, self.network.split
        plain = self.network.ungained(blocks[: split - 1](batch.inputs))
        return plain, blocks[split:](mixed_styles(self.network.gain(plain)))

    def terms(self, seen: ForwardPass) -> Terms:
        style = torch.cat(style_of(self.network.gain(seen.frozen.detach())), 1).flatten(1)
        # This gradient reaches the gain alone, as the authors' reaches batch norm's.
        guesses = held(self.style_classifier, style).float().log_softmax(1)
        return {
            "identity": self.classify(seen.identity, seen.labels, seen.modality),
            "style": self.cross_entropy(self.style_classifier(style.detach()), seen),
            "adversary": self.settings.adversary * (-guesses.mean() - math.log(guesses.shape[1])),
        }


METHOD = SagNet
