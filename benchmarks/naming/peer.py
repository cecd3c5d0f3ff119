"""insightface on the same files, with `fast`'s two networks, and a threshold set on the very strangers."""

from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.naming.collection import CASES, FAR, Case, Half, row_of
from fdrd.alignment.images import read_picture
from fdrd.alignment.install import PUBLISHED
from fdrd.evaluation.vectors import Floats, unit
from fdrd.networks.backbones.insightface import InsightFace

SIZES, LOWEST_SCORE = (192, 256, 640), 0.3  # of its detector


def face_analysis(scratch: Path, **options: Any) -> Any:
    from insightface.app import FaceAnalysis

    (pack := scratch / "models/buffalo_sc").mkdir(parents=True)
    for weights in (PUBLISHED["scrfd"], InsightFace.published):
        (pack / str(weights.member)).symlink_to(weights.file().resolve())
    return FaceAnalysis("buffalo_sc", root=str(scratch), providers=["CPUExecutionProvider"], **options)


class Insightface:
    def __init__(self, scratch: Path) -> None:
        self._analysis = face_analysis(scratch)

    def figures(self, halves: list[Half]) -> list[dict[str, Any]]:
        """In each case, the detector size and the way to pool portraits that name the most."""
        tried: dict[Case, list[dict[str, Any]]] = {case: [] for case in CASES}
        people = (own for half in halves for own in half.people.values())
        files = [file for own in people for kind in own.values() for file in kind]
        for size in SIZES:
            self._analysis.prepare(-1, det_thresh=LOWEST_SCORE, det_size=(size, size))
            faces = {file: face for file in files if (face := self._main_face(file)) is not None}
            for case in CASES:
                for pooling in ("mean", "nearest"):
                    settings = {"detector_size": size, "pooling": pooling}
                    tried[case].append(_row(case, halves, faces, pooling) | settings)
        return [max(rows, key=lambda row: row["named_rightly"]) for rows in tried.values()]

    def _main_face(self, file: Path) -> Floats | None:
        found = self._analysis.get(np.ascontiguousarray(read_picture(file)[..., ::-1]), max_num=1)
        return found[0].normed_embedding if found else None


def _row(case: Case, halves: list[Half], faces: dict[Path, Floats], pooling: str) -> dict[str, Any]:
    answers = []  # whether found; whether first; the best score; the best of another person
    for half in halves:
        gallery = {}
        for name, own in half.people.items():
            if len(portraits := np.array([faces[x] for x in own["portraits"][: case[0]] if x in faces])):
                gallery[name] = unit(portraits.sum(0, keepdims=True)) if pooling == "mean" else portraits
        for name, own in half.people.items():
            for file in own[case[1]]:
                if file in faces:
                    scores = {other: (vectors @ faces[file]).max() for other, vectors in gallery.items()}
                    right, wrong = scores.pop(name, -1), max(scores.values())
                    answers.append((True, right > wrong, max(right, wrong), wrong))
                else:
                    answers.append((False, False, -1, -1))
    found, first, best, of_strangers = map(np.array, zip(*answers, strict=True))
    threshold = np.quantile(of_strangers[found], 1 - FAR)
    return row_of(case, found, first, best > threshold, of_strangers[found] > threshold)
