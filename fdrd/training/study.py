"""A data set as the methods meet it: a fold's task and batches, and features from a tuned network."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field
from torch import Tensor

from fdrd.core import layout
from fdrd.core.arrays import RowFile
from fdrd.core.manifest import Manifest, Rows
from fdrd.core.params import Params
from fdrd.networks.backbone import Backbone, pool
from fdrd.networks.weights import load_backbone
from fdrd.protocols.folds import Fold
from fdrd.training.augment import AugmentParams
from fdrd.training.batches import Batch, CachedMaps, Crops, seed_of, take
from fdrd.training.closed_form import ClosedForm
from fdrd.training.device import Device
from fdrd.training.features import run_views
from fdrd.training.loop import Plan, Schedule
from fdrd.training.network import Head, Network, NetworkParams, Reduction
from fdrd.training.tuning import Task, Tuning

MIRROR_ONLY = AugmentParams(warp=0, colour=0)


class TrainParams(Params):
    section = "train"

    batch: int = Field(ge=2, le=4096)
    seed: int = Field(ge=0)
    schedule: Schedule
    relative_steps: bool


@dataclass
class Study:
    manifest: Manifest
    backbone: Backbone
    crops: Crops
    untuned: Path
    cached: int

    @classmethod
    def open(cls, cached: int, device: Device, root: Path = Path()) -> "Study":
        """From the outputs of the earlier stages."""
        manifest, backbone = Manifest.load(root / layout.LABELS), load_backbone(root / layout.BACKBONE)
        return cls(
            manifest,
            backbone,
            Crops(root / layout.CROPS / "crops.npy", device),
            root / layout.UNTUNED,
            cached,
        )

    @property
    def device(self) -> Device:
        return self.crops.device

    @property
    def size(self) -> int:
        return int(self.crops.rows.shape[1])

    def inputs(self, network: Network) -> Crops:
        return CachedMaps(self.untuned / "trunk.npy", self.device) if network.cached else self.crops

    def network(self, params: NetworkParams, head: Head = Reduction) -> Network:
        return Network(self.backbone, self.size, params, self.cached, head)

    def task(self, fold: Fold, width: int, within_modality: bool, train: TrainParams) -> Task:
        """It sees the fold's training rows only. It also seeds the layers that are made next."""
        rows, labels = fold.training_rows(self.manifest), fold.training_labels(self.manifest)
        modality, pooled = self.manifest.modality[rows], RowFile(self.untuned / "pooled.npy")[rows].mean(1)
        closed = ClosedForm.fit(
            pooled, labels, modality, self.backbone.projection.weight, self.backbone.kept(width)
        )
        torch.manual_seed(seed_of(train.seed, fold.name))
        return Task(
            torch.from_numpy(labels),
            torch.from_numpy(modality),
            closed,
            within_modality,
            train.relative_steps,
        )

    def plan(self, name: str, fold: Fold, train: TrainParams, epochs: int, lr: float) -> Plan:
        steps = math.ceil(len(fold.training_rows(self.manifest)) / (2 * train.batch))
        return Plan(f"{name} {fold.name}", train.seed, epochs, steps, lr, train.schedule)

    def batches(
        self, method: Tuning, fold: Fold, plan: Plan, size: int, augment: AugmentParams
    ) -> Callable[[int, int], Batch]:
        """`size` pictures of each modality. Over a cached trunk, no method gets more than mirroring."""
        rows, inputs = fold.training_rows(self.manifest), self.inputs(method.network)
        modality, augment = self.manifest.modality[rows], MIRROR_ONLY if self.cached else augment
        pools = [(np.flatnonzero(modality == m), seed_of(plan.seed, plan.name, m)) for m in (0, 1)]

        def batch(step: int, shard: int) -> Batch:
            drawn = np.concatenate([pool[take(len(pool), step * size, size, seed)] for pool, seed in pools])
            samples = method.arranged(torch.from_numpy(drawn))
            pixels = given = inputs.augmented(rows[samples.numpy()], augment)
            if method.needs_pixels and method.network.cached:
                pixels = self.crops.augmented(rows[samples.numpy()], augment)
            return Batch(given, samples.to(self.device.place), pixels, step / (plan.epochs * plan.steps))

        return batch

    def embed(
        self, networks: list[Network], rows: Rows, views: int, with_pooled: bool = False
    ) -> Iterator[NDArray[np.float32]]:
        """Blocks of (picture, plain or mirrored, network, feature), before post-processing.

        The features are the identity's, the detail, and if asked the pooled last map. The networks'
        frozen blocks are the same, and run once for all of them.
        """
        first, untuned = networks[0], RowFile(self.untuned / "detail.npy")
        modality = torch.from_numpy(self.manifest.modality).to(self.device.place)

        def features(inputs: Tensor, block: Rows, view: int) -> Tensor:
            frozen, found = first.frozen(inputs), []
            for network in networks:
                maps, detail = network.tuned(frozen, modality[block])
                if first.detail_blocks < len(first.trunk):
                    detail = torch.from_numpy(untuned[block][:, view, :, None, None]).to(maps.device)
                parts = [network.identity(maps, modality[block]), pool(detail), pool(maps)]
                found.append(torch.cat(parts[: 2 + with_pooled], 1))
            return torch.stack(found, 1)

        for block in run_views(features, self.inputs(first), rows, views):
            yield block.cpu().numpy()

    def embed_all(self, network: Network, views: int) -> NDArray[np.float16]:
        """(picture, plain or mirrored, feature), as the `embed` stage stores them."""
        blocks = self.embed([network], np.arange(len(self.manifest)), views)
        return np.concatenate([block[:, :, 0].astype(np.float16) for block in blocks])
