"""Finding and cropping faces. The pipeline and a bundle both go through this class."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from fdrd.alignment.faces import Face, crop
from fdrd.alignment.images import Pixels

DETECTOR_FILE = "detector.onnx"
SURE = 0.9  # no need to look for smaller faces
LIKELY = 0.5  # enough to call it a face when nobody has said that the picture holds one


class Alignment(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    detector: Literal["retinaface", "mtcnn", "foreground"]
    size: int = Field(ge=32, le=512)
    margin: float = Field(ge=0, le=1)


class Aligner:
    def __init__(self, settings: Alignment, folder: Path) -> None:
        """`folder` holds the detector's weights, if it has any."""
        self.settings = settings
        self._scales: Callable[[Pixels], Iterator[list[Face]]]
        if settings.detector == "retinaface":
            from fdrd.alignment.retinaface import RetinaFaceDetector

            self._scales = RetinaFaceDetector(folder / DETECTOR_FILE)
        elif settings.detector == "mtcnn":
            from fdrd.alignment.mtcnn import MtcnnDetector

            self._scales = MtcnnDetector()
        else:
            from fdrd.alignment.foreground import detect_foreground

            self._scales = detect_foreground

    @classmethod
    def load(cls, folder: Path) -> "Aligner":
        return cls(Alignment.model_validate_json((folder / "alignment.json").read_bytes()), folder)

    def main_face(self, pixels: Pixels, lowest_score: float = 0) -> Face | None:
        faces: list[Face] = []
        for found in self._scales(pixels):
            faces += [face for face in found if face.score >= lowest_score]
            if any(face.score >= SURE for face in found):
                break
        return max(faces, key=lambda face: face.prominence(pixels), default=None)

    def all_faces(self, pixels: Pixels) -> list[Face]:
        """Every likely face, the most prominent first."""
        found = [face for scale in self._scales(pixels) for face in scale if face.score >= LIKELY]
        faces: list[Face] = []
        # Of two boxes on one face, keep a sure one from the coarsest scale, as `main_face` would.
        for face in sorted(found, key=lambda face: -min(face.score, SURE)):
            if not any(face.overlaps(kept) for kept in faces):
                faces.append(face)
        return sorted(faces, key=lambda face: -face.prominence(pixels))

    def crop(self, pixels: Pixels, face: Face | None) -> Pixels:
        return crop(pixels, face, self.settings.size, self.settings.margin)
