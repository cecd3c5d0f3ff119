"""A face's place in a picture, and the crop made from it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from fdrd.alignment.images import Pixels

Box = tuple[float, float, float, float]  # left, top, right, bottom, in pixels


@dataclass(frozen=True)
class Face:
    box: Box
    score: float
    roll: float = 0.0  # the slope of the line through the eyes, in radians

    @property
    def extent(self) -> tuple[float, float]:
        return self.box[2] - self.box[0], self.box[3] - self.box[1]

    @property
    def centre(self) -> tuple[float, float]:
        return (self.box[0] + self.box[2]) / 2, (self.box[1] + self.box[3]) / 2

    def overlaps(self, other: "Face") -> bool:
        """Whether most of the smaller face lies within the larger."""
        width = min(self.box[2], other.box[2]) - max(self.box[0], other.box[0])
        height = min(self.box[3], other.box[3]) - max(self.box[1], other.box[1])
        smaller = min(math.prod(self.extent), math.prod(other.extent))
        return max(width, 0) * max(height, 0) > smaller / 2

    def prominence(self, pixels: Pixels) -> float:
        """The subject of a picture is a sure face, a large one, and near the middle."""
        height, width = pixels.shape[:2]
        offset = math.hypot(self.centre[0] / width - 0.5, self.centre[1] / height - 0.5)
        return self.score**2 * math.sqrt(math.prod(self.extent)) * max(1 - offset, 0.1)


def crop(pixels: Pixels, face: Face | None, size: int, margin: float) -> Pixels:
    """The face's box plus `margin` a side, eyes level, stretched to a square.

    With no face, the whole picture is the crop.
    """
    if face is not None:
        extent = np.array(face.extent) * (1 + 2 * margin)
        side = size * math.ceil(extent.max() / (1.5 * size))  # warping alone would alias
        cos, sin = math.cos(face.roll), math.sin(face.roll)
        linear = np.diag(side / extent) @ [[cos, sin], [-sin, cos]]
        matrix = np.column_stack([linear, side / 2 - linear @ face.centre])
        pixels = np.asarray(cv2.warpAffine(pixels, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE))
    return resize(pixels, size, size)


def resize(pixels: Pixels, width: int, height: int) -> Pixels:
    shrinking = width * height < pixels.shape[0] * pixels.shape[1]
    method = cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=method))
