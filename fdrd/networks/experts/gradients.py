"""The demo's second expert: how strongly edges run each way in each part of the face. It has no weights."""

import torch
from torch import Tensor
from torch.nn import functional

from fdrd.alignment.crops import Crop
from fdrd.networks.backbone import normalise
from fdrd.networks.expert import Expert, Features

DIRECTIONS, CELL = 4, 8


class Gradients(Expert):
    origin = "histograms of oriented gradients"
    crop = Crop(size=48, margin=0)
    kernels: Tensor

    def __init__(self) -> None:
        super().__init__()
        sobel = torch.outer(torch.tensor([1.0, 2, 1]), torch.tensor([-1.0, 0, 1]))
        angles = torch.arange(DIRECTIONS).view(-1, 1, 1, 1) * torch.pi / DIRECTIONS
        self.register_buffer("kernels", angles.cos() * sobel + angles.sin() * sobel.T)

    def forward(self, crops: Tensor) -> Features:
        edges = functional.conv2d(normalise(crops).mean(1, keepdim=True), self.kernels, padding=1).abs()
        return {"identity": functional.avg_pool2d(edges.float(), CELL).sqrt().flatten(1)}


EXPERT = Gradients
