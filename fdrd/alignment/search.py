"""Every upright face on a page of any size and shape.

The page is scanned in tiles at several scales for hints. Each hint then gets a closer look at one fixed
size, so a face's box and score do not depend on its own size or on the page's.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import product

import cv2
import numpy as np

from fdrd.alignment.detector import Detector
from fdrd.alignment.faces import Face, rescale, surroundings
from fdrd.alignment.shading import shaded
from fdrd.core.arrays import Pixels

SMALLEST_FACE = 32  # the width, in pixels, down to which faces are sought
SPECK = 20  # what is smaller is more often a letter than a face
STEP = 2  # between scales
WHOLE = 192  # a head that fills a side of this many pixels is at its easiest to find
TILE, OVERLAP = 1024, 96  # a face too large for the overlap is whole at the next scale
CLOSE_FACE, CLOSE_CANVAS = 120, 160
LARGE = 250_000  # pixels
BLANK = 12  # grey levels. A tile with less contrast shows nothing


def upright_faces(detector: Detector, pixels: Pixels) -> list[Face]:
    """The surest first, down to those that hardly are faces."""
    faces: list[Face] = []
    for hint in distinct(_hints(detector, pixels), Face.coincides):
        if any(face.score >= detector.scores.sure and face.overlaps(hint) for face in faces):
            continue  # an eye, or the same face at another scale
        face = closer_look(detector, pixels, hint)
        if face and face.size >= SPECK:
            faces.append(face)
    return distinct(faces, Face.overlaps)


def closer_look(detector: Detector, pixels: Pixels, hint: Face) -> Face | None:
    """The face that lies about where `hint` does."""
    scale = CLOSE_FACE / max(hint.extent)
    part, within = surroundings(pixels, hint, CLOSE_CANVAS / 2 / scale)
    part, expected = _rescaled(part, scale)[:CLOSE_CANVAS, :CLOSE_CANVAS], within.moved(0, 0, scale)

    def look(view: Pixels) -> list[Face]:
        border = 0 if min(view.shape[:2]) > CLOSE_CANVAS - 32 else 8
        found = detector.on_grey(view, border)
        return [face for face in found if face.overlaps(expected) and face.size > expected.size / 2]

    faces = look(part)
    if not faces or faces[0].score < detector.scores.sure:
        faces += look(shaded(part, 1.6))
    if not faces:
        return None
    best = max(faces, key=lambda face: face.score)
    return best.moved(0, 0, 1 / scale).moved(hint.box[0] - within.box[0], hint.box[1] - within.box[1])


def _hints(detector: Detector, pixels: Pixels) -> Iterator[Face]:
    """Shading shows drawn faces, but blurs the smallest away, so those are sought without it."""
    finest = detector.smallest / SMALLEST_FACE
    scale = max(finest / STEP, WHOLE / max(pixels.shape[:2]))
    if scale < 1.25 * finest:
        yield from _scan(detector, _rescaled(pixels, finest), finest, shade=False)
    level = _rescaled(pixels, scale)
    while True:
        yield from _scan(detector, level, scale, shade=True)
        if min(level.shape[:2]) <= WHOLE:  # no face is much larger than the page's shorter side
            return
        level, scale = _rescaled(level, 1 / STEP), scale / STEP


def _scan(detector: Detector, level: Pixels, scale: float, shade: bool) -> Iterator[Face]:
    for rows, columns in product(*map(_spans, level.shape[:2])):
        tile = level[rows, columns]
        if np.ptp(cv2.cvtColor(tile, cv2.COLOR_RGB2GRAY)) < BLANK:
            continue
        for face in detector.on_grey(shaded(tile, 1) if shade else tile, 16):
            if face.score >= detector.scores.hint and face.size >= detector.smallest / 2:
                yield face.moved(columns.start, rows.start, 1 / scale)


def _rescaled(pixels: Pixels, scale: float) -> Pixels:
    """On a large picture, OpenCV's mean over areas is slower than the detector, unless it is halving."""
    height, width = pixels.shape[:2]
    if height * width <= LARGE:
        return rescale(pixels, scale)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    while scale <= 0.5 and min(pixels.shape[:2]) > 2:
        pixels, scale = (
            np.asarray(cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)),
            2 * scale,
        )
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR))


def _spans(length: int) -> list[slice]:
    """The fewest equal tiles that cover `length`, with their overlap."""
    count = max(1, math.ceil((length - OVERLAP) / (TILE - OVERLAP)))
    step = math.ceil((length - OVERLAP) / count)
    return [slice(tile * step, (tile + 1) * step + OVERLAP) for tile in range(count)]


def distinct(faces: Iterable[Face], same: Callable[[Face, Face], bool]) -> list[Face]:
    kept: list[Face] = []
    for face in sorted(faces, key=lambda face: -face.score):
        if not any(same(face, other) for other in kept):
            kept.append(face)
    return kept
