"""RetinaFace, through the retina-face package on ONNX Runtime."""

import math
import os
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnxruntime

from fdrd.alignment.faces import Face, resize
from fdrd.alignment.images import Pixels
from fdrd.core.errors import UserError

os.environ["DEEPFACE_BACKEND_ENGINE"] = "onnx"  # or it would import TensorFlow or torch
with warnings.catch_warnings():  # importing it silences every warning in the process
    from retinaface import RetinaFace
    from retinaface.model import retinaface_onnx_model

WEIGHTS_URL: str = retinaface_onnx_model.WEIGHTS_URLS[0]

# The package's default enlarges a picture to 1024 px, where a head that fills the frame is larger
# than any anchor. Small, with a grey border, it is found twice as often and ten times as fast.
SIDES = (192, 640, 1920)
BORDER = 32
LOWEST_SCORE = 0.05


class RetinaFaceDetector:
    def __init__(self, weights: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # pictures run side by side instead
        options.log_severity_level = 4
        try:
            session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self.model = retinaface_onnx_model.RetinaFace(session)
            self._detect(np.zeros((8, 8, 3), np.uint8), 8)
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise UserError(
                f"{weights} is not a RetinaFace graph in the layout of the retina-face package "
                f"({type(error).__name__}). Name the package's retinaface.onnx, or one like it."
            ) from None

    def __call__(self, pixels: Pixels) -> Iterator[list[Face]]:
        """The faces at each scale, largest faces first, down to those of about 40 px."""
        for side in SIDES:
            yield self._detect(pixels, side)
            if max(pixels.shape) <= 2.5 * side:
                return

    def _detect(self, pixels: Pixels, side: int) -> list[Face]:
        scale = side / max(pixels.shape[:2])
        height, width = (max(1, round(length * scale)) for length in pixels.shape[:2])
        rows, columns = (32 * math.ceil(length / 32) + 2 * BORDER for length in (height, width))
        top, left = (rows - height) // 2, (columns - width) // 2
        canvas = np.full((rows, columns, 3), 128, np.uint8)
        canvas[top : top + height, left : left + width] = resize(pixels, width, height)[..., ::-1]
        faces = []
        for found in RetinaFace.detect_faces(canvas, LOWEST_SCORE, self.model, False).values():
            x0, y0, x1, y1 = ((np.array(found["facial_area"]) - [left, top] * 2) / scale).tolist()
            # The package names eyes as their owner would: the right one is on the picture's left.
            dx, dy = np.subtract(found["landmarks"]["left_eye"], found["landmarks"]["right_eye"])
            if x1 > x0 and y1 > y0:
                faces.append(Face((x0, y0, x1, y1), float(found["score"]), math.atan2(dy, dx)))
        return faces
