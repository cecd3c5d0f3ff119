"""Putting a detector and its settings in a folder that `Aligner.load` can open."""

import shutil
from pathlib import Path
from typing import Literal

from fdrd.alignment.aligner import DETECTOR_FILE, Alignment
from fdrd.core.downloads import named_or_fetched
from fdrd.core.errors import UserError
from fdrd.core.files import write_json
from fdrd.core.params import Params, UserPath


class AlignParams(Params, Alignment):
    section = "align"

    detector: Literal["retinaface", "mtcnn", "landmarks", "foreground"]  # type: ignore[assignment]
    weights: UserPath


def install_detector(params: AlignParams, folder: Path) -> None:
    """Pictures with no landmarks, such as all that a bundle is given, are left to RetinaFace."""
    if params.detector == "landmarks":
        params = params.model_copy(update={"detector": "retinaface"})
    if params.detector == "retinaface":
        from fdrd.alignment.retinaface import WEIGHTS_URL, RetinaFaceDetector

        with named_or_fetched(params.weights, WEIGHTS_URL, "align.weights") as weights:
            RetinaFaceDetector(weights)
        shutil.copyfile(weights, folder / DETECTOR_FILE)
    elif params.weights:
        raise UserError(
            f"align.weights names a file, but the {params.detector} detector takes none. "
            "Set align.detector to retinaface, as `fdrd preset cavi` and `fdrd preset folder` do."
        )
    write_json(folder / "alignment.json", params.model_dump(exclude={"weights"}))
