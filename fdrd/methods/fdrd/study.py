"""FDRD on one data set: training a fold's stages, and embedding with the result."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file

from fdrd.core import layout
from fdrd.core.arrays import RowFile
from fdrd.core.manifest import Manifest, Rows
from fdrd.methods.fdrd.network import Network
from fdrd.methods.fdrd.objective import Fdrd
from fdrd.methods.fdrd.params import ModelParams, PhaseParams, Recipe
from fdrd.methods.fdrd.start import start
from fdrd.networks.backbone import Backbone
from fdrd.networks.weights import load_backbone, save_tensors
from fdrd.protocols.folds import Fold
from fdrd.training.batches import Batch, CachedMaps, Crops, seed_of, take
from fdrd.training.device import Device
from fdrd.training.features import run_views
from fdrd.training.loop import Plan, Trainer

_FROZEN = "network.trunk."  # these weights are the pretrained ones, and are not saved again


@dataclass
class Study:
    manifest: Manifest
    backbone: Backbone
    inputs: Crops
    untuned: RowFile
    size: int
    cached: int

    @classmethod
    def open(cls, cached: int, device: Device, root: Path = Path()) -> "Study":
        """From the outputs of the earlier stages."""
        crops = Crops(root / layout.CROPS / "crops.npy", device)
        return cls(
            Manifest.load(root / layout.LABELS),
            load_backbone(root / layout.BACKBONE),
            CachedMaps(root / layout.UNTUNED / "trunk.npy", device) if cached else crops,
            RowFile(root / layout.UNTUNED / "pooled.npy"),
            size=crops.rows.shape[1],
            cached=cached,
        )

    def trainer(
        self, fold: Fold, recipe: Recipe, stage: int, phase: PhaseParams, earlier: Path | None
    ) -> Trainer:
        """Stage 1 or 2, from `earlier` weights if there are any. It sees the fold's training rows only."""
        rows, train = fold.training_rows(self.manifest), recipe.train
        labels = np.unique(self.manifest.person[rows], return_inverse=True)[1]
        modality = self.manifest.modality[rows]
        torch.manual_seed(seed_of(train.seed, fold.name))
        network = Network(self.backbone, self.size, recipe.model, self.cached)
        method = Fdrd(network, torch.from_numpy(labels), torch.from_numpy(modality), recipe)
        start(method, self.untuned[rows].mean(1), self.backbone.projection.weight, fresh=earlier is None)
        if earlier:
            _restore(method, load_file(earlier), _FROZEN)
        method.swap, method.mix = stage == 2, phase.mix

        name, device = f"stage{stage} {fold.name}", self.inputs.device
        pools = [(np.flatnonzero(modality == m), seed_of(train.seed, name, m)) for m in (0, 1)]

        def batch(step: int, shard: int) -> Batch:
            samples = np.concatenate(
                [pool[take(len(pool), step * train.batch, train.batch, seed)] for pool, seed in pools]
            )
            inputs = self.inputs.augmented(rows[samples], recipe.augment)
            return Batch(inputs, torch.from_numpy(samples).to(device.place))

        steps = math.ceil(len(rows) / (2 * train.batch))
        return Trainer(
            method, batch, Plan(name, train.seed, phase.epochs, steps, phase.lr, train.schedule), device
        )

    def network(self, params: ModelParams, weights: Path) -> Network:
        network = Network(self.backbone, self.size, params, self.cached)
        saved = load_file(weights).items()
        _restore(
            network, {k.removeprefix("network."): v for k, v in saved if k.startswith("network.")}, "trunk."
        )
        return network.eval().to(self.inputs.device.place)

    def embed(self, networks: list[Network], rows: Rows, views: int) -> Iterator[NDArray[np.float32]]:
        """Blocks of (picture, network, feature), before post-processing.

        The networks' frozen blocks are the same, and run once for all of them.
        """
        modality = torch.from_numpy(self.manifest.modality).to(self.inputs.device.place)

        def features(inputs: torch.Tensor, block: Rows) -> torch.Tensor:
            shared = networks[0].frozen(inputs)
            return torch.stack([net.identity(net.body(shared), modality[block]) for net in networks], 1)

        for block in run_views(features, self.inputs, rows, views):
            yield block.mean(1).cpu().numpy()


def weights_file(folder: Path, fold: Fold) -> Path:
    return folder / f"{fold.name}.safetensors"


def train_and_save(
    trainer: Trainer, weights: Path, scratch: Path, log: Callable[[dict[str, float], int], None]
) -> None:
    checkpoint = scratch / f"{trainer.plan.name.replace(' ', '-')}.checkpoint"
    trainer.fit(checkpoint, log)
    state = trainer.method.state_dict()
    save_tensors(weights, {key: value for key, value in state.items() if not key.startswith(_FROZEN)})
    checkpoint.unlink(missing_ok=True)


def _restore(module: torch.nn.Module, saved: dict[str, torch.Tensor], frozen: str) -> None:
    module.load_state_dict({k: v for k, v in module.state_dict().items() if k.startswith(frozen)} | saved)
