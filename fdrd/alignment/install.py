"""Putting a detector and its settings in a folder that `Aligner.load` can open."""

import shutil
from pathlib import Path

from fdrd.alignment.aligner import DETECTOR_FILE, Alignment
from fdrd.core.downloads import fetch
from fdrd.core.errors import UserError
from fdrd.core.files import write_json
from fdrd.core.params import Params, UserPath


class AlignParams(Params, Alignment):
    section = "align"

    weights: UserPath


def install_detector(params: AlignParams, folder: Path) -> None:
    if params.detector == "retinaface":
        from fdrd.alignment.retinaface import WEIGHTS_URL, RetinaFaceDetector

        weights = params.weights or fetch(WEIGHTS_URL, "name a copy of it in align.weights")
        try:
            RetinaFaceDetector(weights)
        except UserError:
            if not params.weights:
                weights.unlink()  # or the next run would find the same bad file in the cache
            raise
        shutil.copyfile(weights, folder / DETECTOR_FILE)
    elif params.weights:
        raise UserError(
            f"align.weights names a file, but the {params.detector} detector takes none. "
            "Set align.detector to retinaface, as `fdrd preset cavi` and `fdrd preset folder` do."
        )
    write_json(folder / "alignment.json", params.model_dump(exclude={"weights"}))
