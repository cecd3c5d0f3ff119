"""Labelled photos that stay on disk: identity folders, or insightface's train.rec."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fdrd.core.errors import UserError
from fdrd.core.manifest import Rows
from fdrd.datasets.listing import files_under, looks_like_picture, subfolders


@dataclass(frozen=True)
class Corpus:
    pictures: Sequence[bytes]
    labels: Rows


class Files(Sequence[bytes]):
    def __init__(self, paths: list[str]) -> None:
        self.paths = paths

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: Any) -> Any:
        return Path(self.paths[index]).read_bytes()


class Records(Sequence[bytes]):
    """MXNet's RecordIO. The .idx file gives each key's offset; record 0 may say where pictures end."""

    MAGIC = struct.pack("<I", 0xCED7230A)

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            index: Any = np.loadtxt(path.with_suffix(".idx"), np.int64, ndmin=2).tolist()
            offsets = dict(index)
        except OSError, ValueError:
            raise UserError(
                f"{path} needs its index, {path.with_suffix('.idx').name}, whole and beside it."
            ) from None
        labels, picture = self._read(offsets[0]) if 0 in offsets else ((), b"?")
        keys = sorted(offsets) if picture else [key for key in sorted(offsets) if 0 < key < labels[0]]
        self.offsets = [offsets[key] for key in keys]

    def __len__(self) -> int:
        return len(self.offsets)

    def __getitem__(self, index: Any) -> Any:
        return self._read(self.offsets[index])[1]

    def labels(self) -> Rows:
        return np.array([self._read(offset)[0][0] for offset in self.offsets], np.int64)

    def _read(self, offset: int) -> tuple[tuple[float, ...], bytes]:
        parts = []  # a payload that holds the magic number is stored cut at those places
        with self.path.open("rb") as file:
            file.seek(offset)
            while True:
                frame = file.read(8)
                continuation, length = divmod(int.from_bytes(frame[4:], "little"), 1 << 29)
                parts.append(file.read(length + -length % 4)[:length])
                if frame[:4] != self.MAGIC or len(frame) < 8 or len(parts[-1]) < length:
                    raise UserError(
                        f"{self.path} is damaged or cut off near byte {offset}. Download it again."
                    )
                if continuation in (0, 3):
                    break
        payload = self.MAGIC.join(parts)
        count, label = struct.unpack_from("<If", payload)
        return struct.unpack_from(f"<{count}f", payload, 24) or (label,), payload[24 + 4 * count :]


def open_corpus(source: Path) -> Corpus:
    record = source if source.suffix == ".rec" else source / "train.rec"
    pictures: Sequence[bytes]
    if record.is_file():
        pictures = Records(record)
        labels = pictures.labels()
    else:
        people = [
            [str(file) for file in files_under(person) if looks_like_picture(file)]
            for person in (subfolders(source) if source.is_dir() else [])
        ]
        pictures = Files([path for person in people for path in person])
        labels = np.repeat(np.arange(len(people)), list(map(len, people)))
    people_found, labels = np.unique(labels, return_inverse=True)
    if len(people_found) < 2:
        raise UserError(
            f"pretrain.source ({source}) has pictures of fewer than two people. Name a folder with one "
            "subfolder per person, or one with insightface's train.rec and train.idx."
        )
    return Corpus(pictures, labels)
