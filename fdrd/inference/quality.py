"""Whether a face shows enough to be judged.

Networks give alike features to all faces that they cannot read, so two such strangers would match.
"""

from typing import Literal

import cv2
import numpy as np

from fdrd.alignment.crops import Crop
from fdrd.alignment.faces import Face
from fdrd.core.arrays import Pixels

Flaw = Literal["too small", "too blurred", "blank"]

# On CaVI's dev half, strangers whose faces are both this poor match about twice as often as they should.
SMALLEST = 28  # pixels
LEAST_SHARPNESS = 0.34
LEAST_CONTRAST = 2  # grey levels, as a standard deviation
_CROP, _MIDDLE = Crop(size=64, margin=0), np.s_[10:-10, 10:-10]  # a sharp background must not count


def flaw_of(pixels: Pixels, face: Face | None) -> Flaw | None:
    """With no `face`, the whole picture is one."""
    height, width = pixels.shape[:2]
    if min(face.size if face else np.inf, height, width) < SMALLEST:
        return "too small"
    crop = _CROP.of(pixels, face).astype(np.float32)
    if crop[_MIDDLE].std(axis=(0, 1)).max() < LEAST_CONTRAST:
        return "blank"
    return "too blurred" if sharpness(crop) < LEAST_SHARPNESS else None


def sharpness(crop: np.ndarray) -> float:
    """The strength of detail as fine as an eye's, over that of coarse shading. Grain is finer than both."""
    fine, middle, coarse, coarsest = (cv2.GaussianBlur(crop, (0, 0), x)[_MIDDLE] for x in (0.8, 1.6, 3, 6))
    return float(np.abs(fine - middle).mean() / max(np.abs(coarse - coarsest).mean(), 0.5))
