"""Generated pairs on disk: one packed file of JPEGs, each with a pair's two pictures side by side."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor

from fdrd.core.manifest import Rows
from fdrd.core.packed import Packed, pack
from fdrd.core.progress import progress

JPEG = [cv2.IMWRITE_JPEG_QUALITY, 95]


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
