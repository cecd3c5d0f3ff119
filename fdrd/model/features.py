"""The experts' features under one set of names, as they are computed and as the stages store them."""

from collections.abc import Iterable
from pathlib import Path

from safetensors.torch import load_file

from fdrd.core import layout
from fdrd.model.adapter import BACKBONE
from fdrd.networks.expert import Features


def merged(expert: str, views: Features, mirror: bool) -> Features:
    """From (picture, plain or mirrored, feature) to (picture, feature)."""
    return {f"{expert}/{name}": x[:, : 1 + mirror].float().mean(1) for name, x in views.items()}


def untuned_features(experts: Iterable[str], mirror: bool, root: Path = Path()) -> Features:
    """Of every picture. A tuned network's features take the place of some of the backbone's."""
    features: Features = {}
    for expert in (BACKBONE, *experts):
        features |= merged(expert, load_file(root / layout.UNTUNED / f"{expert}.safetensors"), mirror)
    return features


def pairs_file(folder: Path, fold_name: str) -> Path:
    return folder / f"{fold_name}.pairs.safetensors"


def pair_features(folder: Path, fold_name: str, mirror: bool) -> Features:
    """The tuned backbone's, if the method generates pairs. A pair's two pictures follow one another."""
    file = pairs_file(folder, fold_name)
    return merged(BACKBONE, load_file(file), mirror) if file.exists() else {}


def as_they_come(experts: Iterable[str]) -> Features:
    """By row name: what each network's makers would match by."""
    plain = untuned_features(experts, mirror=False)
    return {"untuned": plain[f"{BACKBONE}/embedding"]} | {
        f"untuned_{x}": plain[f"{x}/identity"] for x in experts
    }
