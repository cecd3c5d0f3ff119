"""Finding faces. The pipeline and a bundle both go through this class."""

from pathlib import Path
from typing import Literal

import numpy as np

from fdrd.alignment import foreground
from fdrd.alignment.crops import Crop
from fdrd.alignment.detector import Detector, not_a_detector
from fdrd.alignment.faces import Face, turn
from fdrd.alignment.orientation import faces_any_way_up, straightened
from fdrd.alignment.retinaface import RetinaFace
from fdrd.alignment.scrfd import Scrfd
from fdrd.alignment.search import distinct
from fdrd.core.arrays import Pixels
from fdrd.core.onnx_session import open_session

DETECTOR_FILE = "detector.onnx"


class Alignment(Crop):
    """The detector, and the backbone's crop."""

    detector: Literal["scrfd", "retinaface", "mtcnn", "foreground"]


def open_detector(weights: Path) -> Detector:
    """SCRFD takes its channels first, and the retina-face package's graphs take them last."""
    try:
        graph = open_session(weights, fixed_shapes=False)
        detector = Scrfd(graph) if graph.get_inputs()[0].shape[1] == 3 else RetinaFace(graph)
        detector(np.zeros((32, 64, 3), np.uint8))
    except Exception:  # ONNX Runtime's errors share no narrower base
        raise not_a_detector(weights) from None
    return detector


class Aligner:
    def __init__(self, settings: Alignment, folder: Path) -> None:
        """`folder` holds the detector's weights, if it has any."""
        self.settings = settings
        self._detector: Detector | None = None  # the demo's has no network, and knows no up or down
        if settings.detector == "mtcnn":
            from fdrd.alignment.mtcnn import Mtcnn

            self._detector = Mtcnn()
        elif settings.detector != "foreground":
            self._detector = open_detector(folder / DETECTOR_FILE)
        self.likely = self._detector.scores.likely if self._detector else foreground.LIKELY
        self.doubtful = self._detector.scores.doubtful if self._detector else foreground.LIKELY

    @classmethod
    def load(cls, folder: Path) -> Aligner:
        return cls(Alignment.model_validate_json((folder / "alignment.json").read_bytes()), folder)

    def all_faces(self, pixels: Pixels, lowest_score: float | None = None) -> list[Face]:
        """Every likely face, or every one from `lowest_score` up. The most prominent comes first."""
        lowest_score = self.likely if lowest_score is None else lowest_score
        if self._detector:
            found = faces_any_way_up(self._detector, pixels)
        else:
            found = foreground.foreground_faces(pixels)
        faces = distinct((face for face in found if face.score >= lowest_score), Face.overlaps)
        return sorted(faces, key=lambda face: -face.prominence(pixels))

    def main_face(self, pixels: Pixels) -> Face | None:
        """Of a picture that is known to hold a face, so that any score will do."""
        glanced: list[list[Face]] = []
        if self._detector:
            for found in self._detector.glances(pixels):
                glanced.append(found)
                if any(face.score >= self._detector.scores.sure for face in found):
                    break
        faces = [face for found in glanced for face in found] if glanced else self.all_faces(pixels, 0)
        return max(faces, key=lambda face: face.prominence(pixels), default=None)

    def straightened(self, pixels: Pixels, given: Face) -> Face:
        return straightened(self._detector, pixels, given) if self._detector else given

    def upright(self, pixels: Pixels) -> Pixels:
        """A picture that is all face, turned if it lies on its side or upside down."""
        height, width = pixels.shape[:2]
        return turn(pixels, self.straightened(pixels, Face((0, 0, width, height), 1)).turns)
