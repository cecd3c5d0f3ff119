"""What a face detector offers: one look at one small canvas. search.py takes it over whole pages."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray

from fdrd.alignment.faces import Face, points_of
from fdrd.core.arrays import Pixels
from fdrd.core.errors import UserError

Array = NDArray[Any]
LOWEST_SCORE = 0.05  # caricatures score low
SAME_FACE = 0.4  # the intersection over union at which two boxes are one face


@dataclass(frozen=True)
class Scores:
    """Detectors score on scales of their own."""

    hint: float  # worth a closer look
    doubtful: float  # may be a face
    likely: float  # a face, even if nobody has said that the picture holds one
    sure: float  # no need to look for a better one
    upright: float  # more than a face on its side or upside down gets


class Detector:
    name: ClassVar[str]
    scores: ClassVar[Scores]
    smallest: ClassVar[int]  # the width, in pixels, down to which it finds faces

    def __call__(self, canvas: Pixels) -> list[Face]:
        """The faces on a canvas whose sides are multiples of 32, the surest first."""
        raise NotImplementedError

    def glances(self, pixels: Pixels) -> Iterator[list[Face]]:
        """The faces in a data set's upright picture, at a few scales, the largest faces first.

        The papers' data sets are cropped by this quick way. A detector without one is given a full search.
        """
        return iter(())

    def on_grey(self, pixels: Pixels, border: int) -> list[Face]:
        """A head that fills the frame is found more often with a border round it."""
        height, width = pixels.shape[:2]
        rows, columns = (32 * math.ceil((length + 2 * border) / 32) for length in (height, width))
        top, left = (rows - height) // 2, (columns - width) // 2
        canvas = np.full((rows, columns, 3), 128, np.uint8)
        canvas[top : top + height, left : left + width] = pixels
        return [face.moved(-left, -top) for face in self(canvas)]


class GraphDetector(Detector):
    def __init__(self, graph: onnxruntime.InferenceSession) -> None:
        self._graph, self._input = graph, graph.get_inputs()[0].name

    def _run(self, batch: Array) -> list[Array]:
        return list(self._graph.run(None, {self._input: batch}))


def not_a_detector(weights: Path) -> UserError:
    return UserError(
        f"{weights} is not a RetinaFace graph in the layout of the retina-face package, nor an SCRFD "
        "graph with landmarks. Name a file like its retinaface.onnx, or InsightFace's det_500m.onnx."
    )


def best_faces(levels: Sequence[tuple[Array, Array, Array]]) -> list[Face]:
    """One face for each cluster of boxes. A level has boxes, scores, and five landmarks a box."""
    boxes, scores, landmarks = (np.concatenate(parts).astype(float) for parts in zip(*levels, strict=True))
    extents = boxes[:, 2:] - boxes[:, :2]
    kept = cv2.dnn.NMSBoxes(np.hstack([boxes[:, :2], extents]).tolist(), scores.tolist(), 0, SAME_FACE)
    rows = [row for row, extent in zip(kept, extents[list(kept)].tolist(), strict=True) if min(extent) >= 1]
    boxes, scores, landmarks = boxes[rows], scores[rows], landmarks[rows]
    across, down = (landmarks[:, 1] - landmarks[:, 0]).T  # from eye to eye
    found = boxes.tolist(), scores.tolist(), np.arctan2(down, across).tolist(), points_of(boxes, landmarks)
    return [Face(tuple(box), score, roll, 0, points) for box, score, roll, points in zip(*found, strict=True)]
