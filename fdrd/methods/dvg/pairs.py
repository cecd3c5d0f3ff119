"""Generated pairs on disk: one packed file of JPEGs, each with a pair's two pictures side by side."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from fdrd.core import layout
from fdrd.core.arrays import RowFile, blocks_of
from fdrd.core.manifest import Rows
from fdrd.core.packed import Packed, pack
from fdrd.core.params import Params
from fdrd.core.progress import progress
from fdrd.core.stage import Stage
from fdrd.methods.dvg.autoencoder import Decoder
from fdrd.methods.dvg.params import GeneratorParams
from fdrd.methods.dvg.translator import Translator, TranslatorParams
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


@torch.no_grad()
def from_noise(decoder: Decoder, count: int, device: Device) -> Iterator[Tensor]:
    decoder.to(device.place).to(device.dtype).to(memory_format=torch.channels_last)
    for block in blocks_of(np.arange(count), 512 if device.is_cuda else 16):
        yield decoder.from_noise(torch.randn(len(block), decoder.latent).to(device.place, device.dtype))


def write_pairs(folder: Path, blocks: Iterable[Tensor], count: int) -> None:
    """A block is (pair, both pictures' channels, size, size), between 0 and 1."""

    def encoded() -> Iterator[bytes]:
        with progress("sample", count, "pairs") as bar:
            for pairs in blocks:
                pixels = torch.cat(pairs.mul_(255).round_().byte().chunk(2, 1), 3).permute(0, 2, 3, 1).flip(3)
                for picture in pixels.contiguous().cpu().numpy():
                    yield cv2.imencode(".jpg", picture, JPEG)[1].tobytes()
                bar.update(len(pairs))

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
        params, weights, device = stage.params, weights_file(generators, fold.name), data.device
        count = SampleParams.parse(params).pairs
        torch.manual_seed(seed_of(params["train"]["seed"], "sample", fold.name))
        if params["dvg_photos"]["count"]:
            restore(translator := Translator(TranslatorParams.parse(params)), weights)
            blocks = translator.to(device.place).pairs(RowFile(layout.PHOTOS), count, device)
        else:
            restore(decoder := Decoder(GeneratorParams.parse(params)), weights, "autoencoder.decoder.")
            blocks = from_noise(decoder, count, device)
        write_pairs(unfinished := stage.scratch / f"sampling-{fold.name}", blocks, count)
        folder.mkdir(exist_ok=True)
        unfinished.rename(folder / fold.name)

    return Step("sampling", folder.joinpath, sample)
