"""From files to crops, in pictures a second."""

import os
from collections import deque
from pathlib import Path
from typing import Any

import cv2

from benchmarks.measure import median_seconds
from fdrd.alignment.batch import align_all
from fdrd.core import layout
from fdrd.core.onnx_session import open_session
from fdrd.core.threads import in_order
from fdrd.datasets.listing import files_under
from fdrd.pretraining.corpus import Files


def sample_of(folder: str, most: int | None = None) -> list[str]:
    files = [str(file) for file in files_under(Path(folder))]
    return files[:: max(1, len(files) // most)][:most] if most else files


def align(folder: str) -> float:
    """Includes starting the workers."""
    files = sample_of(folder)
    return len(files) / median_seconds(lambda: deque(align_all(Files(files), layout.DETECTOR), 0), 0, 1)


def align_baseline(folder: str) -> float:
    """retina-face's own call, told not to enlarge the pictures, on a file for each core."""
    os.environ["DEEPFACE_BACKEND_ENGINE"] = "onnx"
    from retinaface import RetinaFace
    from retinaface.model import retinaface_onnx_model

    model = retinaface_onnx_model.RetinaFace(
        open_session(layout.DETECTOR / "detector.onnx", fixed_shapes=False)
    )

    def extract(file: str) -> list[Any]:
        faces = RetinaFace.extract_faces(file, model=model, allow_upscaling=False)
        return [cv2.resize(face, (160, 160)) for face in faces if face.size]

    files = sample_of(folder)
    extract(files[0])
    return len(files) / median_seconds(lambda: deque(in_order(extract, files), 0), 0, 1)
