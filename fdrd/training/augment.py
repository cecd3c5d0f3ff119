"""Random changes to a whole batch at once, on the device that trains."""

from functools import cache, partial

import torch
from pydantic import Field
from torch import Tensor
from torch.nn import functional

from fdrd.core.params import Params
from fdrd.networks.backbone import normalise

KNOTS = 5  # a warp is smooth between this many control points a side


class AugmentParams(Params):
    section = "augment"

    warp: float = Field(ge=0, le=0.3)
    colour: float = Field(ge=0, le=0.5)


def augment(pixels: Tensor, params: AugmentParams) -> Tensor:
    """From uint8 crops to a backbone's input: mirrored half the time, warped and recoloured."""
    uniform = partial(_uniform, pixels)
    pictures = warped(normalise(torch.where(uniform(1, 1, 1) < 0, pixels.flip(2), pixels)), params.warp)
    if params.colour:
        turned_grey = uniform(1, 1) < 2 * params.colour - 1
        saturation = (1 + 2 * params.colour * uniform(1, 1)) * ~turned_grey
        mix = saturation * torch.eye(3, device=pixels.device) + (1 - saturation) / 3
        mix = mix * (1 + params.colour * uniform(1, 1))
        shift = params.colour * (0.7 * uniform(1, 1) + 0.25 * uniform(3, 1))
        pictures = torch.baddbmm(shift, mix, pictures.flatten(2)).view_as(pictures)
    return pictures


def warped(pictures: Tensor, amount: float) -> Tensor:
    """Each of (picture, channel, size, size) under a smooth random distortion, of `amount` half-widths."""
    if not amount:
        return pictures
    count, size, place = len(pictures), pictures.shape[2], pictures.device
    knots = torch.randn(count, 2 * KNOTS**2, device=place) * amount
    affine = torch.eye(2, 3, device=place) + _uniform(pictures, 2, 3) * 2 * amount
    weights = torch.cat([affine, knots.view(count, 2, -1)], 2)
    grid = (weights @ _warp_basis(size, place)).view(count, 2, size, size)
    return functional.grid_sample(
        pictures, grid.permute(0, 2, 3, 1), padding_mode="border", align_corners=False
    )


def _uniform(pictures: Tensor, *shape: int) -> Tensor:
    """For each picture, between -1 and 1."""
    return torch.rand(len(pictures), *shape, device=pictures.device) * 2 - 1


@cache
def _warp_basis(size: int, device: torch.device) -> Tensor:
    """(3 + knots, pixel): x, y and 1, then each control point's bump. A warp is a sum of these."""
    steps = (2 * torch.arange(size) + 1) / size - 1
    y, x = torch.meshgrid(steps, steps, indexing="ij")
    points = torch.eye(KNOTS**2).view(1, -1, KNOTS, KNOTS)
    bumps = functional.interpolate(points, size, mode="bicubic", align_corners=True)[0]
    return torch.cat([torch.stack([x, y, torch.ones_like(x)]), bumps]).flatten(1).to(device)
