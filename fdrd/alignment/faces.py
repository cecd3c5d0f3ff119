"""A face's place in a picture."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from fdrd.core.arrays import Pixels

Box = tuple[float, float, float, float]  # left, top, right, bottom, in pixels
Points = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Face:
    box: Box
    score: float
    roll: float = 0.0  # the slope of the line through the eyes, in radians, once the face is upright
    turns: int = 0  # the quarter turns, anticlockwise, that make it upright
    # Eyes, nose and mouth corners, or eyes and mouth, or none: from the upright face's centre, over its size.
    points: Points = ()

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Face:
        points = tuple(map(tuple, fields["points"]))
        return cls(tuple(fields["box"]), fields["score"], fields["roll"], fields["turns"], points)

    @property
    def landmarks(self) -> NDArray[np.float64]:
        """`points` in pixels, in a picture in which the face is upright."""
        return np.asarray(np.reshape(self.points, (-1, 2)) * self.size + self.centre)

    def with_landmarks(self, landmarks: ArrayLike) -> Face:
        (points,) = points_of(np.array([self.box], float), np.asarray(landmarks, float)[None])
        return replace(self, points=points)

    @property
    def extent(self) -> tuple[float, float]:
        return self.box[2] - self.box[0], self.box[3] - self.box[1]

    @cached_property
    def size(self) -> float:
        return math.sqrt(math.prod(self.extent))

    @property
    def centre(self) -> tuple[float, float]:
        return (self.box[0] + self.box[2]) / 2, (self.box[1] + self.box[3]) / 2

    def shared_area(self, other: Face) -> float:
        width = min(self.box[2], other.box[2]) - max(self.box[0], other.box[0])
        height = min(self.box[3], other.box[3]) - max(self.box[1], other.box[1])
        return max(width, 0) * max(height, 0)

    def overlaps(self, other: Face) -> bool:
        """Whether most of the smaller face lies within the larger."""
        return self.shared_area(other) > min(self.size, other.size) ** 2 / 2

    def coincides(self, other: Face) -> bool:
        """Whether the two boxes have most of the larger one in common."""
        return self.shared_area(other) > max(self.size, other.size) ** 2 / 2

    def prominence(self, pixels: Pixels) -> float:
        """The subject of a picture is a sure face, a large one, and near the middle."""
        height, width = pixels.shape[:2]
        offset = math.hypot(self.centre[0] / width - 0.5, self.centre[1] / height - 0.5)
        return self.score**2 * self.size * max(1 - offset, 0.1)

    def moved(self, right: float, down: float, scale: float = 1) -> Face:
        """Shifted, and then scaled."""
        x0, y0, x1, y1 = self.box
        box = ((x0 + right) * scale, (y0 + down) * scale, (x1 + right) * scale, (y1 + down) * scale)
        return Face(box, self.score, self.roll, self.turns, self.points)

    def turned(self, turns: int, shape: tuple[int, ...]) -> Face:
        """Where it lies once its picture, of that shape, has been turned anticlockwise."""
        (x0, y0, x1, y1), (height, width) = self.box, shape[:2]
        for _ in range(turns % 4):
            x0, y0, x1, y1 = y0, width - x1, y1, width - x0
            height, width = width, height
        return replace(self, box=(x0, y0, x1, y1), turns=(self.turns - turns) % 4)


def points_of(boxes: NDArray[np.float64], landmarks: NDArray[np.float64]) -> list[Points]:
    """From (face, point, 2) in pixels to each face's `points`."""
    centres, sizes = (boxes[:, :2] + boxes[:, 2:]) / 2, np.sqrt((boxes[:, 2:] - boxes[:, :2]).prod(1))
    points = (landmarks - centres[:, None]) / np.maximum(sizes, 1e-6)[:, None, None]
    return [tuple(map(tuple, own)) for own in points.round(4).tolist()]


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
