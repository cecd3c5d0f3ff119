"""Many small files in one, since DVC is slow on many files and quick on a large one."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np


def pack(contents: Iterable[bytes], folder: Path) -> None:
    offsets = [0]
    with (folder / "bytes.bin").open("wb") as packed:
        for content in contents:
            offsets.append(offsets[-1] + packed.write(content))
    np.save(folder / "offsets.npy", np.array(offsets))


class Packed(Sequence[bytes]):
    def __init__(self, folder: Path) -> None:
        self._file = folder / "bytes.bin"
        self._offsets = np.load(folder / "offsets.npy").tolist()

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, index: Any) -> Any:
        with self._file.open("rb") as file:
            file.seek(self._offsets[index])
            return file.read(self._offsets[index + 1] - self._offsets[index])
