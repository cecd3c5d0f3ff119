"""DVG's generator at its full size, in pairs a second. These run inside the benchmark's project."""

import itertools
import tempfile
from pathlib import Path

import torch
from torch import nn
from torchvision.utils import save_image

from benchmarks.measure import median_seconds
from benchmarks.networks import PLACE, rate, usual_training
from fdrd.core.params import assigned, read_params
from fdrd.methods.dvg.autoencoder import Decoder, Doubling, InstanceNorm
from fdrd.methods.dvg.generator import generator_trainer
from fdrd.methods.dvg.pairs import write_pairs
from fdrd.methods.dvg.params import GeneratorParams
from fdrd.methods.dvg.sampling import from_noise
from fdrd.protocols.drawn import SplitParams, drawn_rounds
from fdrd.training.data import TrainingData
from fdrd.training.device import Device
from fdrd.training.loop import Trainer

SAMPLED = 1024 if PLACE.type == "cuda" else 32


def _trainer(device: Device, fused: bool) -> Trainer:
    data = TrainingData(device)
    (fold,) = drawn_rounds(data.manifest, SplitParams(protocol="paired", rounds=1, seed=0, only=[]))
    return generator_trainer(data, fold, assigned(read_params(), {"dvg_generator.warm_up": 0}), fused)


def _as_usual(module: nn.Module) -> None:
    """torch's own instance norm, and upsampling before a convolution."""
    for holder in list(module.modules()):
        for name, layer in list(holder.named_children()):
            if isinstance(layer, InstanceNorm):
                setattr(holder, name, nn.InstanceNorm2d(1, layer.eps))
            elif isinstance(layer, Doubling):
                plain = nn.Conv2d(layer.in_channels, layer.out_channels, 3, padding=1, bias=False)
                setattr(holder, name, nn.Sequential(nn.Upsample(scale_factor=2), plain))
    module.to(PLACE).to(memory_format=torch.channels_last)


def train() -> float:
    trainer, steps = _trainer(Device.best(), fused=True), itertools.count()
    return rate(len(trainer.batch(0, 0).inputs), lambda: trainer.step(next(steps)))


def train_baseline() -> float:
    """The same model and losses, on one batch that is already in memory."""
    trainer = _trainer(Device.best(), fused=False)
    _as_usual(trainer.objective)
    drawn = trainer.batch(0, 0)
    return usual_training(trainer.objective, lambda: drawn, len(drawn.inputs))


def sample() -> float:
    decoder, device = Decoder(GeneratorParams.parse(read_params())), Device.best()
    with tempfile.TemporaryDirectory() as folder:
        return SAMPLED / median_seconds(
            lambda: write_pairs(Path(folder), from_noise(decoder, SAMPLED, device), SAMPLED), 1, 3
        )


@torch.no_grad()
def sample_baseline() -> float:
    """Each picture goes to a JPEG file of its own."""
    _as_usual(decoder := Decoder(GeneratorParams.parse(read_params())))
    with tempfile.TemporaryDirectory() as folder, Device.best().autocast():

        def work() -> None:
            for noise in torch.randn(SAMPLED, decoder.latent, device=PLACE).split(32):
                for number, picture in enumerate(itertools.chain(*decoder.from_noise(noise).chunk(2, 1))):
                    save_image(picture, f"{folder}/{number}.jpg")

        return SAMPLED / median_seconds(work, 1, 2)
