"""Aligning a whole data set, on every core."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import cv2

from fdrd.alignment.aligner import Aligner
from fdrd.alignment.faces import Face
from fdrd.alignment.images import BadPicture, reading
from fdrd.core.arrays import Pixels
from fdrd.core.progress import progress
from fdrd.core.threads import in_order


def align_all(
    pictures: Sequence[bytes], detector: Path, known: Mapping[int, Face] | None = None
) -> Iterator[tuple[Pixels, Face | None]]:
    """Each picture's crop and main face, in order. None marks a fallback crop.

    The detector is not asked about a picture whose face is `known`.
    """
    aligner = Aligner.load(detector)

    def align(row: int) -> tuple[Pixels, Face | None]:
        with reading(pictures[row]) as pixels:
            face = (known or {}).get(row) or aligner.main_face(pixels)
            return aligner.settings.of(pixels, face), face

    return _each(align, range(len(pictures)))


def locate_all(pictures: Sequence[bytes], rows: range, detector: Path) -> Iterator[Face | BadPicture | None]:
    """The main face of each picture in `rows`, or why the picture cannot be read."""
    aligner = Aligner.load(detector)

    def locate(row: int) -> Face | BadPicture | None:
        try:
            with reading(pictures[row]) as pixels:
                return aligner.main_face(pixels)
        except BadPicture as problem:
            return BadPicture(str(problem))  # without its traceback, which holds the pixels

    return _each(locate, rows)


def _each[Result](work: Callable[[int], Result], rows: range) -> Iterator[Result]:
    cv2.setNumThreads(1)  # pictures run side by side instead
    with progress("align", len(rows), "pictures") as bar:
        for result in in_order(work, rows):
            bar.update()
            yield result
