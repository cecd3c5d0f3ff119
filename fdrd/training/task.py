"""One fold's training pictures, and the batches that are drawn from them."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from fdrd.core.params import Params, lookup
from fdrd.model.network import Network
from fdrd.protocols.folds import Fold
from fdrd.training.augment import AugmentParams
from fdrd.training.batches import Batch, seed_of, take
from fdrd.training.data import TrainingData
from fdrd.training.loop import Plan, Schedule
from fdrd.training.start import Start

MIRROR_ONLY = AugmentParams(warp=0, colour=0)


class TrainParams(Params):
    section = "train"

    batch: int = Field(ge=2, le=4096)
    seed: int = Field(ge=0)
    schedule: Schedule
    relative_steps: bool
    backbone_rate: float = Field(default=1, gt=0)
    score_every: int = Field(default=0, ge=0)


class Task:
    """It sees the fold's training rows only. A batch's samples are places among those."""

    def __init__(self, data: TrainingData, fold: Fold, params: dict[str, Any]) -> None:
        """It also seeds the layers that are made next."""
        self.data, self.fold, self.train = data, fold, TrainParams.parse(params)
        self.augment = MIRROR_ONLY if data.cached else AugmentParams.parse(params)
        self.within_modality = bool(lookup(params, "loss.within_modality"))  # DVG is not given it
        self.distillation = float(lookup(params, "loss.weights.distillation"))
        self.rows = fold.training_rows(data.manifest)
        self.labels = torch.from_numpy(fold.training_labels(data.manifest))
        self.modalities = torch.from_numpy(data.manifest.modality[self.rows])
        self._projection = (
            data.backbone.projection.weight.detach()
        )  # first, as opening it draws random numbers
        torch.manual_seed(seed_of(self.train.seed, fold.name))

    def start(self, width: int, closed_form: bool) -> Start:
        pooled = self.data.pooled[self.rows]
        if closed_form:
            return Start.closed_form(pooled, self.labels, self.modalities, self._projection, width)
        return Start.pretrained(pooled, self._projection, width)

    def plan(self, name: str, epochs: int, lr: float) -> Plan:
        train, name = self.train, f"{name} {self.fold.name}"
        steps = math.ceil(len(self.rows) / (2 * train.batch))
        return Plan(name, train.seed, epochs, steps, lr, train.schedule, score_every=train.score_every)

    def samples(self, plan: Plan, step: int) -> Tensor:
        """`train.batch` of the first modality, then as many of the second."""
        size, drawn = self.train.batch, []
        for modality in (0, 1):
            pool = np.flatnonzero(self.modalities == modality)
            drawn.append(pool[take(len(pool), step * size, size, seed_of(plan.seed, plan.name, modality))])
        return torch.from_numpy(np.concatenate(drawn))

    def batch(self, samples: Tensor, network: Network, with_pixels: bool, progress: float) -> Batch:
        """Over a cached trunk, no method gets more than mirroring."""
        rows = self.rows[samples.numpy()]
        inputs = self.data.inputs(network).augmented(rows, self.augment)
        batch = Batch(inputs, self.data.device.put(samples), inputs, progress)
        if with_pixels and network.cached:
            return replace(batch, pixels=self.data.crops.augmented(rows, self.augment))
        return batch
