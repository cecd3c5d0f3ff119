"""Putting a detector and its settings in a folder that `Aligner.load` can open."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from fdrd.alignment.aligner import DETECTOR_FILE, Alignment, open_detector
from fdrd.core.downloads import Published
from fdrd.core.files import write_json
from fdrd.core.params import Params, UserPath
from fdrd.core.weight_files import BUFFALO_SC, Weights

# Its makers publish no hash. Another project records this one.
RETINAFACE = Published(
    (
        "https://github.com/serengil/deepface_models/releases/download/v1.0/retinaface.onnx",
        "https://huggingface.co/serengil/deepface/resolve/main/retinaface.onnx",
    ),
    "45d02defc4737b382691a52fc2bb49b984420dcbd26ee6ab9a8343c667d228f7",
)
PUBLISHED = {"retinaface": Weights(RETINAFACE), "scrfd": Weights(BUFFALO_SC, "det_500m.onnx")}
FOR_BUNDLES = "for_bundles.onnx"
TERMS = "The face detector's weights are for non-commercial research only."


class AlignParams(Params, Alignment):
    section = "align"

    detector: Literal["scrfd", "retinaface", "mtcnn", "landmarks", "foreground"]  # type: ignore[assignment]
    weights: UserPath
    landmarks: UserPath = None

    @property
    def has_weights(self) -> bool:
        return self.detector not in ("mtcnn", "foreground")

    def conflicts(self) -> Iterator[str]:
        if self.weights and not self.has_weights:
            yield f"`weights` names a file, but the {self.detector} detector takes none"
        if self.landmarks and self.detector != "landmarks":
            yield "`landmarks` names a file, which is read only if `detector` is landmarks"


def install_detector(params: AlignParams, folder: Path) -> None:
    """A file that the user names decides for itself whether it is SCRFD or RetinaFace.

    Pictures with no landmarks are left to RetinaFace. Its published network is slow, and its accuracy has
    not been measured, so a bundle gets SCRFD in its place.
    """
    name: str = params.detector
    if params.has_weights:
        file = params.weights or PUBLISHED["scrfd" if name == "scrfd" else "retinaface"].file()
        name = open_detector(file).name
        shutil.copyfile(file, folder / DETECTOR_FILE)
        if name != "scrfd" and not params.weights:
            shutil.copyfile(PUBLISHED["scrfd"].file(), folder / FOR_BUNDLES)
    settings = params.model_dump(include=set(Alignment.model_fields))
    write_json(folder / "alignment.json", settings | {"detector": name})
