"""A generator of new people, after DVG-Face: the few real pairs teach it only the modality.

It draws a photo in the other modality. It sees too little of the face at once to learn whose it is.
"""

from collections.abc import Iterator

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from fdrd.core.arrays import RowFile, blocks_of
from fdrd.core.params import Params
from fdrd.training.augment import warped
from fdrd.training.batches import Batch
from fdrd.training.device import Device
from fdrd.training.loop import Objective

DILATIONS = (1, 2, 4, 1)


class TranslatorParams(Params):
    section = "dvg_translator"

    width: int = Field(ge=4, le=256)
    steps: int = Field(ge=1)
    lr: float = Field(gt=0)
    batch: int = Field(ge=1, le=1024)
    warp: float = Field(ge=0, le=0.3)


class Translator(Objective):
    """Pictures are (picture, 3, size, size), between 0 and 1. A batch's inputs are pairs."""

    def __init__(self, params: TranslatorParams) -> None:
        super().__init__()
        self.params, self.layers = params, nn.Sequential()
        for number, dilation in enumerate(DILATIONS):
            conv = nn.Conv2d(params.width if number else 1, params.width, 3, 1, dilation, dilation)
            self.layers.extend([conv, nn.ReLU(inplace=True)])
        self.layers.append(nn.Conv2d(params.width, 3, 3, padding=1))

    def forward(self, photos: Tensor) -> Tensor:
        drawn: Tensor = self.layers(_without_lighting(photos)).float() + 0.5
        return drawn

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        other, photos = batch.inputs.chunk(2, 1)
        return {"reconstruction": functional.l1_loss(self(photos), other)}

    @torch.no_grad()
    def pairs(self, photos: RowFile, count: int, device: Device) -> Iterator[Tensor]:
        """Blocks of pairs, going round the photos. An artist misplaces lines, so each drawing is warped."""
        for rows in blocks_of(np.arange(count) % len(photos), 128 if device.is_cuda else 16):
            originals = device.put(torch.from_numpy(photos[rows])).permute(0, 3, 1, 2) / 255
            with device.autocast():
                drawn = self(originals).clamp(0, 1)
            yield torch.cat([warped(drawn, self.params.warp), originals], 1)


def _without_lighting(photos: Tensor) -> Tensor:
    """Each pixel's brightness against that of its surroundings. New photos are lit unlike the pairs."""
    grey, side = photos.mean(1, keepdim=True) + 0.05, photos.shape[2]
    around = functional.interpolate(functional.adaptive_avg_pool2d(grey, 10), side, mode="bilinear")
    return 2 * (grey / around).log()
