"""Closed-form post-processing, fitted on training pictures only."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy import linalg, sparse

from fdrd.core.manifest import Rows
from fdrd.core.params import Params
from fdrd.evaluation.vectors import Floats, unit


class PostParams(Params):
    section = "post"

    mirror: bool
    centre: bool
    whiten: bool
    shrinkage: float = Field(gt=0)
    detail: float = Field(default=0, ge=0, le=10)
    detail_shrinkage: float = Field(default=0.3, gt=0)
    width: int = Field(default=0, ge=0)


@dataclass(frozen=True)
class Whitening:
    means: Floats  # (modality, feature)
    matrix: Floats | None

    @classmethod
    def fit(
        cls, features: Floats, person: Rows, modality: Rows, params: PostParams, shrinkage: float
    ) -> "Whitening":
        features = unit(features)
        means = group_means(features, modality) if params.centre else np.zeros_like(features[:2])
        if not params.whiten:
            return cls(means, None)
        return cls(means, within_whitener(features - means[modality], person, shrinkage))

    def __call__(self, features: Floats, modality: Rows) -> Floats:
        centred = unit(features) - self.means[modality]
        return unit(centred if self.matrix is None else centred @ self.matrix)


@dataclass(frozen=True)
class PostProcessing:
    """Identity features and detail are each whitened on their own, then joined and narrowed."""

    parts: list[tuple[float, Whitening]]  # each with its weight
    directions: Floats | None = None  # (joined feature, width)

    @classmethod
    def fit(cls, parts: list[Floats], person: Rows, modality: Rows, params: PostParams) -> "PostProcessing":
        """`parts` are the identity features and, if there is any, the detail."""
        settings = [(1.0, params.shrinkage), (params.detail, params.detail_shrinkage)]
        whole = cls(
            [
                (weight, Whitening.fit(part, person, modality, params, shrinkage))
                for part, (weight, shrinkage) in zip(parts, settings, strict=False)
                if weight
            ]
        )
        width = sum(part.shape[1] for part in parts)
        # Fewer pictures than features span only some directions, and new people lie mostly in the others.
        if len(whole.parts) == 1 or not 0 < params.width < width <= len(person):
            return whole
        joined = whole(parts, modality)
        moments = joined.T @ joined
        first = np.arange(parts[0].shape[1])  # among weak directions, the identity features' come first
        moments[first, first] += 0.01 * moments.diagonal().mean()
        return cls(whole.parts, np.linalg.eigh(moments)[1][:, -params.width :])

    def __call__(self, parts: list[Floats], modality: Rows) -> Floats:
        weighed = [weight * step(x, modality) for (weight, step), x in zip(self.parts, parts, strict=False)]
        joined = np.concatenate(weighed, axis=1)
        return unit(joined if self.directions is None else joined @ self.directions)


def merge_views(views: NDArray[Any], mirror: bool) -> Floats:
    """From (picture, plain or mirrored, feature) to (picture, feature)."""
    return np.asarray(views[:, : 1 + mirror].mean(axis=1, dtype=np.float32))


def group_means(features: Floats, group: Rows) -> Floats:
    """Row g is the mean of group g, or zero if the group is empty."""
    weights = (1 / np.bincount(group)[group]).astype(np.float32)
    return np.asarray(sparse.csr_array((weights, (group, np.arange(len(group))))) @ features)


def within_whitener(features: Floats, person: Rows, shrinkage: float) -> Floats:
    """A matrix that damps the directions in which one person's pictures differ.

    It whitens the within-person covariance plus `shrinkage` times its mean eigenvalue. Any square
    root gives the same cosines, and the Cholesky factor is the quickest to find.
    """
    spread = features - group_means(features, person)[person]
    covariance = spread.T @ spread
    size, total = len(covariance), np.trace(covariance)
    if total <= 1e-9 * np.square(features).sum():  # one picture a person
        return np.eye(size, dtype=np.float32)
    shrunk = covariance * (size / total) + shrinkage * np.eye(size, dtype=np.float32)
    inverse, _ = linalg.lapack.strtri(linalg.cholesky(shrunk.astype(np.float32)))
    return np.asarray(inverse)
