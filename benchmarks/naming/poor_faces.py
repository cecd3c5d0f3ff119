"""Strangers' photos that are all equally blurred or small: how many are judged, and then pass `verify`."""

from typing import Any

import numpy as np
from PIL import Image, ImageFilter

from benchmarks.naming.collection import Half, percent
from fdrd import Recognizer
from fdrd.alignment.images import read_picture

PEOPLE, SIDE = 40, 160  # each face is first scaled to that many pixels
FAULTS = {"as it is": (0, SIDE), **{f"blurred by {x} px": (x, SIDE) for x in (3, 6)}}
FAULTS |= {f"{x} px wide": (0, x) for x in (32, 20)}


def figures(recognizer: Recognizer, half: Half) -> list[dict[str, Any]]:
    faces = recognizer.embed([own["portraits"][0] for own in half.people.values()][:PEOPLE]).results
    rows = []
    for label, (blur, side) in FAULTS.items():
        pictures = []
        for face in faces:
            picture, (left, top, right, bottom) = Image.fromarray(read_picture(face.source)), face.box
            scale = side / np.sqrt((right - left) * (bottom - top))
            picture = picture.resize((round(picture.width * scale), round(picture.height * scale)))
            pictures.append(picture.filter(ImageFilter.GaussianBlur(blur)))
        found = recognizer.embed(pictures, fallback=True).results
        pairs = [(a, b) for place, a in enumerate(found) for b in found[:place]]
        needed = [recognizer.card.thresholds[a.modality][b.modality].picture.far_1 for a, b in pairs]
        alike = np.array([a.features @ b.features for a, b in pairs]) > needed
        judged = np.array([not (a.flaw or b.flaw) for a, b in pairs])
        rows.append(
            {
                "faces": label,
                "judged": percent([not face.flaw for face in found]),
                "pairs_above_threshold": percent(alike),
                "pairs_passed": percent(alike & judged),
            }
        )
    return rows
