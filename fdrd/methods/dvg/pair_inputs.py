"""Generated pairs as a network takes them. They go through a cached trunk once, as real pictures do."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from fdrd.core.arrays import RowFile, blocks_of, write_rows
from fdrd.core.manifest import Rows
from fdrd.core.progress import progress
from fdrd.methods.dvg.autoencoder import as_backbone_input
from fdrd.methods.dvg.pairs import Pairs
from fdrd.model.network import Untuned
from fdrd.networks.expert import Features
from fdrd.training.data import TrainingData
from fdrd.training.parts import PART, extract

TRUNK, DETAIL = "trunk.npy", "detail.npy"


class PairInputs:
    """Tensors are (pair, modality, ...)."""

    def __init__(self, folder: Path, data: TrainingData) -> None:
        self._folder, self._pairs, self._data = folder, Pairs(folder), data

    def __len__(self) -> int:
        return len(self._pairs)

    def __getitem__(self, rows: Rows) -> Tensor:
        return (
            self._stored(TRUNK, rows).to(self._data.device.dtype) if self._data.cached else self._pixels(rows)
        )

    def cached_features(self, rows: Rows) -> Features:
        """The detail, if a cached block gives it."""
        return {"detail": self._stored(DETAIL, rows)} if (self._folder / DETAIL).exists() else {}

    def cache(self) -> None:
        data = self._data
        details: list[NDArray[np.float16]] = []
        network = Untuned(data.backbone, data.size, cached=data.cached).to(data.device.place)

        def extractor(rows: Rows) -> Features:
            frozen, early = network.run_trunk(self._pixels(rows).flatten(0, 1), done=0)
            return {name: x.unflatten(0, (-1, 2)) for name, x in (early | {"trunk": frozen}).items()}

        def maps() -> Iterator[NDArray[np.float16]]:
            with progress("trunk", len(self), "pairs") as bar:
                for rows in blocks_of(np.arange(len(self)), PART):
                    found = extract(extractor, rows, data.device)
                    yield found.pop("trunk").numpy()
                    details.extend(x.numpy() for x in found.values())
                    bar.update(len(rows))

        write_rows(self._folder / TRUNK, len(self), maps())
        if details:
            write_rows(self._folder / DETAIL, len(self), details)

    def _pixels(self, rows: Rows) -> Tensor:
        device = self._data.device
        pixels = device.put(self._pairs[rows].transpose(0, 1).flatten(0, 1)).permute(0, 3, 1, 2)
        inputs = as_backbone_input(pixels / 255, self._data.size).to(device.dtype)
        return torch.unflatten(inputs, 0, (-1, 2))

    def _stored(self, name: str, rows: Rows) -> Tensor:
        return self._data.device.put(torch.from_numpy(RowFile(self._folder / name)[rows]))
