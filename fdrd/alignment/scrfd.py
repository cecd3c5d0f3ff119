"""InsightFace's SCRFD with five landmarks, as an ONNX graph."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from fdrd.alignment.detector import LOWEST_SCORE, GraphDetector, Scores, best_faces
from fdrd.alignment.faces import Face
from fdrd.core.arrays import Pixels

STRIDES = (8, 16, 32)
ANCHORS = 2  # at each place
SCALED = (np.arange(256, dtype=np.float32) - 127.5) / 128  # the input for each grey level


class Scrfd(GraphDetector):
    name = "scrfd"
    scores = Scores(hint=0.15, doubtful=0.3, likely=0.4, sure=0.65, upright=0.78)
    smallest = 20

    def __call__(self, canvas: Pixels) -> list[Face]:
        height, width = canvas.shape[:2]
        planes = np.empty((1, 3, height, width), np.float32)
        for plane, channel in zip(planes[0], cv2.split(canvas), strict=True):
            cv2.LUT(channel, SCALED, plane)
        outputs = self._run(planes)
        # Some graphs' outputs have a batch axis, and others have none.
        scores, reach, points = (
            np.concatenate([x.reshape(-1, x.shape[-1]) for x in outputs[start : start + 3]])
            for start in (0, 3, 6)
        )
        chosen = np.flatnonzero(scores >= LOWEST_SCORE)
        place, stride = (x[chosen] for x in _anchors(height, width))
        boxes = stride * np.hstack([place - reach[chosen, :2], place + reach[chosen, 2:]])
        landmarks = stride[:, None] * (place[:, None] + points[chosen].reshape(-1, 5, 2))
        return best_faces([(boxes, scores[chosen, 0], landmarks)])


@lru_cache(maxsize=32)
def _anchors(height: int, width: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each anchor's column and row in its own level, and that level's stride."""
    levels = [
        np.indices((height // x, width // x))[::-1].reshape(2, -1).T.repeat(ANCHORS, 0) for x in STRIDES
    ]
    return np.concatenate(levels), np.repeat(STRIDES, list(map(len, levels)))[:, None]
