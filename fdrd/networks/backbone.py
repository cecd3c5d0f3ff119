"""An expert that can be tuned, and so shows its blocks."""

import copy
from pathlib import Path
from typing import ClassVar, Self

from torch import Tensor, nn

from fdrd.core.weight_files import Weights
from fdrd.networks.expert import Expert, Features
from fdrd.networks.instance_norm import with_instance_norm
from fdrd.networks.state import load_state


class Backbone(Expert):
    """Blocks that turn a picture into a feature map, and the head that pretraining put on them.

    When it is tuned, its crop is the one under `align` in the params.
    """

    blocks: nn.Sequential
    projection: nn.Linear
    norm: nn.Module
    smallest_input: int
    detail_blocks: int  # the pooled output of this many blocks is the detail that post.detail weighs
    stem_blocks = 0  # the leading blocks whose batch norm trunk.instance_norm mixes
    instance_norm = 0.0  # that param, for `working_blocks`
    classifier_keys = "classifier."  # the start of the keys to pass over in a weight file
    published: ClassVar[Weights | None] = None

    @classmethod
    def blank(cls) -> Self | None:
        """With random weights, unless only a weight file can tell its layers."""
        return cls()

    @classmethod
    def read(cls, file: Path) -> Self:
        """From its makers' file, or one that holds `tensors`."""
        backbone = cls()
        load_state(backbone.published_names(), file, cls.classifier_keys)
        return backbone.eval()

    def tensors(self) -> dict[str, Tensor]:
        return self.published_names().state_dict()

    def fused(self) -> nn.Sequential:
        """Copies of the blocks that compute what they do in evaluation mode, only faster."""
        return copy.deepcopy(self.blocks).eval()

    def working_blocks(self, fused: bool) -> nn.Sequential:
        """Copies of the blocks, for a network to run."""
        blocks = self.fused() if fused else copy.deepcopy(self.blocks).eval()
        if self.instance_norm:
            for number in range(self.stem_blocks):
                blocks[number] = with_instance_norm(self.blocks[number], self.instance_norm)
        return blocks

    def published_names(self) -> nn.Module:
        """The module whose state has the keys that this backbone's weight files use."""
        return self

    def kept(self, width: int) -> int:
        """The channels that `model.width` keeps."""
        return width or self.projection.in_features

    def head(self, pooled: Tensor) -> Tensor:
        embedding: Tensor = self.norm(self.projection(pooled))
        return embedding

    def forward(self, crops: Tensor) -> Features:
        detail = self.blocks[: self.detail_blocks](normalise(crops))
        return {"identity": pool(self.blocks[self.detail_blocks :](detail)), "detail": pool(detail)}


def normalise(pixels: Tensor) -> Tensor:
    """From uint8 (batch, height, width, RGB) to the input of a backbone, channels last in memory."""
    return pixels.permute(0, 3, 1, 2).float().sub_(127.5).mul_(1 / 128)


def pool(maps: Tensor) -> Tensor:
    return maps.float().mean((-2, -1))
