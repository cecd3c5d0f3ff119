"""Batch norm that goes partly by each picture's own statistics, and so takes that much of its style out.

It needs no training: the rest of the network meets maps that are more like those of its own photos.
"""

import copy

import torch
from torch import Tensor, nn


class MixedNorm(nn.Module):
    def __init__(self, norm: nn.BatchNorm2d, share: float) -> None:
        """With a `share` of 0 it is `norm` in evaluation mode, and with 1, instance norm."""
        super().__init__()
        self.norm, self.share = norm, share

    def forward(self, maps: Tensor) -> Tensor:
        norm, (own_mean, own_variance) = self.norm, moments(maps)
        assert norm.running_mean is not None
        assert norm.running_var is not None
        mean = (1 - self.share) * norm.running_mean + self.share * own_mean
        variance = (1 - self.share) * norm.running_var + self.share * own_variance
        factor = norm.weight * (variance + norm.eps).rsqrt()
        return scaled_and_shifted(maps, factor[..., None, None], (norm.bias - mean * factor)[..., None, None])


def with_instance_norm(block: nn.Module, share: float) -> nn.Module:
    """A copy, with each batch norm mixed."""
    block = copy.deepcopy(block).eval()
    for name, layer in list(block.named_modules()):
        if isinstance(layer, nn.BatchNorm2d):
            block.set_submodule(name, MixedNorm(layer, share))
    return block


def moments(maps: Tensor) -> tuple[Tensor, Tensor]:
    """The mean and the variance over each map, as (sample, channel)."""
    maps = maps.float()
    mean = maps.mean((2, 3))
    return mean, (maps.square().mean((2, 3)) - mean.square()).clamp(min=0)


def scaled_and_shifted(maps: Tensor, factor: Tensor, shift: Tensor) -> Tensor:
    return torch.addcmul(shift.to(maps.dtype), maps, factor.to(maps.dtype))
