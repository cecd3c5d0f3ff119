"""A tuned network in a file that says what kind it is, so that no reader need know the method."""

import pkgutil
from pathlib import Path
from typing import Any

from safetensors.torch import load_file
from torch import nn

from fdrd.model.network import Network
from fdrd.networks.backbone import Backbone
from fdrd.networks.state import read_label, save_tensors

_PRETRAINED = ("network.trunk.", "trunk.", "recogniser.")  # these never train, and are not saved again


def weights_file(folder: Path, fold_name: str) -> Path:
    return folder / f"{fold_name}.safetensors"


def save_trained(file: Path, module: nn.Module, **label: Any) -> None:
    """If the module has a `network`, `load_network` can open the file."""
    state = {key: x for key, x in module.state_dict().items() if not key.startswith(_PRETRAINED)}
    if isinstance(network := getattr(module, "network", None), Network):
        kind = f"{type(network).__module__}:{type(network).__name__}"
        label["network"] = {"kind": kind, "params": network.params.model_dump()}
        state = state if network.trains else {}
    save_tensors(file, state, **label)


def restore(module: nn.Module, file: Path, prefix: str = "") -> None:
    """Load the tensors whose keys start with `prefix`."""
    saved = {key.removeprefix(prefix): x for key, x in load_file(file).items() if key.startswith(prefix)}
    pretrained = {key: x for key, x in module.state_dict().items() if key.startswith(_PRETRAINED)}
    module.load_state_dict(pretrained | saved)


def load_network(file: Path, backbone: Backbone, size: int, cached: int) -> Network:
    described = read_label(file)["network"]
    kind = pkgutil.resolve_name(f"fdrd.{described['kind'].removeprefix('fdrd.')}")
    assert issubclass(kind, Network)
    network: Network = kind(backbone, size, kind.Settings(**described["params"]), cached)
    if network.trains:
        restore(network, file, "network.")
    return network.eval()


def saved_losses(folder: Path, fold_name: str) -> dict[str, list[float]]:
    return dict(read_label(weights_file(folder, fold_name))["losses"])
