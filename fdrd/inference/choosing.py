"""Which of a page's faces are meant."""

from typing import Literal

from fdrd.alignment.aligner import Aligner
from fdrd.alignment.faces import Face
from fdrd.alignment.images import BadPicture
from fdrd.core.arrays import Pixels

# Every face; the main face; the main face if no other could be meant; the whole picture; or, as in the
# pipeline, the main face however doubtful, and failing that the whole picture.
Faces = Literal["all", "main", "clear", "whole", "fallback"]

# A bystander is this many times smaller than the subject, or the second if the subject is off centre.
BYSTANDER, FAR_BYSTANDER = 2, 4


class NoFace(BadPicture):
    """The picture itself is sound."""


def choose(aligner: Aligner, pixels: Pixels, faces: Faces) -> list[Face | None]:
    """None stands for the whole picture."""
    if faces == "fallback":
        return [aligner.main_face(pixels)]
    possible = aligner.all_faces(pixels, aligner.doubtful if faces == "clear" else aligner.likely)
    likely = [face for face in possible if face.score >= aligner.likely]
    if not likely:
        raise NoFace("no face found; if there is one, give its box or say that it is cropped")
    if faces == "clear" and (rivals := _rivals(likely[0], possible, pixels)):
        boxes = "; ".join(",".join(map(str, box_of(face, pixels))) for face in (likely[0], *rivals[:4]))
        raise BadPicture(f"it shows several faces, and none is clearly the main one; give the box: {boxes}")
    return [*(likely if faces == "all" else likely[:1])]


def _rivals(main: Face, faces: list[Face], pixels: Pixels) -> list[Face]:
    height, width = pixels.shape[:2]
    across, down = abs(main.centre[0] - width / 2), abs(main.centre[1] - height / 2)
    central = across < width / 6 and down < height / 3
    least = main.size / (BYSTANDER if central else FAR_BYSTANDER)
    return [face for face in faces if face is not main and face.size > least]


def box_of(face: Face | None, pixels: Pixels) -> tuple[int, int, int, int]:
    """In whole pixels, within the picture."""
    height, width = pixels.shape[:2]
    left, top, right, bottom = face.box if face else (0, 0, width, height)
    return max(round(left), 0), max(round(top), 0), min(round(right), width), min(round(bottom), height)
