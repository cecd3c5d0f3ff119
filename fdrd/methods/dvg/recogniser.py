"""Tuning the recogniser on real people, and on generated pairs that have no labels."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from pydantic import Field
from torch import Tensor
from torch.nn import functional

from fdrd.core.params import Params
from fdrd.core.stage import Stage
from fdrd.losses.identity import cosine_logits
from fdrd.methods.dvg.autoencoder import as_backbone_input
from fdrd.methods.dvg.pairs import Pairs
from fdrd.networks.backbone import pool
from fdrd.protocols.folds import Fold
from fdrd.tracking import Run
from fdrd.training.augment import AugmentParams
from fdrd.training.batches import Batch, seed_of, take
from fdrd.training.loop import Plan, Trainer
from fdrd.training.network import Network, NetworkParams
from fdrd.training.rounds import Step
from fdrd.training.saving import train_and_save, weights_file
from fdrd.training.study import Study, TrainParams
from fdrd.training.tuning import Task, Terms, Tuning


class RecogniserParams(Params):
    section = "dvg_train"

    steps: int = Field(ge=1)
    lr: float = Field(gt=0)
    batch: int = Field(ge=2, le=4096)
    pair_weight: float = Field(ge=0)
    contrast_weight: float = Field(default=0, ge=0)
    shuffle: bool

    @property
    def uses_pairs(self) -> bool:
        return bool(self.pair_weight or self.contrast_weight)


class _Weights(Params):
    distillation: float = Field(ge=0)


class RealLoss(Params):
    section = "loss"

    scale: float = Field(gt=0)
    margin: float = Field(ge=0, lt=1)
    weights: _Weights


class Recognition(Tuning):
    """A batch's pixels are generated: the pairs' first pictures, then their second."""

    def __init__(self, network: Network, task: Task, loss: RealLoss, own: RecogniserParams) -> None:
        super().__init__(network, task, cosine=True)
        self.loss, self.own = loss, own

    def losses(self, batch: Batch) -> Terms:
        labels, modality, head = (
            self.labels[batch.samples],
            self.modalities[batch.samples],
            self.network.decomposition,
        )
        reduced = head.reduce(self.network.body(self.network.frozen(batch.inputs)))
        identity = pool(head.identity(reduced, modality, head.batch_offsets(reduced)))
        terms = {"identity": self.classify(identity, labels, modality, self.loss.scale, self.loss.margin)}
        if self.loss.weights.distillation:
            terms["distillation"] = self.loss.weights.distillation * self.distillation(
                identity, batch.samples
            )
        return terms | self._pair_terms(batch.pixels) if self.own.uses_pairs else terms

    def _pair_terms(self, pixels: Tensor | None) -> Terms:
        head = self.network.decomposition
        features = pool(head.reduce(self.network.blocks(pixels))).unflatten(0, (2, -1))
        if head.shortcut:  # as for real pictures; generated ones have means of their own
            features = features - features.mean(1, keepdim=True)
        first, second = functional.normalize(features, dim=2)
        terms = {"pair": self.own.pair_weight * (first - second).square().sum(1).mean()}
        if self.own.contrast_weight:
            partners = torch.arange(len(first), device=first.device)
            with torch.autocast(first.device.type, enabled=False):
                logits = cosine_logits(first, second, partners, self.loss.scale, self.loss.margin)
            both_ways = functional.cross_entropy(torch.cat([logits, logits.T]), partners.repeat(2))
            terms["contrast"] = self.own.contrast_weight * both_ways
        return terms


def recogniser_trainer(study: Study, fold: Fold, params: dict[str, Any], generated: Path) -> Trainer:
    own, model, train = RecogniserParams.parse(params), NetworkParams.parse(params), TrainParams.parse(params)
    task, pairs = study.task(fold, model.width, False, train), Pairs(generated)
    method = Recognition(study.network(model), task, RealLoss.parse(params), own)
    plan = Plan.of_steps(f"recogniser {fold.name}", train.seed, own.steps, own.lr)
    real = study.batches(method, fold, plan, train.batch, AugmentParams.parse(params))

    def batch(step: int, shard: int) -> Batch:
        drawn = real(step, shard)
        if not own.uses_pairs:
            return drawn
        first, second = pairs[take(len(pairs), step * own.batch, own.batch, seed_of(train.seed, plan.name))]
        pixels = torch.cat([first, second.roll(1, 0) if own.shuffle else second]).to(study.device.place)
        pixels = torch.where(
            torch.rand(len(pixels), 1, 1, 1, device=pixels.device) < 0.5, pixels.flip(2), pixels
        )
        inputs = as_backbone_input(pixels.permute(0, 3, 1, 2) / 255, study.size)
        return replace(drawn, pixels=inputs.to(study.device.dtype))

    return Trainer(method, batch, plan, study.device)


def recogniser_step(stage: Stage, study: Study, generated: Path, folder: Path) -> Step:
    def train(fold: Fold, weights: Path, run: Run) -> None:
        trainer = recogniser_trainer(study, fold, stage.params, generated / fold.name)
        train_and_save(trainer, weights, stage.scratch, run.log)

    return "recogniser", partial(weights_file, folder), train
