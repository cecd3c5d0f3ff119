"""Training and embedding, in pictures a second. These run inside the benchmark's project."""

import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from facenet_pytorch import InceptionResnetV1, fixed_image_standardization
from safetensors.torch import load_file

from benchmarks.measure import median_seconds
from fdrd.core import layout
from fdrd.core.manifest import Rows
from fdrd.core.params import assigned, read_params
from fdrd.methods.fdrd.phases import fdrd_trainer
from fdrd.networks.backbone import pool
from fdrd.networks.expert import Features
from fdrd.protocols.folds import load_folds
from fdrd.training.batches import Batch
from fdrd.training.data import TrainingData
from fdrd.training.device import Device
from fdrd.training.loop import Objective, Trainer
from fdrd.training.parts import extract

BATCH = 64  # of each modality
GPU = torch.cuda.is_available()
PLACE = torch.device("cuda" if GPU else "cpu")
EMBEDDED = 2048 if GPU else 128
CROPS = layout.CROPS / "crops.npy"


def rate(pictures: int, work: Callable[[], object], repeats: int = 2) -> float:
    def finished() -> None:
        for _ in range(10 if GPU else 1):
            work()
        if GPU:
            torch.cuda.synchronize()

    return pictures * (10 if GPU else 1) / median_seconds(finished, 1, repeats)


def _trainer(**model: object) -> Trainer:
    settings = {"train.batch": BATCH, "model.frozen": 0} | {f"model.{key}": x for key, x in model.items()}
    fold = load_folds(layout.ROUNDS)[0]
    return fdrd_trainer(2, None, TrainingData(Device.best()), fold, assigned(read_params(), settings))


def train() -> float:
    trainer, steps = _trainer(), itertools.count()
    return rate(2 * BATCH, lambda: trainer.step(next(steps) % trainer.plan.steps))


def quickest(measure: Callable[[Any], float], function: Any) -> float:
    """A baseline's rate with `function` as it is, or compiled if that is quicker."""
    plain = measure(function)
    return max(plain, measure(torch.compile(function, mode="reduce-overhead" if GPU else None)))


def usual_training(method: Objective, batch: Callable[[], Batch], pictures: int) -> float:
    """A capable user's loop: autocast, channels-last memory and a fused optimiser."""
    optimiser, device = torch.optim.Adam(method.parameters(), 1e-5, fused=True), Device.best()

    def total(drawn: Batch) -> torch.Tensor:
        with device.autocast():
            return torch.stack([loss.float() for loss in method.losses(drawn).values()]).sum()

    def step(loss_of: Any) -> None:
        optimiser.zero_grad()
        loss_of(batch()).backward()
        optimiser.step()

    return quickest(lambda loss_of: rate(pictures, lambda: step(loss_of)), total)


def _scaled(crops: torch.Tensor) -> torch.Tensor:
    scaled: torch.Tensor = fixed_image_standardization(crops.to(PLACE).permute(0, 3, 1, 2).float())
    return scaled


def train_baseline() -> float:
    """The same model and losses. Its batch norm is fixed too. It only mirrors one batch, held in memory."""
    trainer = _trainer(fold_norm=False)
    crops, samples = torch.from_numpy(np.load(CROPS)[: 2 * BATCH]).to(PLACE), trainer.batch(0, 0).samples

    def batch() -> Batch:
        mirrored = torch.rand(len(crops), 1, 1, 1, device=PLACE) < 0.5
        return Batch(_scaled(torch.where(mirrored, crops.flip(2), crops)), samples)

    trainer.objective.get_submodule("network").eval()
    return usual_training(trainer.objective, batch, 2 * BATCH)


def embed() -> float:
    data, rows = TrainingData(Device.best()), np.arange(EMBEDDED) % 256
    backbone = data.backbone.to(PLACE)
    blocks = backbone.fused()

    def extractor(block: Rows) -> Features:
        return {"embedding": backbone.head(pool(blocks(data.crops.views(block, mirror=False))))}

    def work() -> None:
        extract(extractor, rows, data.device)

    return rate(len(rows), work)


def facenet(weights: Path = layout.BACKBONE) -> torch.nn.Module:
    net: torch.nn.Module = InceptionResnetV1().eval()
    net.load_state_dict(load_file(weights))
    return net


@torch.no_grad()
def embed_baseline() -> float:
    device, net = Device.best(), facenet().to(PLACE).to(memory_format=torch.channels_last)
    crops = torch.from_numpy(np.load(CROPS)[np.arange(EMBEDDED) % 256])
    batches = crops.pin_memory().split(256) if GPU else crops.split(16)

    def features(batch: torch.Tensor) -> Any:
        with device.autocast():
            return net(_scaled(batch))

    def work(run: Any) -> None:
        torch.cat([run(batch.to(PLACE, non_blocking=True)).clone() for batch in batches]).cpu()

    return quickest(lambda run: rate(len(crops), lambda: work(run)), features)


def _limit(pictures: int, work: Callable[[], object]) -> float:
    """The rate if the arithmetic of `work` ran as fast as one large matrix product does."""
    from torch.utils.flop_counter import FlopCounterMode

    with FlopCounterMode(display=False) as counter:
        work()
    side = 8192 if GPU else 2048
    square = torch.randn(side, side, device=PLACE, dtype=Device.best().dtype)
    return rate(2 * side**3, lambda: square @ square, 25) / (int(counter.get_total_flops()) / pictures)


def train_limit() -> float:
    plain = _trainer(fold_norm=False)  # the counter does not know the fused kernels
    whole = plain.batch(0, 0)
    batch = Batch(whole.inputs[::16].float(), whole.samples[::16])
    losses = plain.objective.losses
    return _limit(len(batch.samples), lambda: torch.stack(list(losses(batch).values())).sum().backward())


def embed_limit() -> float:
    return _limit(1, lambda: facenet()(torch.zeros(1, 3, 160, 160)))
