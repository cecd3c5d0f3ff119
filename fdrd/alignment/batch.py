"""Aligning a whole data set, on every core."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TypeVar

import cv2
from joblib import Parallel, delayed

from fdrd.alignment.aligner import Aligner
from fdrd.alignment.faces import Face
from fdrd.alignment.images import BadPicture, Pixels, read_picture
from fdrd.core.machine import cores
from fdrd.core.progress import progress

BLOCK = 32
Result = TypeVar("Result")
Work = Callable[[Aligner, bytes, Face | None], Result]


def align_all(
    pictures: Sequence[bytes], detector: Path, known: Mapping[int, Face] | None = None
) -> Iterator[tuple[Pixels, Face | None]]:
    """Each picture's crop and main face, in order. None marks a fallback crop.

    The detector is not asked about a picture whose face is `known`.
    """
    return _spread(_align, pictures, detector, known or {})


def locate_all(pictures: Sequence[bytes], detector: Path) -> Iterator[Face | BadPicture | None]:
    """Each picture's main face, or why the picture cannot be read."""
    return _spread(_locate, pictures, detector, {})


def _align(aligner: Aligner, picture: bytes, known: Face | None) -> tuple[Pixels, Face | None]:
    pixels = read_picture(picture)
    face = known or aligner.main_face(pixels)
    return aligner.crop(pixels, face), face


def _locate(aligner: Aligner, picture: bytes, known: Face | None) -> Face | BadPicture | None:
    try:
        return known or aligner.main_face(read_picture(picture))
    except BadPicture as problem:
        return problem


def _spread(
    work: Work[Result], pictures: Sequence[bytes], detector: Path, known: Mapping[int, Face]
) -> Iterator[Result]:
    """Processes, since the detector's package sorts its boxes in pure Python."""
    count = len(pictures)
    workers = min(cores(), 1 + count // 300)  # a worker takes a second to start
    blocks = (
        [(pictures[i], known.get(i)) for i in range(start, min(start + BLOCK, count))]
        for start in range(0, count, BLOCK)
    )
    jobs = (delayed(_work_on)(work, block, detector.resolve()) for block in blocks)
    with progress("align", count, "pictures") as bar:
        for results in Parallel(workers, return_as="generator", batch_size=1)(jobs):
            bar.update(len(results))
            yield from results


def _work_on(work: Work[Result], pictures: list[tuple[bytes, Face | None]], detector: Path) -> list[Result]:
    return [work(_aligner(detector), *picture) for picture in pictures]


@cache
def _aligner(detector: Path) -> Aligner:
    cv2.setNumThreads(1)
    return Aligner.load(detector)
