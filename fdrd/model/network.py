"""The expert that a method tunes: a backbone, and a head that gives identity features."""

import copy
from collections.abc import Callable
from typing import Annotated, ClassVar, Literal, Self

import torch
from pydantic import Field
from torch import Tensor, nn

from fdrd.core.errors import UserError
from fdrd.core.params import Params
from fdrd.networks.backbone import Backbone, pool
from fdrd.networks.expert import Features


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


class Bands(nn.Module):
    """The detail: a map's mean over the brow, the middle of the face and the chin, each under a soft window.

    The square root keeps a few strong channels from outweighing the rest.
    """

    windows: Tensor  # (place on the map, band)

    def __init__(self, shape: torch.Size) -> None:
        super().__init__()
        down, across = ((torch.arange(side) + 0.5) / side - 0.5 for side in shape[1:])
        rows = (down[:, None, None] - torch.tensor([-0.31, 0, 0.31])) / 0.16
        distances = rows.square() + (across[:, None] / 0.25).square()
        self.register_buffer("windows", (-distances / 2).flatten(0, 1).softmax(0), persistent=False)

    def forward(self, maps: Tensor) -> Tensor:
        means = (maps.float().flatten(2) @ self.windows).float().flatten(1)
        return means.sign() * means.abs().sqrt()


class Network(nn.Module):
    """The `trunk` never trains, so all rounds share its output. The `body` and `head` do."""

    Settings: ClassVar[type[NetworkParams]] = NetworkParams
    head_type: ClassVar[type[Reduction]] = Reduction
    trains = True

    def __init__(self, backbone: Backbone, size: int, params: NetworkParams, cached: int) -> None:
        """In the pipeline, its input is the stored output of the `cached` first blocks."""
        super().__init__()
        params = params.model_copy(update={"width": backbone.kept(params.width)})
        blocks = backbone.working_blocks(fused=params.fold_norm)
        with torch.no_grad():
            middle = blocks[: backbone.detail_blocks](torch.zeros(1, 3, size, size))
            self.map_shape = blocks[backbone.detail_blocks :](middle).shape[1:]
        self.params, self.size, self.cached = params, size, cached
        self.detail_blocks, self.detail = backbone.detail_blocks, Bands(middle.shape[1:])
        frozen = max(params.frozen, cached)
        if frozen > len(blocks):
            raise UserError(f"the backbone has {len(blocks)} blocks. Lower model.frozen and trunk.cached.")
        self.trunk = blocks[:frozen].requires_grad_(False)
        self.body = blocks[frozen:]
        self.head = self.head_type(self.map_shape, params)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.trunk.eval()
        return self

    @property
    def blocks(self) -> nn.Sequential:
        """From pixels to the last map."""
        return nn.Sequential(*self.trunk, *self.body)

    @property
    def tuned_before_detail(self) -> int:
        return max(self.detail_blocks - len(self.trunk), 0)

    def run_trunk(self, inputs: Tensor, done: int) -> tuple[Tensor, Features]:
        """From the output of `done` blocks to the trunk's, with the detail if one of these gives it."""
        found = {}
        for number, block in enumerate(self.trunk[done:], done + 1):
            inputs = block(inputs)
            if number == self.detail_blocks:
                found["detail"] = self.detail(inputs)
        return inputs, found

    def forward(self, frozen: Tensor, modality_of: Callable[[Features], Tensor]) -> Features:
        """From the trunk's output. The detail needs no modality, and so may be used to tell it."""
        middle = self.middle_map(frozen)
        found = {"detail": self.detail(middle)} if self.tuned_before_detail else {}
        modality = modality_of(found)
        return found | self.identity(self.last_map(frozen, middle, modality), modality)

    def middle_map(self, frozen: Tensor) -> Tensor:
        maps: Tensor = self.body[: self.tuned_before_detail](frozen)
        return maps

    def last_map(self, frozen: Tensor, middle: Tensor, modality: Tensor) -> Tensor:
        maps: Tensor = self.body[self.tuned_before_detail :](middle)
        return maps

    def identity(self, maps: Tensor, modality: Tensor) -> Features:
        return {"identity": pool(self.head.identity(self.head.reduce(maps), modality, self.head.offsets))}


class Untuned(Network):
    """The backbone as it comes. Its identity features are its pooled last map."""

    trains = False

    def __init__(self, backbone: Backbone, size: int, params: NetworkParams | None = None, cached: int = 0):
        plain = NetworkParams(frozen=0, fold_norm=True, closed_form_start=False, width=8)
        super().__init__(backbone, size, plain, cached)
        self.embedding = copy.deepcopy(nn.Sequential(backbone.projection, backbone.norm))
        del self.head
        self.requires_grad_(False).eval()

    def identity(self, maps: Tensor, modality: Tensor) -> Features:
        return {"identity": pool(maps), "embedding": self.embedding(pool(maps))}
