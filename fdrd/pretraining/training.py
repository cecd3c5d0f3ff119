"""Training a backbone on one modality, with CosFace."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fdrd.core.arrays import blocks_of
from fdrd.core.errors import UserError
from fdrd.core.manifest import Rows
from fdrd.core.stage import WORKERS
from fdrd.evaluation.vectors import Floats, unit
from fdrd.losses.identity import cosine_logits
from fdrd.networks.backbone import Backbone, normalise, pool
from fdrd.networks.weights import backbone_type
from fdrd.pretraining.params import PretrainParams
from fdrd.pretraining.stream import Stream
from fdrd.training.augment import augment
from fdrd.training.batches import Batch, as_input, seed_of, take
from fdrd.training.device import Device
from fdrd.training.loop import Objective, Plan, Trainer

MARGIN = 0.25
STATISTICS_PICTURES = 4096


class Pretraining(Objective):
    labels: Tensor

    def __init__(self, backbone: Backbone, labels: Rows) -> None:
        super().__init__()
        self.backbone = backbone
        self.classifier = nn.Linear(backbone.projection.out_features, int(labels.max()) + 1, bias=False)
        self.scale = 4 * math.log(self.classifier.out_features) + 4  # more classes need sharper logits
        self.register_buffer("labels", torch.from_numpy(labels), persistent=False)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.backbone.head(pool(self.backbone.blocks(inputs))).float()

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        features, labels = self(batch.inputs), self.labels[batch.samples]
        with torch.autocast(features.device.type, enabled=False):
            logits = cosine_logits(features, self.classifier.weight, labels, self.scale, MARGIN)
        return {"identity": functional.cross_entropy(logits, labels)}


def pretrain(
    stream: Stream,
    labels: Rows,
    params: PretrainParams,
    device: Device,
    checkpoint: Path,
    log: Callable[[dict[str, float], int], None],
) -> Pretraining:
    """Batch norm sees one shard at a time, so the result does not depend on the number of workers."""
    if params.shards < WORKERS:
        raise UserError(
            f"{WORKERS} workers need pretrain.shards of {WORKERS} or more, but it is {params.shards}."
        )
    torch.manual_seed(params.seed)
    method = Pretraining(backbone_type(params.backbone)(), labels)
    size, seed = params.batch // params.shards, seed_of(params.seed, "pretrain")

    def rows_at(start: int) -> Rows:
        return stream.readable[take(len(stream.readable), start, size, seed)]

    def batch(step: int, shard: int) -> Batch:
        rows = rows_at(step * params.batch + shard * size)
        pixels = torch.from_numpy(stream[rows]).to(device.place)
        return Batch(
            as_input(augment(pixels, params.augment), device), torch.from_numpy(rows).to(device.place)
        )

    steps = math.ceil(len(stream.readable) / params.batch)
    plan = Plan("pretrain", params.seed, params.epochs, steps, params.lr, "cosine", params.shards)
    Trainer(method, batch, plan, device).fit(checkpoint, log)
    # Each worker's running statistics have seen its own shards only. Take them afresh, unaugmented.
    starts = range(0, min(len(stream.readable), STATISTICS_PICTURES), size)
    with device.autocast():
        torch.optim.swa_utils.update_bn((_plain(stream, rows_at(start), device) for start in starts), method)
    return method


@torch.no_grad()
def embed_stream(method: Pretraining, stream: Stream, count: int, device: Device) -> Floats:
    with device.autocast():
        blocks = [method(_plain(stream, rows, device)) for rows in blocks_of(np.arange(count), 64)]
    return unit(torch.cat(blocks).cpu().numpy())


def _plain(stream: Stream, rows: Rows, device: Device) -> Tensor:
    return as_input(normalise(torch.from_numpy(stream[rows])), device)
