"""InsightFace's SCRFD with five landmarks, as an ONNX graph."""

import cv2
import numpy as np
import onnxruntime

from fdrd.alignment.detector import LOWEST_SCORE, Detector, Scores, best_faces
from fdrd.alignment.faces import Face
from fdrd.alignment.images import Pixels

STRIDES = (8, 16, 32)
ANCHORS = 2  # at each place


class Scrfd(Detector):
    name = "scrfd"
    scores = Scores(hint=0.15, doubtful=0.3, likely=0.4, sure=0.65, upright=0.78)
    smallest = 20

    def __init__(self, graph: onnxruntime.InferenceSession) -> None:
        self._graph, self._input = graph, graph.get_inputs()[0].name

    def __call__(self, canvas: Pixels) -> list[Face]:
        scaled = cv2.dnn.blobFromImage(canvas, 1 / 128, mean=(127.5, 127.5, 127.5))
        outputs = self._graph.run(None, {self._input: scaled})
        levels = []
        for level, stride in enumerate(STRIDES):
            # Some graphs' outputs have a batch axis, and others have none.
            scores, reach, points = (output.reshape(-1, output.shape[-1]) for output in outputs[level::3])
            chosen = np.flatnonzero(scores >= LOWEST_SCORE)
            rows, columns = np.divmod(chosen // ANCHORS, canvas.shape[1] // stride)
            place = np.column_stack([columns, rows])
            boxes = stride * np.hstack([place - reach[chosen, :2], place + reach[chosen, 2:]])
            levels.append((boxes, scores[chosen, 0], points[chosen, 2:4] - points[chosen, :2]))
        return best_faces(levels)
