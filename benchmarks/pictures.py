"""From files to crops, and to names, in pictures a second. Baselines get an even sample of the files."""

import os
import time
from collections import deque
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.measure import median_seconds
from fdrd.alignment.batch import align_all
from fdrd.core import layout
from fdrd.datasets.listing import files_under
from fdrd.pretraining.corpus import Files

SAMPLE = 100


def _files(folder: str, most: int | None = None) -> list[str]:
    files = [str(file) for file in files_under(Path(folder))]
    return files[:: max(1, len(files) // most)] if most else files


def align(folder: str) -> float:
    """Includes starting the workers."""
    files = _files(folder)
    return len(files) / median_seconds(lambda: deque(align_all(Files(files), layout.DETECTOR), 0), 0, 1)


def _default_extractor() -> Any:
    os.environ["DEEPFACE_BACKEND_ENGINE"] = "onnx"
    import onnxruntime
    from retinaface import RetinaFace
    from retinaface.model import retinaface_onnx_model

    model = retinaface_onnx_model.RetinaFace(onnxruntime.InferenceSession(layout.DETECTOR / "detector.onnx"))
    return lambda file: [
        cv2.resize(x, (160, 160)) for x in RetinaFace.extract_faces(file, model=model) if x.size
    ]


def align_baseline(folder: str) -> float:
    files, extract = _files(folder, SAMPLE), _default_extractor()
    extract(files[0])
    return len(files) / median_seconds(lambda: list(map(extract, files)), 0, 1)


def identify(folder: str) -> float:
    from fdrd import Recognizer

    files, recognizer = _files(folder, 3 * SAMPLE), Recognizer("bundle")
    recognizer.identify(files[0], "people.gallery")
    return len(files) / median_seconds(lambda: recognizer.identify(files, "people.gallery"), 0, 1)


def identify_baseline(folder: str) -> float:
    """It embeds nothing where it finds no face, which flatters it."""
    import torch
    from facenet_pytorch import fixed_image_standardization

    from benchmarks.networks import facenet

    files, extract, net = _files(folder, SAMPLE), _default_extractor(), facenet()
    gallery = torch.randn(100, 512)

    @torch.no_grad()
    def name(file: str) -> list[int]:
        crops = (torch.from_numpy(np.ascontiguousarray(crop.transpose(2, 0, 1))) for crop in extract(file))
        return [int((gallery @ net(fixed_image_standardization(x[None].float()))[0]).argmax()) for x in crops]

    name(files[0])
    began = time.perf_counter()
    deque(map(name, files), 0)
    return len(files) / (time.perf_counter() - began)
