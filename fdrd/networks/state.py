"""Tensors in files."""

import json
import pickle
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn

from fdrd.core.errors import UserError
from fdrd.core.files import write_bytes
from fdrd.networks.torch_files import read_torch_file

_DAMAGED = (
    SafetensorError,
    pickle.UnpicklingError,
    RuntimeError,
    EOFError,
    AttributeError,
    LookupError,
    OSError,
)


def save_tensors(path: Path, tensors: dict[str, Tensor], **label: Any) -> None:
    """The label is stored under one key, since safetensors writes several in a random order."""
    stored = {key: value.cpu().contiguous() for key, value in tensors.items()}
    write_bytes(path, save(stored, {"label": json.dumps(label)}))


def read_label(path: Path) -> dict[str, Any]:
    with safe_open(path, "pt") as file:
        return dict(json.loads(file.metadata()["label"]))


def read_tensors(path: Path) -> dict[str, Tensor]:
    """A safetensors or torch file from anywhere. No code in it runs."""
    try:
        found = load_file(path) if path.suffix == ".safetensors" else read_torch_file(path)
        return dict(found.get("state_dict", found))
    except _DAMAGED:
        raise UserError(
            f"{path} is not a whole .safetensors file or torch state dict. Download or export it again."
        ) from None


def load_state(module: nn.Module, path: Path, passed_over: str) -> None:
    """Every tensor must fit, but for those whose keys start with `passed_over`."""
    expected = module.state_dict()
    found = {key.removeprefix("module."): value for key, value in read_tensors(path).items()}
    found = {key: value for key, value in found.items() if not key.startswith(passed_over)}
    misfits = [
        key
        for key in sorted(expected.keys() | found.keys())
        if getattr(found.get(key), "shape", None) != getattr(expected.get(key), "shape", None)
        and not key.endswith("num_batches_tracked")
    ]
    if misfits:
        raise UserError(
            f"{path} does not fit the backbone: {len(misfits)} tensors are missing, extra or "
            f"of another shape, such as {misfits[0]}. Name other weights, or change pretrain.backbone."
        )
    module.load_state_dict(expected | found)
