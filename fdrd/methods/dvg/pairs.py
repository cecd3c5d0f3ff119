"""Generated pairs on disk: one packed file of JPEGs, each with a pair's two pictures side by side."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from fdrd.core.manifest import Rows
from fdrd.core.packed import Packed, pack
from fdrd.core.params import Params
from fdrd.core.progress import progress
from fdrd.core.stage import Stage
from fdrd.methods.dvg.autoencoder import Decoder
from fdrd.methods.dvg.params import GeneratorParams
from fdrd.model.network_files import restore, weights_file
from fdrd.protocols.folds import Fold
from fdrd.training.batches import seed_of
from fdrd.training.data import TrainingData
from fdrd.training.device import Device
from fdrd.training.driver import Step
from fdrd.training.loop import Log

JPEG = [cv2.IMWRITE_JPEG_QUALITY, 95]


class SampleParams(Params):
    section = "dvg_sample"

    pairs: int = Field(ge=4, le=10_000_000)


def write_pairs(folder: Path, decoder: Decoder, count: int, seed: int, device: Device) -> None:
    decoder.to(device.place).to(device.dtype).to(memory_format=torch.channels_last)
    random, size = torch.Generator().manual_seed(seed), 512 if device.is_cuda else 16

    def encoded() -> Iterator[bytes]:
        with progress("sample", count, "pairs") as bar:
            for start in range(0, count, size):
                noise = torch.randn(min(size, count - start), decoder.latent, generator=random)
                with torch.no_grad():
                    pairs = decoder.from_noise(noise.to(device.place, device.dtype))
                pixels = torch.cat(pairs.mul_(255).round_().byte().chunk(2, 1), 3).permute(0, 2, 3, 1).flip(3)
                for picture in pixels.contiguous().cpu().numpy():
                    yield cv2.imencode(".jpg", picture, JPEG)[1].tobytes()
                bar.update(len(noise))

    folder.mkdir(parents=True, exist_ok=True)
    pack(encoded(), folder)


class Pairs:
    def __init__(self, folder: Path) -> None:
        self._packed = Packed(folder)

    def __len__(self) -> int:
        return len(self._packed)

    def __getitem__(self, rows: Rows) -> Tensor:
        """uint8 (modality, pair, size, size, RGB)."""
        decoded = [
            cv2.imdecode(np.frombuffer(self._packed[row], np.uint8), cv2.IMREAD_COLOR_RGB) for row in rows
        ]
        return torch.stack(torch.from_numpy(np.array(decoded)).chunk(2, 2))


def sampling(generators: Path, folder: Path) -> Step:
    def sample(stage: Stage, data: TrainingData, fold: Fold, log: Log) -> None:
        decoder, count = Decoder(GeneratorParams.parse(stage.params)), SampleParams.parse(stage.params).pairs
        restore(decoder, weights_file(generators, fold.name), "autoencoder.decoder.")
        unfinished = stage.scratch / f"sampling-{fold.name}"
        seed = seed_of(stage.params["train"]["seed"], "sample", fold.name)
        write_pairs(unfinished, decoder, count, seed, data.device)
        folder.mkdir(exist_ok=True)
        unfinished.rename(folder / fold.name)

    return Step("sampling", folder.joinpath, sample)
