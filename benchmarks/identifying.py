"""From files to names, in files a second: the ready models, and insightface with the same networks."""

import json
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.pictures import sample_of
from fdrd import Recognizer
from fdrd.alignment.faces import Face
from fdrd.core.machine import cores

BATCH = 16  # of the baseline's transformer
SIZES = (128, 160, 192, 256, 320, 480, 640, 960, 1280, 1920, 2560, 3200)  # of its detector
AS_MANY = 0.98  # of our faces, some of which are none


def _rate(work: Callable[[list[str]], object], folder: str, count: int) -> float:
    files = sample_of(folder, count)
    work(files[:2])
    began = time.perf_counter()
    work(files)
    return len(files) / (time.perf_counter() - began)


def identify(model: str, folder: str, count: int) -> float:
    recognizer = Recognizer(model)
    return _rate(lambda files: recognizer.identify(files, f"../{model}.gallery"), folder, count)


def _finder(side: int, threads: int) -> Callable[[str], tuple[Any, list[Any]]]:
    """It gives a file's pixels, and its faces with their features."""
    import onnxruntime

    from benchmarks.naming.peer import LOWEST_SCORE, face_analysis

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    analysis = face_analysis(Path(f"../insightface-{time.time_ns()}"), sess_options=options)
    analysis.prepare(-1, det_thresh=LOWEST_SCORE, det_size=(side, side))
    return lambda file: (pixels := cv2.imread(file), analysis.get(pixels))


def detector_size(model: str, folder: str, count: int) -> str:
    """The baseline's smallest, and so quickest, at which it finds as many faces. Or else its best."""
    files, shares = sample_of(folder, count), {}
    ours = Recognizer(model).embed(files, all_faces=True).results
    for side in SIZES:
        with ThreadPoolExecutor(cores()) as pool:
            found = pool.map(_finder(side, 1), files)
            theirs = {
                x: [Face(tuple(y.bbox), 1) for y in own] for x, (_, own) in zip(files, found, strict=True)
            }
        shares[side] = np.mean([any(map(Face(x.box, 1).overlaps, theirs[x.source])) for x in ours])
        if shares[side] >= AS_MANY:
            break
    side = max(shares, key=shares.__getitem__)
    faces = {"ours": len(ours), "baseline": round(shares[side] * len(ours))}
    return json.dumps({"arguments": [folder, count, side], "detector_size": side, "faces": faces})


def fast_baseline(folder: str, count: int, side: int) -> float:
    """The quicker of one file at a time on all cores, and one file on each."""
    gallery = np.random.default_rng(0).standard_normal((100, 512), np.float32)

    def rate(side_by_side: int) -> float:
        find, pool = _finder(side, cores() // side_by_side), ThreadPoolExecutor(side_by_side)

        def name(file: str) -> list[int]:
            return [int((gallery @ face.normed_embedding).argmax()) for face in find(file)[1]]

        return _rate(lambda files: list(pool.map(name, files)), folder, count)

    return max(rate(1), rate(cores()))


def best_baseline(folder: str, count: int, side: int) -> float:
    """Then SigLIP 2 on a loose crop of each face: in batches, and in bfloat16 where the CPU has it."""
    import torch

    from fdrd.networks.experts.siglip2 import Siglip2
    from fdrd.training.device import Device

    expert, device = Siglip2().eval(), Device.best()
    find, pool = _finder(side, 1), ThreadPoolExecutor(cores())
    expert.to(device.place, device.dtype)
    gallery = torch.randn(100, 768, device=device.place, dtype=device.dtype)

    def crops(file: str) -> list[Any]:
        pixels, faces = find(file)
        boxes = (x.bbox + 0.3 * (x.bbox - np.roll(x.bbox, 2)) for x in faces)
        parts = (pixels[y0:y1, x0:x1] for x0, y0, x1, y1 in (x.clip(0).astype(int) for x in boxes))
        return [cv2.resize(part, (224, 224))[..., ::-1] for part in parts if part.size]

    @torch.no_grad()
    def work(files: list[str]) -> None:
        for batch in batched(
            [crop for found in pool.map(crops, files) for crop in found], BATCH, strict=False
        ):
            scaled = expert.scaled(torch.from_numpy(np.stack(batch)).to(device.place)).to(device.dtype)
            (expert.network(pixel_values=scaled).pooler_output @ gallery.T).argmax(1).tolist()

    return _rate(work, folder, count)
