"""facenet-pytorch's MTCNN, whose weights come with that package."""

import math
import os
import warnings
from collections.abc import Iterator
from unittest.mock import patch

import numpy as np
from facenet_pytorch import MTCNN

from fdrd.alignment.detector import Detector, Scores
from fdrd.alignment.faces import Face, rescale
from fdrd.core.arrays import Pixels

# Its time goes into the search for small faces, so that comes last, and only if need be.
SCALES = ((128, 40), (640, 20), (1920, 20))  # the picture's longer side, and the smallest face
BORDER = 24  # round a head that fills the frame
LOWEST_SCORES = [0.3, 0.3, 0.1]  # of its three networks. As with RetinaFace, caricatures score low


class Mtcnn(Detector):
    name = "mtcnn"
    scores = Scores(hint=0.5, doubtful=0.7, likely=0.85, sure=0.9, upright=1)
    smallest = 20

    def __init__(self) -> None:
        # torch's safe reader refuses its weights' old format. They are as safe as the package's own code.
        with (
            patch.dict(os.environ, TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD="1"),
            warnings.catch_warnings(action="ignore"),
        ):
            self._networks = {
                face: MTCNN(min_face_size=face, thresholds=LOWEST_SCORES, device="cpu") for _, face in SCALES
            }

    def __call__(self, canvas: Pixels) -> list[Face]:
        return sorted(self._detect(canvas, self.smallest), key=lambda face: -face.score)

    def glances(self, pixels: Pixels) -> Iterator[list[Face]]:
        for side, smallest in SCALES:
            scale = side / max(pixels.shape[:2])
            canvas = np.pad(rescale(pixels, scale), [(BORDER,), (BORDER,), (0,)], constant_values=128)
            yield [face.moved(-BORDER, -BORDER, 1 / scale) for face in self._detect(canvas, smallest)]
            if max(pixels.shape) <= max(2.5 * side, 500):
                return

    def _detect(self, canvas: Pixels, smallest: int) -> list[Face]:
        boxes, scores, points = self._networks[smallest].detect(canvas, landmarks=True)
        if boxes is None:
            return []
        faces = []
        for box, score, landmarks in zip(boxes, scores, points, strict=True):
            x0, y0, x1, y1 = box.astype(float).tolist()
            dx, dy = landmarks[1] - landmarks[0]
            if x1 > x0 and y1 > y0:
                faces.append(
                    Face((x0, y0, x1, y1), float(score), math.atan2(dy, dx)).with_landmarks(landmarks)
                )
        return faces
