"""Putting a detector and its settings in a folder that `Aligner.load` can open."""

import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from fdrd.alignment.aligner import DETECTOR_FILE, Alignment, open_detector
from fdrd.core.downloads import Published, fetch
from fdrd.core.files import write_json
from fdrd.core.params import Params, UserPath

# The makers publish no hashes. These are the ones that other projects record.
RETINAFACE = Published(
    (
        "https://github.com/serengil/deepface_models/releases/download/v1.0/retinaface.onnx",
        "https://huggingface.co/serengil/deepface/resolve/main/retinaface.onnx",
    ),
    "45d02defc4737b382691a52fc2bb49b984420dcbd26ee6ab9a8343c667d228f7",
)
BUFFALO_SC = Published(
    (
        "https://github.com/deepinsight/insightface/releases/download/model-zoo/buffalo_sc.zip",
        "https://github.com/deepinsight/insightface/releases/download/v0.7/buffalo_sc.zip",
    ),
    "57d31b56b6ffa911c8a73cfc1707c73cab76efe7f13b675a05223bf42de47c72",
)
SCRFD_MEMBER = "det_500m.onnx"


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

    Pictures with no landmarks, such as all that a bundle is given, are left to RetinaFace.
    """
    name: str = params.detector
    remedy, target = "name a copy of the detector in align.weights", folder / DETECTOR_FILE
    if params.weights:
        name = open_detector(params.weights).name
        shutil.copyfile(params.weights, target)
    elif name == "scrfd":
        with zipfile.ZipFile(fetch(BUFFALO_SC, remedy)) as archive:
            (member,) = (x for x in archive.namelist() if Path(x).name == SCRFD_MEMBER)
            target.write_bytes(archive.read(member))
    elif params.has_weights:
        name = "retinaface"
        shutil.copyfile(fetch(RETINAFACE, remedy), target)
    write_json(folder / "alignment.json", {"detector": name, "size": params.size, "margin": params.margin})
