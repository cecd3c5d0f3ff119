"""Drawing each fold's pairs from its generator."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from fdrd.core import layout
from fdrd.core.arrays import RowFile, blocks_of
from fdrd.core.params import Params
from fdrd.core.stage import Stage
from fdrd.methods.dvg.autoencoder import Decoder
from fdrd.methods.dvg.pair_inputs import PairInputs
from fdrd.methods.dvg.pairs import write_pairs
from fdrd.methods.dvg.params import GeneratorParams
from fdrd.methods.dvg.translator import Translator, TranslatorParams
from fdrd.model.network_files import restore, weights_file
from fdrd.protocols.folds import Fold
from fdrd.training.batches import seed_of
from fdrd.training.data import TrainingData
from fdrd.training.device import Device
from fdrd.training.driver import Step
from fdrd.training.loop import Log


class SampleParams(Params):
    section = "dvg_sample"

    pairs: int = Field(ge=4, le=10_000_000)


@torch.no_grad()
def from_noise(decoder: Decoder, count: int, device: Device) -> Iterator[Tensor]:
    decoder.to(device.place).to(device.dtype).to(memory_format=torch.channels_last)
    for block in blocks_of(np.arange(count), 512 if device.is_cuda else 16):
        yield decoder.from_noise(torch.randn(len(block), decoder.latent).to(device.place, device.dtype))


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
        if data.cached:
            PairInputs(unfinished, data).cache()
        folder.mkdir(exist_ok=True)
        unfinished.rename(folder / fold.name)

    return Step("sampling", folder.joinpath, sample)
