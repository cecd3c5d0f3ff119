"""facenet-pytorch's MTCNN, whose weights come with that package."""

import math
from collections.abc import Iterator

import numpy as np
from facenet_pytorch import MTCNN

from fdrd.alignment.faces import Face, resize
from fdrd.alignment.images import Pixels

# Its time goes into the search for small faces, so that comes last, and only if need be.
SCALES = ((128, 40), (640, 20), (1920, 20))  # the picture's longer side, and the smallest face
BORDER = 24  # round a head that fills the frame
LOWEST_SCORES = [0.3, 0.3, 0.1]  # of its three networks. As with RetinaFace, caricatures score low


class MtcnnDetector:
    def __init__(self) -> None:
        self._networks = {
            face: MTCNN(min_face_size=face, thresholds=LOWEST_SCORES, device="cpu") for _, face in SCALES
        }

    def __call__(self, pixels: Pixels) -> Iterator[list[Face]]:
        for side, smallest in SCALES:
            yield self._detect(pixels, side, smallest)
            if max(pixels.shape) <= max(2.5 * side, 500):
                return

    def _detect(self, pixels: Pixels, side: int, smallest: int) -> list[Face]:
        scale = side / max(pixels.shape[:2])
        height, width = (max(1, round(length * scale)) for length in pixels.shape[:2])
        canvas = np.pad(resize(pixels, width, height), [(BORDER,), (BORDER,), (0,)], constant_values=128)
        boxes, scores, points = self._networks[smallest].detect(canvas, landmarks=True)
        faces = []
        for box, score, (left_eye, right_eye, *_) in (
            zip(boxes, scores, points, strict=True) if boxes is not None else []
        ):
            x0, y0, x1, y1 = ((box.astype(float) - BORDER) / scale).tolist()
            dx, dy = right_eye - left_eye
            if x1 > x0 and y1 > y0:
                faces.append(Face((x0, y0, x1, y1), float(score), math.atan2(dy, dx)))
        return faces
