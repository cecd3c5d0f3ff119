"""The first weights of a network's head: the closed form, or the backbone's own projection."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from fdrd.model.whitening import Whitening

SHRINKAGE = 3.0
RIDGE = 1e-3  # of the regression from standardised features back to the pooled map


@dataclass(frozen=True)
class Start:
    means: Tensor  # (modality, channel)
    reduce: Tensor  # (channel, width)
    expand: Tensor  # (width, channel)
    features: Tensor  # (training picture, width)

    @classmethod
    def closed_form(
        cls, pooled: Tensor, labels: Tensor, modality: Tensor, projection: Tensor, width: int
    ) -> Start:
        """From the untuned backbone's pooled maps of the training pictures, and its own `projection`."""
        whitening = Whitening.fit(pooled, labels, modality, centre=True, shrinkage=SHRINKAGE)
        assert whitening.matrix is not None
        reduce, expand = _reduction(whitening(pooled, modality), whitening.matrix, projection, width)
        features = (pooled - whitening.means[modality]) @ reduce
        padding = width - reduce.shape[1]  # if it is wider than the map
        return cls(whitening.means, reduce, expand, functional.pad(features, (0, padding)))

    @classmethod
    def pretrained(cls, pooled: Tensor, projection: Tensor, width: int) -> Start:
        """The projection, standardised as its batch norm would. It knows nothing of people or modalities."""
        channels, mean = pooled.shape[1], pooled.mean(0)
        further = torch.randn(max(width - len(projection), 0), channels)
        reduce = torch.cat([projection, further]).T
        reduce = reduce / (pooled @ reduce).std(0).clamp(min=1e-6)
        if width < len(projection):
            reduce = reduce @ _narrowing((pooled - mean) @ reduce, width)
        features = (pooled - mean) @ reduce
        scatter = features.T @ features + RIDGE * len(features) * torch.eye(width)
        expand = torch.linalg.solve(scatter, features.T @ (pooled - mean))
        return cls(mean.expand(2, -1), reduce, expand, features)


def _narrowing(features: Tensor, width: int) -> Tensor:
    """To the main directions, which keeps cosines. A random turn evens out the channels' variances."""
    directions = torch.linalg.eigh(features.T @ features)[1][:, -width:]
    turned: Tensor = directions @ torch.linalg.qr(torch.randn(width, width)).Q
    return turned / (features @ turned).square().mean().sqrt().clamp(min=1e-6)


def _reduction(white: Tensor, whitener: Tensor, projection: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """Whitening, then the `width` main directions, scaled to unit variance; and its inverse."""
    covariance = white.T @ white / len(white)
    # A few pictures span few directions. The pretrained projection supplies the rest.
    known = torch.linalg.qr(torch.linalg.solve_triangular(whitener, projection.T, upper=True)).Q
    directions = torch.linalg.eigh(covariance + 0.01 * covariance.diagonal().mean() * known @ known.T)[1]
    directions = directions[:, -width:]
    scale = (white @ directions).square().mean().sqrt()
    inverse = torch.linalg.solve_triangular(whitener, directions.T, upper=True, left=False)
    return whitener @ directions / scale, inverse * scale
