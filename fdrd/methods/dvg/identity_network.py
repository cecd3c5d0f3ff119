"""The untuned backbone, which says whom a small picture shows."""

import copy
from collections.abc import Iterable, Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional

from fdrd.core.arrays import blocks_of
from fdrd.core.manifest import Rows
from fdrd.evaluation.vectors import Floats
from fdrd.methods.dvg.autoencoder import as_backbone_input
from fdrd.networks.backbone import Backbone, pool
from fdrd.training.data import TrainingData
from fdrd.training.device import Device


class IdentityNetwork(nn.Module):
    def __init__(self, backbone: Backbone, size: int, dtype: torch.dtype, fused: bool = True) -> None:
        super().__init__()
        self.blocks, self.size, self.dtype = backbone.fused() if fused else backbone.blocks, size, dtype
        self.head = copy.deepcopy(nn.Sequential(backbone.projection, backbone.norm))  # it moves to a GPU
        self.requires_grad_(False).eval()

    def train(self, mode: bool = True) -> IdentityNetwork:
        return super().train(False)

    def forward(self, pictures: Tensor) -> Tensor:
        maps = self.blocks(as_backbone_input(pictures, self.size).to(self.dtype))
        return functional.normalize(self.head(pool(maps)).float())


def shrunk(pixels: Tensor, size: int) -> Tensor:
    """From uint8 (picture, any, any, RGB) to (picture, 3, size, size), between 0 and 1."""
    return functional.interpolate(pixels.permute(0, 3, 1, 2) / 255, size, mode="bilinear", antialias=True)


@torch.no_grad()
def identity_features(
    recogniser: IdentityNetwork, pixels: Iterable[Tensor], size: int, device: Device
) -> Floats:
    """Of blocks of pictures, as they look at the generator's size."""
    with device.autocast():
        return torch.cat([recogniser(shrunk(block.to(device.place), size)) for block in pixels]).cpu().numpy()


def crop_blocks(data: TrainingData, rows: Rows) -> Iterator[Tensor]:
    return (torch.from_numpy(data.crops.rows[block]) for block in blocks_of(rows, 32))
