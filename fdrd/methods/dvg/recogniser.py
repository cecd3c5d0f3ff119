"""Tuning the recogniser on real people, and on generated pairs that have no labels."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from pydantic import Field
from torch import Tensor
from torch.nn import functional

from fdrd.core.params import Params
from fdrd.losses.identity import cosine_logits
from fdrd.methods.dvg.pair_inputs import PairInputs
from fdrd.model.network import Network, NetworkParams
from fdrd.networks.backbone import pool
from fdrd.protocols.folds import Fold
from fdrd.training.batches import Batch, seed_of, take
from fdrd.training.data import TrainingData
from fdrd.training.loop import Plan, Trainer
from fdrd.training.task import Task
from fdrd.training.tuning import ForwardPass, Terms, Tuning


class RecogniserParams(Params):
    section = "dvg_train"

    steps: int = Field(ge=1)
    lr: float = Field(gt=0)
    batch: int = Field(ge=2, le=4096)
    pair_weight: float = Field(ge=0)
    contrast_weight: float = Field(default=0, ge=0)
    whitened: int = Field(default=0, ge=0, le=100_000)
    shuffle: bool

    def conflicts(self) -> Iterator[str]:
        if self.whitened == 1:
            yield "`whitened` must be 0, or at least 2"

    @property
    def uses_pairs(self) -> bool:
        return bool(self.pair_weight or self.contrast_weight)


class Recognition(Tuning):
    """A batch's pixels are the generated pairs' first pictures, then their second, after any cached trunk."""

    def __init__(self, task: Task, params: dict[str, Any], pairs: PairInputs) -> None:
        super().__init__(task.data.network(Network, NetworkParams.parse(params)), task, cosine=True)
        self.own, self.pairs = RecogniserParams.parse(params), pairs
        self.scale, self.margin = params["loss"]["scale"], params["loss"]["margin"]

    def batch(self, plan: Plan, step: int) -> Batch:
        real, own, data = super().batch(plan, step), self.own, self.task.data
        if not own.uses_pairs:
            return real
        drawn = take(len(self.pairs), step * own.batch, own.batch, seed_of(plan.seed, plan.name))
        first, second = self.pairs[drawn].unbind(1)
        inputs = torch.cat([first, second.roll(1, 0) if own.shuffle else second])
        if not data.cached:
            mirrored = torch.rand(len(inputs), 1, 1, 1, device=inputs.device) < 0.5
            inputs = torch.where(mirrored, inputs.flip(3), inputs)
        return replace(real, pixels=inputs.contiguous(memory_format=torch.channels_last))

    def terms(self, seen: ForwardPass) -> Terms:
        terms = {
            "identity": self.classify(seen.identity, seen.labels, seen.modality, self.scale, self.margin)
        }
        return terms | self._pair_terms(seen.batch.pixels) if self.own.uses_pairs else terms

    def _pair_terms(self, pixels: Tensor | None) -> Terms:
        head = self.network.head
        features = pool(head.reduce(self.network.blocks[self.network.cached :](pixels))).unflatten(0, (2, -1))
        if head.shortcut:  # as for real pictures; generated ones have means of their own
            features = features - features.mean(1, keepdim=True)
        first, second = functional.normalize(features, dim=2)
        terms = {"pair": self.own.pair_weight * (first - second).square().sum(1).mean()}
        if self.own.contrast_weight:
            partners = torch.arange(len(first), device=first.device)
            with torch.autocast(first.device.type, enabled=False):
                logits = cosine_logits(first, second, partners, self.scale, self.margin)
            both_ways = functional.cross_entropy(torch.cat([logits, logits.T]), partners.repeat(2))
            terms["contrast"] = self.own.contrast_weight * both_ways
        return terms


def recogniser_trainer(generated: Path, data: TrainingData, fold: Fold, params: dict[str, Any]) -> Trainer:
    objective = Recognition(Task(data, fold, params), params, PairInputs(generated / fold.name, data))
    own, seed = objective.own, objective.task.train.seed
    return objective.trainer(Plan.of_steps(f"recogniser {fold.name}", seed, own.steps, own.lr))
