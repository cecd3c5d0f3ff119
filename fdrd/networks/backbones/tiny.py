"""The demo's backbone: five convolutions."""

from itertools import pairwise

from torch import nn

from fdrd.networks.backbone import Backbone
from fdrd.networks.fused import FusedConv

WIDTHS = (3, 16, 32, 48, 64, 96)


class Tiny(Backbone):
    smallest_input = 32
    stem_blocks = 2
    detail_blocks = 4

    def __init__(self) -> None:
        super().__init__()
        self._units = [
            (nn.Conv2d(before, after, 3, 2 if number < 4 else 1, 1, bias=False), nn.BatchNorm2d(after))
            for number, (before, after) in enumerate(pairwise(WIDTHS))
        ]
        self.blocks = nn.Sequential(*(nn.Sequential(*unit, nn.ReLU()) for unit in self._units))
        self.projection = nn.Linear(WIDTHS[-1], 64, bias=False)
        self.norm = nn.BatchNorm1d(64)

    def fused(self) -> nn.Sequential:
        return nn.Sequential(*map(FusedConv.fold, self._units))


BACKBONE = Tiny
