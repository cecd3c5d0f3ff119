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
        between: float = 0,
    ) -> Self:
        """The matrix is upper triangular. With no `shrinkage`, there is none."""
        means = group_means(features, modality) if centre else features.new_zeros(2, 1)
        if not shrinkage:
            return cls(means, None)
        return cls(means, within_whitener(features - means[modality], person, shrinkage, generated, between))

    def forward(self, features: Tensor, modality: Tensor) -> Tensor:
        centred = features - self.means[modality]
        return centred if self.matrix is None else centred @ self.matrix


def group_means(features: Tensor, group: Tensor) -> Tensor:
    """Row g is the mean of group g, or zero if the group is empty."""
    counts = group.bincount()
    sums = features.new_zeros(len(counts), features.shape[1]).index_add(0, group, features)
    return sums / counts.clamp(min=1)[:, None]


def pair_covariance(features: Tensor, within: float, between: float) -> Tensor:
    """A weighted sum of the covariances within and between pairs of rows that follow one another."""
    first, second = features[0::2], features[1::2]
    return within * (first - second).T.cov() / 2 + between * (first + second).T.cov() / 4


def within_whitener(
    features: Tensor, person: Tensor, shrinkage: float, generated: Tensor | None = None, between: float = 0
) -> Tensor:
    """A matrix that damps the directions in which one person's pictures differ.

    It whitens the within-person covariance plus `shrinkage` times its mean eigenvalue. Any square
    root gives the same cosines, and the Cholesky factor is the quickest to find. `generated` is a
    covariance of generated people, which is added to that of the real ones. So is `between` times the
    covariance of people's means, which damps the broad traits that look-alikes share.
    """
    means, freedom = group_means(features, person)[person], len(person) - len(person.unique())
    spread = features - means
    covariance = spread.T @ spread
    if generated is not None:
        covariance += generated * max(freedom, 1)
    if between and freedom:
        covariance += between * freedom * means.T.cov(correction=0)
    size, total = len(covariance), covariance.trace()
    identity = torch.eye(size)
    if total <= 1e-9 * features.square().sum():  # one picture a person
        return identity
    factor = torch.linalg.cholesky(covariance * (size / total) + shrinkage * identity, upper=True)
    inverse: Tensor = torch.linalg.solve_triangular(factor, identity, upper=True)
    return inverse
