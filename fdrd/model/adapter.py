"""What is fitted with no gradient, on training pictures only: from the experts' features to one vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from fdrd.core.params import Params
from fdrd.model.whitening import Whitening, group_means, pair_covariance, within_whitener
from fdrd.networks.expert import Features

BACKBONE = "backbone"  # the tuned expert's name. A feature's is that of its expert, a slash, and its own
PICTURES_A_DIRECTION = 4
BLOCK = 512  # pictures


class ExpertShare(Params):
    weight: float = Field(default=1, ge=0, le=100)
    shrinkage: float = Field(gt=0)
    between: float = Field(default=0, ge=0, le=100)
    quality: float = Field(default=0, ge=0, le=4)
    photo_quality: float | None = Field(default=None, ge=0, le=4)
    detail: float = Field(default=0, ge=0, le=10)
    detail_shrinkage: float = Field(default=0.3, gt=0)


class PostParams(ExpertShare):
    """The fields of a share are the backbone's."""

    section = "post"

    mirror: bool
    centre: bool
    whiten: bool
    width: int = Field(default=0, ge=0)
    within_pairs: float = Field(default=0, ge=0, le=1000)
    between_pairs: float = Field(default=0, ge=0, le=1000)
    experts: dict[str, ExpertShare] = {}  # noqa: RUF012 (pydantic copies it)

    def parts(self, features: Features) -> list[Part]:
        """Those of `features` that have a weight."""
        parts = []
        for expert, share in {BACKBONE: self, **self.experts}.items():
            weight, between, powers = share.weight, share.between, (share.quality, share.photo_quality)
            parts.append(Part(f"{expert}/identity", weight, share.shrinkage, between, *powers))
            parts.append(Part(f"{expert}/detail", weight * share.detail, share.detail_shrinkage, between))
        return [part for part in parts if part.weight and part.name in features]


@dataclass(frozen=True)
class Part:
    name: str
    weight: float
    shrinkage: float
    between: float = 0
    quality: float = 0
    photo_quality: float | None = None  # in place of `quality` for the second modality

    @property
    def powers(self) -> tuple[float, float]:
        """By modality."""
        return self.quality, self.quality if self.photo_quality is None else self.photo_quality


class AdaptedPart(nn.Module):
    """Centred, whitened, and as long as its weight.

    A network trained with a margin gives longer features for faces that it reads well. So that the other
    experts count for more where it does not, the weight follows that length, to the power `quality`.
    """

    usual_length: Tensor  # (modality, 1)
    powers: Tensor  # (modality, 1)

    def __init__(self, part: Part, whitening: Whitening, usual_length: Tensor) -> None:
        super().__init__()
        self.part, self.whitening = part, whitening
        self.register_buffer("usual_length", usual_length)
        self.register_buffer("powers", torch.tensor(part.powers).float()[:, None], persistent=False)

    @classmethod
    def fit(
        cls,
        part: Part,
        features: Tensor,
        person: Tensor,
        modality: Tensor,
        params: PostParams,
        pairs: Tensor | None = None,
    ) -> Self:
        shrinkage = part.shrinkage if params.whiten else None
        unit, generated = functional.normalize(features), None
        if pairs is not None:
            generated = pair_covariance(
                functional.normalize(pairs), params.within_pairs, params.between_pairs
            )
        whitening = Whitening.fit(unit, person, modality, params.centre, shrinkage, generated, part.between)
        return cls(part, whitening, group_means(features.norm(dim=1, keepdim=True), modality))

    def narrowed(self, features: Tensor, modality: Tensor, width: int) -> Self:
        """To the main directions of `features`, once they are adapted."""
        assert self.whitening.matrix is not None
        matrix = self.whitening.matrix @ _main_directions(self(features, modality), width)
        return type(self)(self.part, Whitening(self.whitening.means, matrix), self.usual_length)

    def forward(self, features: Tensor, modality: Tensor) -> Tensor:
        white = functional.normalize(self.whitening(functional.normalize(features), modality))
        if not any(self.part.powers):
            return self.part.weight * white
        length = features.norm(dim=1, keepdim=True) / self.usual_length[modality]
        weighted: Tensor = self.part.weight * length ** self.powers[modality] * white
        return weighted


class Adapter(nn.Module):
    """Each part is adapted on its own. They are then joined and narrowed."""

    directions: Tensor | None  # (joined feature, width)

    def __init__(self, adapted: Sequence[AdaptedPart], directions: Tensor | None = None) -> None:
        super().__init__()
        self.parts, self.adapted = [x.part for x in adapted], nn.ModuleList(adapted)
        self.register_buffer("directions", directions)

    @classmethod
    def fit(
        cls,
        features: Features,
        person: Tensor,
        modality: Tensor,
        params: PostParams,
        pairs: Features | None = None,
    ) -> Self:
        """`pairs` are some of the same features, of generated pairs."""
        parts, pairs = params.parts(features), pairs or {}
        adapted = [
            AdaptedPart.fit(x, features[x.name], person, modality, params, pairs.get(x.name)) for x in parts
        ]
        total = sum(features[part.name].shape[1] for part in parts)
        # A few pictures span only some directions, and new people lie mostly in the others.
        enough = len(person) >= min(total, PICTURES_A_DIRECTION * params.width)
        if len(parts) > 1 and 0 < params.width < total and enough:
            return cls(adapted, _main_directions(cls(adapted).in_blocks(features, modality), params.width))
        return cls(adapted)

    def forward(self, features: Features, modality: Tensor) -> Tensor:
        parts = zip(self.parts, self.adapted, strict=True)
        joined = torch.cat([adapt(features[part.name], modality) for part, adapt in parts], 1)
        return functional.normalize(joined if self.directions is None else joined @ self.directions)

    def in_blocks(self, features: Features, modality: Tensor) -> Tensor:
        """The same for a whole data set, whose intermediate copies would be large and slow to allocate."""
        blocks = (slice(start, start + BLOCK) for start in range(0, len(modality), BLOCK))
        return torch.cat([self({k: x[rows] for k, x in features.items()}, modality[rows]) for rows in blocks])


class Unadapted(nn.Module):
    """In place of an adapter where nothing trains: the backbone's own embedding."""

    def forward(self, features: Features, modality: Tensor) -> Tensor:
        return functional.normalize(features[f"{BACKBONE}/embedding"])


def _main_directions(features: Tensor, count: int) -> Tensor:
    """By subspace iteration. A whole eigendecomposition would take several times as long as all the rest."""
    directions = torch.randn(features.shape[1], count, generator=torch.Generator().manual_seed(0))
    for _ in range(3):
        directions = torch.linalg.qr(features.T @ (features @ directions)).Q
    return directions


class ModalityClassifier(nn.Module):
    """Fisher's discriminant, on the features that are computed without knowing the modality."""

    weight: Tensor
    threshold: Tensor

    def __init__(self, names: list[str], weight: Tensor, threshold: Tensor) -> None:
        super().__init__()
        self.names = names
        self.register_buffer("weight", weight)
        self.register_buffer("threshold", threshold)

    @classmethod
    def fit(cls, features: Features, modality: Tensor) -> Self:
        names = [x for x in features if x == f"{BACKBONE}/detail" or not x.startswith(f"{BACKBONE}/")]
        joined = _side_by_side(features, names)
        means, whitener = group_means(joined, modality), within_whitener(joined, modality, shrinkage=0.1)
        weight = whitener @ (whitener.T @ (means[1] - means[0]))
        return cls(names, weight, weight @ means.mean(0))

    def forward(self, features: Features) -> Tensor:
        return (_side_by_side(features, self.names) @ self.weight > self.threshold).long()


def _side_by_side(features: Features, names: list[str]) -> Tensor:
    return torch.cat([functional.normalize(features[name]) for name in names], 1)
