"""Crops made as they are needed. Only each face's place is kept, since CASIA-WebFace's crops take 38 GB."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fdrd.alignment.aligner import Aligner
from fdrd.alignment.batch import locate_all
from fdrd.alignment.faces import Face
from fdrd.alignment.images import reading
from fdrd.core.arrays import Pixels
from fdrd.core.files import replacing
from fdrd.core.machine import cores
from fdrd.core.manifest import Rows
from fdrd.training import workers

PART = 2048  # pictures
NO_FACE, UNREADABLE = 0, -1  # in place of a score


def open_stream(pictures: Sequence[bytes], detector: Path, scratch: Path) -> Stream:
    """The workers share out the search for faces, in parts that a later attempt finds in `scratch`."""
    rows = range(len(pictures))
    parts = {scratch / f"{start}.npy": rows[start : start + PART] for start in rows[::PART]}
    for file in workers.my_share(list(parts)):
        if not file.exists():
            _save_places(file, pictures, parts[file], detector)
    workers.wait_for_all()
    return Stream(pictures, np.concatenate([np.load(file) for file in parts]), detector)


def _save_places(path: Path, pictures: Sequence[bytes], rows: range, detector: Path) -> None:
    """One row a picture: box, score, roll, turns, and five points or NaN."""
    places = np.full((len(rows), 17), np.nan)
    for row, face in enumerate(locate_all(pictures, rows, detector)):
        if isinstance(face, Face):
            numbers = [*face.box, face.score, face.roll, face.turns, *np.ravel(face.points)]
            places[row, : len(numbers)] = numbers
        else:
            places[row, 4] = NO_FACE if face is None else UNREADABLE
    with replacing(path) as file:
        np.save(file, places)


class Stream:
    def __init__(self, pictures: Sequence[bytes], places: NDArray[np.float64], detector: Path) -> None:
        self._pictures, self._places, self._aligner = pictures, places, Aligner.load(detector)
        self._pool = ThreadPoolExecutor(cores())
        self.readable = np.flatnonzero(places[:, 4] != UNREADABLE)

    def __getitem__(self, rows: Rows) -> Pixels:
        parts = self._pool.map(lambda part: list(map(self._crop, part)), np.array_split(rows, cores()))
        return np.stack([crop for part in parts for crop in part])

    def _crop(self, row: int) -> Pixels:
        left, top, right, bottom, score, roll, turns = self._places[row, :7].tolist()
        points = tuple((x, y) for x, y in self._places[row, 7:].reshape(-1, 2).tolist() if np.isfinite(x))
        face = None if score == NO_FACE else Face((left, top, right, bottom), score, roll, int(turns), points)
        with reading(self._pictures[row]) as pixels:
            return self._aligner.settings.of(pixels, face)
