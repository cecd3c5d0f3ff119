"""The demo's detector: whatever stands out from a plain ground is a face. It has no weights."""

import cv2
import numpy as np

from fdrd.alignment.faces import Face
from fdrd.core.arrays import Pixels

TOLERANCE = 30  # grey levels, in any channel
LIKELY = 0.5


def foreground_faces(pixels: Pixels) -> list[Face]:
    ground = np.median(np.concatenate([pixels[0], pixels[-1]]), axis=0)
    plain = cv2.inRange(pixels, ground - TOLERANCE, ground + TOLERANCE)
    _, _, regions, _ = cv2.connectedComponentsWithStats(cv2.bitwise_not(plain))
    return [
        # A head fills about three quarters of its box.
        Face((x, y, x + width, y + height), min(1.0, area / (0.75 * width * height)))
        for x, y, width, height, area in regions[1:].tolist()
        if min(width, height) >= 24
    ]
