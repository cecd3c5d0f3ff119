"""Centring by modality, and whitening by the within-person covariance."""

from typing import Self

import torch
from torch import Tensor, nn


class Whitening(nn.Module):
    means: Tensor  # (modality, feature)
    matrix: Tensor | None  # (feature, direction)

    def __init__(self, means: Tensor, matrix: Tensor | None) -> None:
        super().__init__()
        self.register_buffer("means", means)
        self.register_buffer("matrix", matrix)

    @classmethod
    def fit(
        cls,
        features: Tensor,
        person: Tensor,
        modality: Tensor,
        centre: bool,
        shrinkage: float | None,
        generated: Tensor | None = None,
    ) -> Self:
        """The matrix is upper triangular. With no `shrinkage`, there is none."""
        means = group_means(features, modality) if centre else features.new_zeros(2, 1)
        centred = features - means[modality]
        return cls(means, within_whitener(centred, person, shrinkage, generated) if shrinkage else None)

    def forward(self, features: Tensor, modality: Tensor) -> Tensor:
        centred = features - self.means[modality]
        return centred if self.matrix is None else centred @ self.matrix


def group_means(features: Tensor, group: Tensor) -> Tensor:
    """Row g is the mean of group g, or zero if the group is empty."""
    counts = group.bincount()
    sums = features.new_zeros(len(counts), features.shape[1]).index_add(0, group, features)
    return sums / counts.clamp(min=1)[:, None]


def within_pairs(features: Tensor) -> Tensor:
    """The covariance within pairs of rows that follow one another, less what all pairs share."""
    return (features[0::2] - features[1::2]).T.cov() / 2


def within_whitener(
    features: Tensor, person: Tensor, shrinkage: float, generated: Tensor | None = None
) -> Tensor:
    """A matrix that damps the directions in which one person's pictures differ.

    It whitens the within-person covariance plus `shrinkage` times its mean eigenvalue. Any square
    root gives the same cosines, and the Cholesky factor is the quickest to find. `generated` is the
    covariance within generated pairs, which is added to that of the real people.
    """
    spread = features - group_means(features, person)[person]
    covariance = spread.T @ spread
    if generated is not None:
        covariance += generated * max(len(person) - len(person.unique()), 1)
    size, total = len(covariance), covariance.trace()
    identity = torch.eye(size)
    if total <= 1e-9 * features.square().sum():  # one picture a person
        return identity
    factor = torch.linalg.cholesky(covariance * (size / total) + shrinkage * identity, upper=True)
    inverse: Tensor = torch.linalg.solve_triangular(factor, identity, upper=True)
    return inverse
