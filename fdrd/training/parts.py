"""Features of every picture, in parts that workers share out and that a later attempt keeps."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor

from fdrd.core.arrays import blocks_of
from fdrd.core.manifest import Rows
from fdrd.core.progress import progress
from fdrd.core.stage import Stage
from fdrd.networks.expert import Features
from fdrd.networks.state import save_tensors
from fdrd.training import workers
from fdrd.training.device import Device

PART = 256
Extractor = Callable[[Rows], Features]


def extract(extractor: Extractor, rows: Rows, device: Device) -> Features:
    """On the CPU, and in half precision, as features are stored."""
    found = []
    # On a CPU, a block's activations should stay in the cache.
    for block in blocks_of(rows, PART if device.is_cuda else 16):
        with torch.no_grad(), device.autocast():
            found.append({name: x.half() for name, x in extractor(block).items()})
    return {name: torch.cat([block[name] for block in found]).cpu() for name in found[0]}


class Parts:
    def __init__(self, stage: Stage, count: int, extractor: Extractor, device: Device) -> None:
        stage.hardware = device.describe()
        self._rows = {
            stage.scratch / f"part-{x[0]}.safetensors": x for x in blocks_of(np.arange(count), PART)
        }
        with workers.together():
            wanted = {x: self._rows[x] for x in workers.my_share(list(self._rows)) if not x.exists()}
            with progress(stage.name, sum(map(len, wanted.values())), "pictures") as bar:
                for file, rows in wanted.items():
                    save_tensors(file, extract(extractor, rows, device))
                    bar.update(len(rows))

    def blocks(self, name: str) -> Iterator[Tensor]:
        for part in self._rows:
            with safe_open(part, "pt") as file:
                yield file.get_tensor(name)

    def joined(self, prefix: str = "") -> Features:
        """The features whose names start with `prefix`, without it."""
        with safe_open(next(iter(self._rows)), "pt") as file:
            names = [name for name in sorted(file.keys()) if name.startswith(prefix)]
        return {name.removeprefix(prefix): torch.cat(list(self.blocks(name))) for name in names}
