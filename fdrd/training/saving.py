"""A fold's trained weights, with the losses that led to them."""

import json
from collections.abc import Callable
from pathlib import Path

from safetensors import safe_open
from safetensors.torch import load_file
from torch import nn

from fdrd.networks.weights import save_tensors
from fdrd.protocols.folds import Fold
from fdrd.training.loop import Trainer
from fdrd.training.network import Network

Log = Callable[[dict[str, float], int], None]
_PRETRAINED = ("network.trunk.", "trunk.", "judge.")  # these never train, and are not saved again


def weights_file(folder: Path, fold: Fold) -> Path:
    return folder / f"{fold.name}.safetensors"


def train_and_save(trainer: Trainer, weights: Path, scratch: Path, log: Log) -> None:
    trainer.fit(checkpoint := trainer.plan.checkpoint(scratch), log)
    state = {k: v for k, v in trainer.method.state_dict().items() if not k.startswith(_PRETRAINED)}
    save_tensors(weights, state, {"losses": json.dumps(trainer.curves())})
    checkpoint.unlink(missing_ok=True)


def restore(module: nn.Module, weights: Path, prefix: str = "") -> None:
    """Load the tensors whose keys start with `prefix`."""
    saved = {k.removeprefix(prefix): v for k, v in load_file(weights).items() if k.startswith(prefix)}
    module.load_state_dict(
        {k: v for k, v in module.state_dict().items() if k.startswith(_PRETRAINED)} | saved
    )


def restored(network: Network, weights: Path) -> Network:
    restore(network, weights, "network.")
    return network.eval()


def saved_losses(weights: Path) -> dict[str, list[float]]:
    with safe_open(weights, "pt") as file:
        return dict(json.loads((file.metadata() or {}).get("losses", "{}")))
