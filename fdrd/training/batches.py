"""Batches as a function of the step, so that resuming needs no sampler state."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from fdrd.core.arrays import RowFile
from fdrd.core.files import digest
from fdrd.core.manifest import Rows
from fdrd.networks.backbone import normalise
from fdrd.networks.expert import with_mirror
from fdrd.training.augment import AugmentParams, augment
from fdrd.training.device import Device


@dataclass(frozen=True)
class Batch:
    inputs: Tensor
    samples: Tensor  # each input's place among the method's training pictures
    pixels: Tensor | None = None  # for a method that asks for them: the inputs of the whole backbone
    progress: float = 0.0  # the share of all steps that has been taken


def seed_of(*parts: object) -> int:
    return int(digest(*parts)[:15], 16)


def take(count: int, start: int, size: int, seed: int) -> Rows:
    """Places `start` to `start + size` of an endless run of shuffles of range(count)."""
    laps, places = np.divmod(np.arange(start, start + size), count)
    return np.concatenate([_shuffle(count, seed, lap)[places[laps == lap]] for lap in np.unique(laps)])


@lru_cache(maxsize=8)
def _shuffle(count: int, seed: int, lap: int) -> Rows:
    return np.random.default_rng([seed, lap]).permutation(count)


def as_input(pictures: Tensor, device: Device) -> Tensor:
    return pictures.to(device.place, device.dtype, memory_format=torch.channels_last)


class Crops:
    """A network's input, from the packed crops."""

    def __init__(self, file: Path, device: Device) -> None:
        self.rows, self.device = RowFile(file), device

    def _read(self, rows: Rows) -> Tensor:
        return self.device.put(torch.from_numpy(self.rows[rows]))

    def views(self, rows: Rows, mirror: bool) -> Tensor:
        """The pictures, then if asked their mirror images."""
        return as_input(normalise(with_mirror(self._read(rows), mirror)), self.device)

    def augmented(self, rows: Rows, params: AugmentParams) -> Tensor:
        return as_input(augment(self._read(rows), params), self.device)


class CachedMaps(Crops):
    """The input of a network's later blocks, from a file of (picture, plain or mirrored, map)."""

    def views(self, rows: Rows, mirror: bool) -> Tensor:
        # Under autocast to bfloat16, torch.cat would refuse these maps of half precision.
        maps = self._read(rows)[:, : 1 + mirror].transpose(0, 1).flatten(0, 1)
        return as_input(maps.permute(0, 3, 1, 2), self.device)

    def augmented(self, rows: Rows, params: AugmentParams) -> Tensor:
        """Mirroring is the only change that needs no pixels."""
        sides = torch.randint(2, (len(rows),))
        maps = self.device.put(torch.from_numpy(self.rows[rows])[torch.arange(len(rows)), sides])
        return as_input(maps.permute(0, 3, 1, 2), self.device)
