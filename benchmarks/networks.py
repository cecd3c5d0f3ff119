"""Training and embedding, in pictures a second. These run inside the benchmark's project."""

import itertools
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from facenet_pytorch import InceptionResnetV1, fixed_image_standardization
from safetensors.torch import load_file
from torch.utils.data import DataLoader, Dataset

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
from fdrd.training.loop import Trainer
from fdrd.training.parts import extract

BATCH = 64  # of each modality
GPU = torch.cuda.is_available()
PLACE = torch.device("cuda" if GPU else "cpu")
CROPS = layout.CROPS / "crops.npy"


def rate(pictures: int, work: Callable[[], object], warm_up: int, repeats: int) -> float:
    def finished() -> None:
        for _ in range(10 if GPU else 1):
            work()
        if GPU:
            torch.cuda.synchronize()

    return pictures * (10 if GPU else 1) / median_seconds(finished, warm_up, repeats)


def _trainer(device: Device, cached: int = 0, **model: object) -> Trainer:
    params = assigned(read_params(), {"train.batch": BATCH} | {f"model.{key}": x for key, x in model.items()})
    return fdrd_trainer(2, None, TrainingData(device, cached), load_folds(layout.ROUNDS)[0], params)


def train(frozen: int, cached: int) -> float:
    trainer, steps = _trainer(Device.best(), cached, frozen=frozen), itertools.count()
    return rate(2 * BATCH, lambda: trainer.step(next(steps) % trainer.plan.steps), 3, 5)


class _Pictures(Dataset[tuple[torch.Tensor, int]]):
    def __init__(self, rows: list[int]) -> None:
        self.crops, self.rows = np.load(CROPS), rows

    def __getitem__(self, sample: int) -> tuple[torch.Tensor, int]:
        picture = torch.from_numpy(self.crops[self.rows[sample]]).permute(2, 0, 1).float()
        return fixed_image_standardization(picture.flip(2) if torch.rand(1) < 0.5 else picture), sample


def train_baseline() -> float:
    """The same model and losses. Its batch norm is fixed too, and it only mirrors its pictures."""
    method = _trainer(Device(PLACE, torch.float32), frozen=0, fold_norm=False).objective
    method.to(memory_format=torch.contiguous_format).eval()
    data = TrainingData(Device(PLACE, torch.float32))
    rows = load_folds(layout.ROUNDS)[0].training_rows(data.manifest)
    pools = [np.flatnonzero(data.manifest.modality[rows] == m) for m in (0, 1)]
    random = np.random.default_rng(0)
    sampler = [np.concatenate([random.choice(pool, BATCH) for pool in pools]).tolist() for _ in range(50)]
    batches = iter(DataLoader(_Pictures(rows.tolist()), batch_sampler=sampler))
    optimiser = torch.optim.Adam(method.parameters(), 1e-5)

    def step() -> None:
        pictures, samples = next(batches)
        loss = torch.stack(list(method.losses(Batch(pictures.to(PLACE), samples.to(PLACE))).values())).sum()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        loss.item()

    return rate(2 * BATCH, step, 1, 3)


def embed() -> float:
    data, rows = TrainingData(Device.best()), np.arange(4 * BATCH)
    backbone = data.backbone.to(PLACE)
    blocks = backbone.fused()

    def extractor(block: Rows) -> Features:
        return {"embedding": backbone.head(pool(blocks(data.crops.views(block, mirror=False))))}

    def work() -> None:
        extract(extractor, rows, data.device)

    return rate(len(rows), work, 1, 3)


def facenet(weights: Path = layout.BACKBONE) -> torch.nn.Module:
    net: torch.nn.Module = InceptionResnetV1().eval()
    net.load_state_dict(load_file(weights))
    return net


@torch.no_grad()
def embed_baseline() -> float:
    net, crops = facenet().to(PLACE), torch.from_numpy(np.load(CROPS)[: 2 * BATCH])

    def work() -> None:
        for batch in crops.split(BATCH):
            net(fixed_image_standardization(batch.to(PLACE).permute(0, 3, 1, 2).contiguous().float())).cpu()

    return rate(len(crops), work, 1, 3)


def train_limit() -> float:
    """The rate if a step's arithmetic ran as fast as one large matrix product does."""
    from torch.utils.flop_counter import FlopCounterMode

    device = Device.best()
    plain = _trainer(device, frozen=0, fold_norm=False)  # the counter does not know the fused kernels
    batch = plain.batch(0, 0)
    with FlopCounterMode(display=False) as counter, device.autocast():
        torch.stack(
            list(plain.objective.losses(Batch(batch.inputs[::16], batch.samples[::16])).values())
        ).sum().backward()
    side = 8192 if GPU else 2048
    square = torch.randn(side, side, device=PLACE, dtype=device.dtype)
    flops = rate(2 * side**3, lambda: square @ square, 3, 15)
    return flops / (int(counter.get_total_flops()) / len(batch.samples[::16]))
