"""A face's place in a picture, and the crop made from it."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from fdrd.alignment.images import Pixels

Box = tuple[float, float, float, float]  # left, top, right, bottom, in pixels


@dataclass(frozen=True)
class Face:
    box: Box
    score: float
    roll: float = 0.0  # the slope of the line through the eyes, in radians, once the face is upright
    turns: int = 0  # the quarter turns, anticlockwise, that make it upright

    @property
    def extent(self) -> tuple[float, float]:
        return self.box[2] - self.box[0], self.box[3] - self.box[1]

    @property
    def size(self) -> float:
        return math.sqrt(math.prod(self.extent))

    @property
    def centre(self) -> tuple[float, float]:
        return (self.box[0] + self.box[2]) / 2, (self.box[1] + self.box[3]) / 2

    def shared_area(self, other: "Face") -> float:
        width = min(self.box[2], other.box[2]) - max(self.box[0], other.box[0])
        height = min(self.box[3], other.box[3]) - max(self.box[1], other.box[1])
        return max(width, 0) * max(height, 0)

    def overlaps(self, other: "Face") -> bool:
        """Whether most of the smaller face lies within the larger."""
        return self.shared_area(other) > min(self.size, other.size) ** 2 / 2

    def coincides(self, other: "Face") -> bool:
        """Whether the two boxes have most of the larger one in common."""
        return self.shared_area(other) > max(self.size, other.size) ** 2 / 2

    def prominence(self, pixels: Pixels) -> float:
        """The subject of a picture is a sure face, a large one, and near the middle."""
        height, width = pixels.shape[:2]
        offset = math.hypot(self.centre[0] / width - 0.5, self.centre[1] / height - 0.5)
        return self.score**2 * self.size * max(1 - offset, 0.1)

    def moved(self, right: float, down: float, scale: float = 1) -> "Face":
        """Shifted, and then scaled."""
        x0, y0, x1, y1 = self.box
        box = ((x0 + right) * scale, (y0 + down) * scale, (x1 + right) * scale, (y1 + down) * scale)
        return replace(self, box=box)

    def turned(self, turns: int, shape: tuple[int, ...]) -> "Face":
        """Where it lies once its picture, of that shape, has been turned anticlockwise."""
        (x0, y0, x1, y1), (height, width) = self.box, shape[:2]
        for _ in range(turns % 4):
            x0, y0, x1, y1 = y0, width - x1, y1, width - x0
            height, width = width, height
        return replace(self, box=(x0, y0, x1, y1), turns=(self.turns - turns) % 4)


def crop(pixels: Pixels, face: Face | None, size: int, margin: float) -> Pixels:
    """The face's box plus `margin` a side, upright with the eyes level, stretched to a square.

    With no face, the whole picture is the crop.
    """
    if face is not None:
        pixels, face = surroundings(pixels, face, math.hypot(*face.extent) * (0.5 + margin) + 4)
        pixels, face = turn(pixels, face.turns), face.turned(face.turns, pixels.shape)
        extent = np.array(face.extent) * (1 + 2 * margin)
        side = size * math.ceil(extent.max() / (1.5 * size))  # warping alone would alias
        cos, sin = math.cos(face.roll), math.sin(face.roll)
        linear = np.diag(side / extent) @ [[cos, sin], [-sin, cos]]
        matrix = np.column_stack([linear, side / 2 - linear @ face.centre])
        pixels = np.asarray(cv2.warpAffine(pixels, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE))
    return resize(pixels, size, size)


def surroundings(pixels: Pixels, face: Face, reach: float) -> tuple[Pixels, Face]:
    """The part of the picture within `reach` of the face's centre, and the face's place in that part."""
    (x, y), (height, width) = face.centre, pixels.shape[:2]
    left, top = min(max(int(x - reach), 0), width - 1), min(max(int(y - reach), 0), height - 1)
    right, bottom = max(math.ceil(x + reach), left + 1), max(math.ceil(y + reach), top + 1)
    return pixels[top:bottom, left:right], face.moved(-left, -top)


def turn(pixels: Pixels, turns: int) -> Pixels:
    """By quarter turns, anticlockwise."""
    if not turns % 4:
        return pixels
    how = (cv2.ROTATE_90_COUNTERCLOCKWISE, cv2.ROTATE_180, cv2.ROTATE_90_CLOCKWISE)[turns % 4 - 1]
    return np.asarray(cv2.rotate(pixels, how))


def resize(pixels: Pixels, width: int, height: int) -> Pixels:
    shrinking = width * height < pixels.shape[0] * pixels.shape[1]
    method = cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=method))


def rescale(pixels: Pixels, scale: float) -> Pixels:
    height, width = (max(1, round(length * scale)) for length in pixels.shape[:2])
    return pixels if (height, width) == pixels.shape[:2] else resize(pixels, width, height)
