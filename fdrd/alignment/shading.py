"""Making a drawing look more like the photos that detectors learnt from."""

import cv2
import numpy as np

from fdrd.core.arrays import Pixels

INK, SKIN = np.array([40, 25, 20]), np.array([225, 180, 150])
LEAST_CONTRAST = 40  # grey levels. Below it, paper grain would be stretched into shapes


def shaded(pixels: Pixels, blur: float) -> Pixels:
    """Lines become soft shadows on a skin-coloured ground. Only detectors see this, never a recogniser."""
    soft = cv2.GaussianBlur(pixels, (0, 0), blur)
    reach = 2 * int(5 * blur) + 1
    soft = cv2.addWeighted(soft, 0.5, cv2.blur(soft, (reach, reach)), 0.5, 0)
    counts = np.bincount(np.asarray(soft[::3, ::3], np.uint8).ravel(), minlength=256).cumsum()
    darkest, lightest = np.searchsorted(counts, counts[-1] * np.array([0.01, 0.99]))
    darkest = min(darkest, lightest - LEAST_CONTRAST)
    lightness = ((np.arange(256) - darkest) / (lightest - darkest)).clip(0, 1)
    colours = INK + lightness[:, None] * (SKIN - INK)
    return np.asarray(cv2.LUT(soft, colours.astype(np.uint8)[None]))
