"""What the LightCNNs share. Layers have the names that they have in their authors' checkpoints."""

from collections import OrderedDict

import torch
from torch import Tensor, nn
from torch.nn import functional

from fdrd.networks.backbone import Backbone

SIDE, WIDTH = 128, 256
FLAT = 128 * 8 * 8


class MaxFeatureMap(nn.Module):
    """The larger of the two halves of a layer's output channels."""

    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self.filter = layer

    def forward(self, x: Tensor) -> Tensor:
        return torch.maximum(*self.filter(x).chunk(2, 1))


def convolution(before: int, after: int, kernel: int) -> nn.Module:
    return MaxFeatureMap(nn.Conv2d(before, 2 * after, kernel, padding=kernel // 2))


def group(before: int, after: int) -> nn.Module:
    layers = OrderedDict(conv_a=convolution(before, before, 1), conv=convolution(before, after, 3))
    return nn.Sequential(layers)


class _Grey(nn.Module):
    """From our input to theirs: luma from 0 to 1, at 128 px."""

    def forward(self, x: Tensor) -> Tensor:
        red, green, blue = ((x.float() * 128 + 127.5) / 255).split(1, 1)
        grey = 0.299 * red + 0.587 * green + 0.114 * blue
        return functional.interpolate(grey, (SIDE, SIDE), mode="bilinear")


class LightCnn(Backbone):
    """The feature layer reads every place of the map, so it is the last block, with a map of 1 x 1."""

    terms = "The terms of the LightCNN weights, or of the pictures that trained them, apply."
    smallest_input = 32
    classifier_keys = "fc2."

    def __init__(self, layers: list[nn.Module], feature: nn.Module, published: dict[str, nn.Module]) -> None:
        super().__init__()
        last = nn.Sequential(nn.Flatten(), feature, nn.Unflatten(1, (WIDTH, 1, 1)))
        self.blocks = nn.Sequential(_Grey(), *layers, last)
        self.detail_blocks = len(self.blocks) - 1
        self.projection, self.norm = nn.Linear(WIDTH, WIDTH, bias=False), nn.Identity()
        nn.init.eye_(self.projection.requires_grad_(False).weight)
        self._published = published

    def published_names(self) -> nn.Module:
        return nn.ModuleDict(self._published)
