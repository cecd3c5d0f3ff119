"""Backbones by name, and their weight files."""

import pickle
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor

from fdrd.core import plugins
from fdrd.core.errors import UserError
from fdrd.core.files import write_bytes
from fdrd.networks.backbone import Backbone


def new_backbone(name: str) -> Backbone:
    backbone: Backbone = plugins.load("fdrd.networks.backbones", name, "pretrain.backbone").BACKBONE()
    return backbone


def save_tensors(path: Path, tensors: dict[str, Tensor], label: dict[str, str] | None = None) -> None:
    write_bytes(path, save({key: value.cpu().contiguous() for key, value in tensors.items()}, label))


def save_backbone(path: Path, backbone: Backbone, name: str) -> None:
    save_tensors(path, backbone.published_names().state_dict(), {"backbone": name})


def load_backbone(path: Path) -> Backbone:
    """Open what `save_backbone` wrote."""
    with safe_open(path, "pt") as file:
        return import_backbone(path, file.metadata()["backbone"])


def import_backbone(path: Path, name: str) -> Backbone:
    """Open a safetensors or torch file from anywhere. Every tensor must fit; no code in it runs."""
    try:
        tensors = (
            load_file(path) if path.suffix == ".safetensors" else torch.load(path, "cpu", weights_only=True)
        )
        tensors = dict(tensors.get("state_dict", tensors))
    except (
        SafetensorError,
        pickle.UnpicklingError,
        RuntimeError,
        EOFError,
        AttributeError,
        LookupError,
        OSError,
    ):
        raise UserError(
            f"{path} is not a whole .safetensors file or torch state dict. Download or export it again."
        ) from None
    backbone = new_backbone(name)
    expected = backbone.published_names().state_dict()
    found = {key.removeprefix("module."): value for key, value in tensors.items()}
    found = {key: value for key, value in found.items() if not key.startswith(backbone.classifier_keys)}
    misfits = [
        key
        for key in sorted(expected.keys() | found.keys())
        if getattr(found.get(key), "shape", None) != getattr(expected.get(key), "shape", None)
        and not key.endswith("num_batches_tracked")
    ]
    if misfits:
        raise UserError(
            f"{path} does not fit the {name} backbone: {len(misfits)} tensors are missing, extra or "
            f"of another shape, such as {misfits[0]}. Name other weights, or change pretrain.backbone."
        )
    backbone.published_names().load_state_dict(expected | found)
    return backbone.eval()
