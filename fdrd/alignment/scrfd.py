"""InsightFace's SCRFD with five landmarks, as an ONNX graph."""

import cv2
import numpy as np

from fdrd.alignment.detector import LOWEST_SCORE, GraphDetector, Scores, best_faces
from fdrd.alignment.faces import Face
from fdrd.core.arrays import Pixels

STRIDES = (8, 16, 32)
ANCHORS = 2  # at each place


class Scrfd(GraphDetector):
    name = "scrfd"
    scores = Scores(hint=0.15, doubtful=0.3, likely=0.4, sure=0.65, upright=0.78)
    smallest = 20

    def __call__(self, canvas: Pixels) -> list[Face]:
        scaled = cv2.dnn.blobFromImage(canvas, 1 / 128, mean=(127.5, 127.5, 127.5))
        outputs = self._run(scaled)
        levels = []
        for level, stride in enumerate(STRIDES):
            # Some graphs' outputs have a batch axis, and others have none.
            scores, reach, points = (output.reshape(-1, output.shape[-1]) for output in outputs[level::3])
            chosen = np.flatnonzero(scores >= LOWEST_SCORE)
            rows, columns = np.divmod(chosen // ANCHORS, canvas.shape[1] // stride)
            place = np.column_stack([columns, rows])
            boxes = stride * np.hstack([place - reach[chosen, :2], place + reach[chosen, 2:]])
            landmarks = stride * (place[:, None] + points[chosen].reshape(-1, 5, 2))
            levels.append((boxes, scores[chosen, 0], landmarks))
        return best_faces(levels)
