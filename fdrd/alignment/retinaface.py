"""RetinaFace, as an ONNX graph in the layout of the retina-face package."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fdrd.alignment.detector import LOWEST_SCORE, GraphDetector, Scores, best_faces
from fdrd.alignment.faces import Face, rescale
from fdrd.core.arrays import Pixels

ANCHORS = {32: (512, 256), 16: (128, 64), 8: (32, 16)}  # each stride's square anchors
FIRST_CENTRE = 7.5
# The package's default enlarges a picture to 1024 px, where a head that fills the frame is larger
# than any anchor. Small, with a grey border, it is found twice as often and ten times as fast.
SIDES = (192, 640, 1920)


class RetinaFace(GraphDetector):
    name = "retinaface"
    scores = Scores(hint=0.05, doubtful=0.25, likely=0.5, sure=0.9, upright=1)
    smallest = 28

    def __call__(self, canvas: Pixels) -> list[Face]:
        outputs = self._run(canvas[None].astype(np.float32))
        last_pixel = np.array([canvas.shape[1] - 1, canvas.shape[0] - 1] * 2)
        levels = []
        for level, (stride, sides) in enumerate(ANCHORS.items()):
            classes, shifts, points = (output[0] for output in outputs[3 * level : 3 * level + 3])
            scores = classes[..., 2:]  # the first two are the anchors' backgrounds
            chosen = rows, columns, anchors = np.nonzero(scores >= LOWEST_SCORE)
            shifts = shifts.reshape(*scores.shape, 4)[chosen]
            points = points.reshape(*scores.shape, 5, 2)[chosen]
            side = np.take(sides, anchors)[:, None]
            anchor = np.column_stack([columns, rows]) * stride + FIRST_CENTRE
            centre = anchor + shifts[:, :2] * side
            half = (np.exp(shifts[:, 2:]) * side - 1) / 2
            boxes = np.hstack([centre - half, centre + half]).clip(0, last_pixel)
            levels.append((boxes, scores[chosen], anchor[:, None] + points * side[:, None]))
        # In whole pixels, as the package gives them.
        return [
            replace(face, box=tuple(np.floor(face.box).tolist())).with_landmarks(face.landmarks)
            for face in best_faces(levels)
        ]

    def glances(self, pixels: Pixels) -> Iterator[list[Face]]:
        for side in SIDES:
            scale = side / max(pixels.shape[:2])
            yield [face.moved(0, 0, 1 / scale) for face in self.on_grey(rescale(pixels, scale), 32)]
            if max(pixels.shape) <= 2.5 * side:
                return
