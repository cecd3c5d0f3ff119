"""Aligning a whole data set, on every core."""

from collections.abc import Callable, Iterator, Sequence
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


def align_all(pictures: Sequence[bytes], detector: Path) -> Iterator[tuple[Pixels, Face | None]]:
    """Each picture's crop and main face, in order. None marks a fallback crop."""
    return _spread(_align, pictures, detector)


def locate_all(pictures: Sequence[bytes], detector: Path) -> Iterator[Face | BadPicture | None]:
    """Each picture's main face, or why the picture cannot be read."""
    return _spread(_locate, pictures, detector)


def _align(aligner: Aligner, picture: bytes) -> tuple[Pixels, Face | None]:
    pixels = read_picture(picture)
    face = aligner.main_face(pixels)
    return aligner.crop(pixels, face), face


def _locate(aligner: Aligner, picture: bytes) -> Face | BadPicture | None:
    try:
        return aligner.main_face(read_picture(picture))
    except BadPicture as problem:
        return problem


def _spread(
    work: Callable[[Aligner, bytes], Result], pictures: Sequence[bytes], detector: Path
) -> Iterator[Result]:
    """Processes, since the detector's package sorts its boxes in pure Python."""
    count = len(pictures)
    workers = min(cores(), 1 + count // 300)  # a worker takes a second to start
    blocks = (
        [pictures[i] for i in range(start, min(start + BLOCK, count))] for start in range(0, count, BLOCK)
    )
    jobs = (delayed(_work_on)(work, block, detector.resolve()) for block in blocks)
    with progress("align", count, "pictures") as bar:
        for results in Parallel(workers, return_as="generator", batch_size=1)(jobs):
            bar.update(len(results))
            yield from results


def _work_on(work: Callable[[Aligner, bytes], Result], pictures: list[bytes], detector: Path) -> list[Result]:
    return [work(_aligner(detector), picture) for picture in pictures]


@cache
def _aligner(detector: Path) -> Aligner:
    cv2.setNumThreads(1)
    return Aligner.load(detector)
