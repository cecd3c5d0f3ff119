"""The part of FDRD that recognises: the backbone and the first decomposition."""

import copy
from typing import Self

import torch
from torch import Tensor, nn

from fdrd.core.errors import UserError
from fdrd.methods.fdrd.modules import Decomposition
from fdrd.methods.fdrd.params import ModelParams
from fdrd.networks.backbone import Backbone, pool


class Network(nn.Module):
    def __init__(self, backbone: Backbone, size: int, params: ModelParams, cached: int) -> None:
        """Its input is the output of the `cached` first blocks, which never train."""
        super().__init__()
        if params.frozen > len(backbone.blocks):
            raise UserError(
                f"model.frozen is {params.frozen}, but the backbone has {len(backbone.blocks)} blocks."
            )
        if params.closed_form_start and params.width > backbone.projection.in_features:
            raise UserError(
                f"model.width is {params.width}, but must not exceed the backbone's "
                f"{backbone.projection.in_features} channels."
            )
        blocks = backbone.fused() if params.fold_norm else copy.deepcopy(backbone.blocks).eval()
        with torch.no_grad():
            self.map_shape = blocks(torch.zeros(1, 3, size, size)).shape[1:]
        self.cached = cached
        frozen = max(params.frozen, cached)
        self.trunk = blocks[:frozen].requires_grad_(False)
        self.body = blocks[frozen:]
        self.decomposition = Decomposition(self.map_shape, params)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.trunk.eval()
        return self

    def frozen(self, inputs: Tensor) -> Tensor:
        maps: Tensor = self.trunk[self.cached :](inputs)
        return maps

    def identity(self, maps: Tensor, modality: Tensor) -> Tensor:
        parts = self.decomposition
        return pool(parts.split(parts.reduce(maps), modality, parts.offsets)[0])
