"""The adapter that the ready models share: small enough to ship, and made of nothing but our own numbers."""

from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import torch
from safetensors.torch import load_file
from torch import Tensor

from fdrd.inference.ready import BEST, FAST, label_of
from fdrd.model.adapter import BACKBONE, AdaptedPart, Adapter, ModalityClassifier, Part, PostParams
from fdrd.model.model import Model
from fdrd.model.network import Network
from fdrd.model.whitening import Whitening
from fdrd.networks.expert import Expert, Features
from fdrd.networks.state import save_tensors

CENTRES = 3  # for each person in a gallery
WIDTH, WIDTHS = 256, {"w600k_mbf/identity": 384}  # directions kept of a part. More gained nothing


@dataclass(frozen=True)
class Recipe:
    experts: tuple[str, ...]
    mirror: bool

    def takes(self, feature: str) -> bool:
        return feature.partition("/")[0] in self.experts


RECIPES = {
    FAST: Recipe(("w600k_mbf",), mirror=False),
    BEST: Recipe(("w600k_mbf", "siglip2"), mirror=True),  # with the backbone it named no more
    BACKBONE: Recipe((BACKBONE,), mirror=True),  # for `fdrd bundle --weights`
}


@dataclass(frozen=True)
class ReadyAdapter:
    parts: list[AdaptedPart]
    classifiers: dict[str, ModalityClassifier]  # by recipe

    @classmethod
    def fit(cls, features: Features, person: Tensor, modality: Tensor, params: PostParams) -> Self:
        """For each recipe whose experts all have a part in `features`."""
        parts = []
        for part in params.parts(features):
            own, width = features[part.name], WIDTHS.get(part.name, WIDTH)
            fitted = AdaptedPart.fit(part, own, person, modality, params)
            parts.append(fitted.narrowed(own, modality, min(width, own.shape[1])))
        present, classifiers = {x.part.name.partition("/")[0] for x in parts}, {}
        for name, recipe in RECIPES.items():
            if present >= set(recipe.experts):
                own_features = {key: x for key, x in features.items() if recipe.takes(key)}
                classifiers[name] = ModalityClassifier.fit(own_features, modality)
        return cls(parts, classifiers)

    def adapter(self, name: str) -> Adapter:
        return Adapter([x for x in self.parts if RECIPES[name].takes(x.part.name)])

    def widths(self, name: str) -> list[int]:
        """Of each expert's share of a feature."""
        widths: Counter[str] = Counter()
        for x in self.parts:
            if RECIPES[name].takes(x.part.name) and x.whitening.matrix is not None:
                widths[x.part.name.partition("/")[0]] += x.whitening.matrix.shape[1]
        return list(widths.values())

    def model(self, name: str, network: Network | None, experts: dict[str, Expert]) -> Model:
        recipe = RECIPES[name]
        own = {key: experts[key] for key in recipe.experts if key != BACKBONE}
        network = network if BACKBONE in recipe.experts else None
        return Model(network, own, self.adapter(name), self.classifiers[name], recipe.mirror).eval()

    def save(self, path: Path, **label: Any) -> None:
        tensors: dict[str, Tensor] = {}
        for x in self.parts:
            assert x.whitening.matrix is not None
            own = {"means": x.whitening.means, "matrix": x.whitening.matrix.half(), "length": x.usual_length}
            tensors |= {f"{x.part.name}/{key}": value for key, value in own.items()}
        for name, classifier in self.classifiers.items():
            tensors |= {f"{name}/weight": classifier.weight, f"{name}/threshold": classifier.threshold}
        told_by = {name: classifier.names for name, classifier in self.classifiers.items()}
        save_tensors(path, tensors, parts=[asdict(x.part) for x in self.parts], told_by=told_by, **label)

    @classmethod
    def load(cls, path: Path) -> Self:
        tensors, label, parts = {key: x.float() for key, x in load_file(path).items()}, label_of(path), []
        for part in (Part(**x) for x in label["parts"]):
            means, matrix, length = (tensors[f"{part.name}/{x}"] for x in ("means", "matrix", "length"))
            parts.append(AdaptedPart(part, Whitening(means, matrix), length))
        classifiers = {
            name: ModalityClassifier(names, tensors[f"{name}/weight"], tensors[f"{name}/threshold"])
            for name, names in label["told_by"].items()
        }
        return cls(parts, classifiers)


@torch.no_grad()
def witness(model: Model) -> Tensor:
    """The features of a fixed pattern. They show whether weights, in whatever file, are the adapter's."""

    def pattern(size: int) -> Tensor:
        place, waves = torch.linspace(0, 1, size), torch.tensor([9.0, 14, 23])
        shades = torch.sin(waves * place[:, None, None] ** 2) * torch.cos(waves.flip(0) * place[:, None])
        return (127.5 + 120 * shades)[None].to(torch.uint8)

    others = (pattern(crop.size) for crop in model.crops.values())
    features: Tensor = model(pattern(model.size), torch.tensor([0]), *others)[0][0]
    return features
