"""The network that every method tunes: a backbone, and a head that gives identity features."""

import copy
from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

import torch
from pydantic import Field
from torch import Tensor, nn

from fdrd.core.params import Params
from fdrd.networks.backbone import Backbone, pool


class NetworkParams(Params):
    section = "model"

    frozen: int = Field(ge=0)
    fold_norm: bool
    closed_form_start: bool
    width: Literal[0] | Annotated[int, Field(ge=8, le=4096)]  # 0 is all the backbone's channels


class Reduction(nn.Module):
    """The plain head: fewer channels, less each modality's mean if it starts from the closed form."""

    offsets: Tensor  # (modality, channel): the mean reduced feature of each modality

    def __init__(self, shape: torch.Size, params: NetworkParams) -> None:
        super().__init__()
        self.shortcut = params.closed_form_start
        self.reduce = nn.Conv2d(shape[0], params.width, 1)  # D
        self.register_buffer("offsets", torch.zeros(2, params.width))

    def identity(self, reduced: Tensor, modality: Tensor, offsets: Tensor) -> Tensor:
        maps: Tensor = reduced.float()
        return maps - offsets[modality][..., None, None] if self.shortcut else maps

    def batch_offsets(self, reduced: Tensor) -> Tensor:
        """Of a batch with the first modality, then as much of the second. `offsets` moves towards them."""
        offsets: Tensor = pool(reduced).unflatten(0, (2, -1)).mean(1)
        self.offsets.lerp_(offsets.detach(), 0.1)
        return offsets


Head = Callable[[torch.Size, Any], Reduction]


class Network(nn.Module):
    def __init__(
        self, backbone: Backbone, size: int, params: NetworkParams, cached: int, head: Head = Reduction
    ) -> None:
        """Its input is the output of the `cached` first blocks, which never train."""
        super().__init__()
        params = params.model_copy(update={"width": backbone.kept(params.width)})
        blocks = backbone.fused() if params.fold_norm else copy.deepcopy(backbone.blocks).eval()
        with torch.no_grad():
            self.map_shape = blocks(torch.zeros(1, 3, size, size)).shape[1:]
        self.params, self.size, self.cached = params, size, cached
        self.detail_blocks = backbone.detail_blocks
        frozen = max(params.frozen, cached)
        self.trunk = blocks[:frozen].requires_grad_(False)
        self.body = blocks[frozen:]
        self.decomposition = head(self.map_shape, params)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.trunk.eval()
        return self

    @property
    def blocks(self) -> nn.Sequential:
        """From pixels to the last map."""
        return nn.Sequential(*self.trunk, *self.body)

    def frozen(self, inputs: Tensor) -> Tensor:
        maps: Tensor = self.trunk[self.cached :](inputs)
        return maps

    def tuned(self, frozen: Tensor, modality: Tensor) -> tuple[Tensor, Tensor]:
        """The last map, and the one that gives the detail. That is `frozen` if it lies in the trunk."""
        return self.through(self.body, frozen)

    def through(self, body: nn.Sequential, frozen: Tensor) -> tuple[Tensor, Tensor]:
        early = max(self.detail_blocks - len(self.trunk), 0)
        detail = body[:early](frozen)
        return body[early:](detail), detail

    def identity(self, maps: Tensor, modality: Tensor) -> Tensor:
        head = self.decomposition
        return pool(head.identity(head.reduce(maps), modality, head.offsets))
