"""What every backbone offers."""

import copy

from torch import Tensor, nn


class Backbone(nn.Module):
    """Blocks that turn a picture into a feature map, and the head that pretraining put on them."""

    blocks: nn.Sequential
    projection: nn.Linear
    norm: nn.Module
    smallest_input: int
    detail_blocks: int  # the pooled output of this many blocks is the detail that post.detail weighs
    classifier_keys = "classifier."  # the start of the keys to pass over in a weight file

    def fused(self) -> nn.Sequential:
        """Copies of the blocks that compute what they do in evaluation mode, only faster."""
        return copy.deepcopy(self.blocks).eval()

    def published_names(self) -> nn.Module:
        """The module whose state has the keys that this backbone's weight files use."""
        return self

    def kept(self, width: int) -> int:
        """The channels that `model.width` keeps."""
        return width or self.projection.in_features

    def head(self, pooled: Tensor) -> Tensor:
        embedding: Tensor = self.norm(self.projection(pooled))
        return embedding


def normalise(pixels: Tensor) -> Tensor:
    """From uint8 (batch, height, width, RGB) to the input of a backbone, channels last in memory."""
    return pixels.permute(0, 3, 1, 2).float().sub_(127.5).mul_(1 / 128)


def pool(maps: Tensor) -> Tensor:
    return maps.float().mean((-2, -1))
