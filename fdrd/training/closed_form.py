"""What can be learnt with no gradient step. Training begins where that ends."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from fdrd.core.manifest import Rows
from fdrd.evaluation.vectors import Floats
from fdrd.evaluation.whitening import group_means, within_whitener

SHRINKAGE = 3.0


@dataclass(frozen=True)
class ClosedForm:
    means: Tensor  # (modality, channel)
    reduce: Tensor  # (channel, width)
    expand: Tensor  # (width, channel)
    features: Tensor  # (training picture, width)

    @classmethod
    @torch.no_grad()
    def fit(
        cls, pooled: Floats, labels: Rows, modality: Rows, projection: Tensor, width: int
    ) -> "ClosedForm":
        """From the untuned backbone's pooled maps of the training pictures, and its own `projection`."""
        means = group_means(pooled, modality)
        centred = torch.from_numpy(pooled - means[modality])
        whitener = torch.from_numpy(within_whitener(centred.numpy(), labels, shrinkage=SHRINKAGE))
        reduce, expand = _reduction(centred, whitener, projection, width)
        features = functional.pad(centred @ reduce, (0, width - reduce.shape[1]))  # if wider than the map
        return cls(torch.from_numpy(means), reduce, expand, features)


def _reduction(centred: Tensor, whitener: Tensor, projection: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """Whitening, then the `width` main directions, scaled to unit variance; and its inverse."""
    white = centred @ whitener
    covariance = white.T @ white / len(white)
    # A few pictures span few directions. The pretrained projection supplies the rest.
    known = torch.linalg.qr(torch.linalg.solve_triangular(whitener, projection.T, upper=True)).Q
    directions = torch.linalg.eigh(covariance + 0.01 * covariance.diagonal().mean() * known @ known.T)[1]
    directions = directions[:, -width:]
    scale = (white @ directions).square().mean().sqrt()
    inverse = torch.linalg.solve_triangular(whitener, directions.T, upper=True, left=False)
    return whitener @ directions / scale, inverse * scale
