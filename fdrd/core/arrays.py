"""Arrays too large for memory, kept as ordinary .npy files.

Rows are read and written with plain file calls. A memory map would count the whole file against
the process, and turn a full disk into a crash.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]  # (height, width, RGB)


def write_rows(path: Path, count: int, blocks: Iterable[NDArray[Any]]) -> None:
    """Write `count` rows that arrive in blocks."""
    with path.open("wb") as file:
        for block in blocks:
            if not file.tell():
                header = {"descr": block.dtype.str, "fortran_order": False}
                np.lib.format.write_array_header_1_0(file, header | {"shape": (count, *block.shape[1:])})
            file.write(np.ascontiguousarray(block).data)


class RowFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        mapped = np.load(path, mmap_mode="r")
        self.shape, self.dtype, self._start = mapped.shape, mapped.dtype, mapped.offset

    def __len__(self) -> int:
        return int(self.shape[0])

    def __getitem__(self, rows: NDArray[np.int64]) -> NDArray[Any]:
        block = np.empty((len(rows), *self.shape[1:]), self.dtype)
        with self.path.open("rb") as file:
            for row, target in zip(rows.tolist(), block, strict=True):
                file.seek(self._start + row * target.nbytes)
                file.readinto(target.data)
        return block


def blocks_of(rows: NDArray[np.int64], size: int) -> list[NDArray[np.int64]]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]
