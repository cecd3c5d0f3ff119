"""The square of pixels that a network is given of a face."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from fdrd.alignment.faces import Face, resize, surroundings, turn
from fdrd.core.arrays import Pixels

# Where InsightFace's recognisers expect the eyes, nose and mouth corners, as shares of the crop's side.
_X, _Y = [38.2946, 73.5318, 56.0252, 41.5493, 70.7299], [51.6963, 51.5014, 71.7366, 92.3655, 92.2041]
TEMPLATE = np.column_stack([_X, _Y]) / 112
# A detector's box, in units of the distance from the eyes to the mouth. It stands in for missing landmarks,
# and landmarks for a missing box. These are RetinaFace's medians over a sample of CaVI's dev half.
WIDTH, HEIGHT, BELOW_EYES = 2.15, 2.84, 0.33


class Crop(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    size: int = Field(ge=32, le=512)
    margin: float = Field(ge=0, le=1)  # added to each side of the box or the template
    # Written only if set: a format 1 bundle is known to its galleries by the other fields.
    template: bool = Field(default=False, exclude_if=lambda template: not template)

    def of(self, pixels: Pixels, face: Face | None) -> Pixels:
        """With no face, the whole picture is the crop."""
        if face is None:
            return resize(pixels, self.size, self.size)
        return (template_crop if self.template else box_crop)(pixels, face, self.size, self.margin)


def box_crop(pixels: Pixels, face: Face, size: int, margin: float) -> Pixels:
    """The face's box, upright with the eyes level, stretched to a square."""
    pixels, face = _upright(pixels, face, math.hypot(*face.extent) * (0.5 + margin))
    extent = np.array(face.extent) * (1 + 2 * margin)
    linear = _levelling(face) / extent[:, None]
    return _warp(pixels, np.column_stack([linear, 0.5 - linear @ face.centre]), size, extent.max())


def template_crop(pixels: Pixels, face: Face, size: int, margin: float) -> Pixels:
    """Turned and scaled so that the landmarks fall nearest the template's, by least squares."""
    pixels, face = _upright(pixels, face, math.hypot(*face.extent) * (1.5 + 3 * margin))
    landmarks = face.landmarks
    if not len(landmarks) or not 0.1 < np.ptp(landmarks, axis=0).max() / face.size < 2:
        landmarks = _typical_landmarks(face)
    template = TEMPLATE if len(landmarks) == 5 else np.array([*TEMPLATE[:2], TEMPLATE[3:].mean(0)])
    # As complex numbers, a similarity is a product and a sum.
    source, target = landmarks @ [1, 1j], ((template + margin) / (1 + 2 * margin)) @ [1, 1j]
    spread = source - source.mean()
    factor = np.vdot(spread, target) / np.vdot(spread, spread)
    shift = target.mean() - factor * source.mean()
    matrix = np.array([[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag]])
    return _warp(pixels, matrix, size, min(1 / abs(factor), 2 * max(pixels.shape)))


def _typical_landmarks(face: Face) -> NDArray[np.float64]:
    """The eyes and the mouth of a face that fills its box as most do."""
    half = (TEMPLATE[1, 0] - TEMPLATE[0, 0]) / (TEMPLATE[3, 1] - TEMPLATE[0, 1]) / 2
    level = np.array([[-half, -BELOW_EYES], [half, -BELOW_EYES], [0, 1 - BELOW_EYES]])
    return np.asarray(level * face.size / math.sqrt(WIDTH * HEIGHT) @ _levelling(face) + face.centre)


def _levelling(face: Face) -> NDArray[np.float64]:
    cos, sin = math.cos(face.roll), math.sin(face.roll)
    return np.array([[cos, sin], [-sin, cos]])


def _upright(pixels: Pixels, face: Face, reach: float) -> tuple[Pixels, Face]:
    pixels, face = surroundings(pixels, face, reach + 4)
    return turn(pixels, face.turns), face.turned(face.turns, pixels.shape)


def _warp(pixels: Pixels, matrix: NDArray[np.float64], size: int, span: float) -> Pixels:
    """`matrix` takes about `span` pixels to the unit square."""
    side = size * math.ceil(span / (1.5 * size))  # warping alone would alias
    warped = cv2.warpAffine(pixels, side * matrix, (side, side), borderMode=cv2.BORDER_REPLICATE)
    return resize(np.asarray(warped), size, size)
