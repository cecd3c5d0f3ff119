"""Drawn faces of made-up people, in two styles, so that the pipeline runs with no download."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from fdrd.core.arrays import Pixels

SIDE = 128
_SUBPIXEL = 4  # OpenCV draws at fractional positions given as integers shifted by this many bits


def draw(person: int, modality: str, number: int) -> Pixels:
    """A photo is shaded and true to the person's traits. A caricature inks and overstates them."""
    inked = modality == "caricature"
    chance = np.random.default_rng([person, inked, number])
    traits = np.random.default_rng(person).uniform(-1, 1, 14)
    traits = traits * (chance.uniform(1.05, 1.3) if inked else 1) + chance.normal(0, 0.08, 14)
    jaw, fringe, gap, eye, level, brow, slant, nose, snout, mouth, lips, ears, beard, shade = traits

    ground = chance.uniform(225, 255, 3) if inked else chance.uniform([20, 130, 170], [60, 180, 230])
    skin = chance.uniform([215, 140, 70], [255, 200, 140]) if inked else np.array([215, 165, 135])
    hair = np.array([85, 60, 40]) * (1 + 0.7 * shade)
    pixels = np.empty((SIDE, SIDE, 3), np.uint8)
    pixels[:] = ground
    scale, centre = chance.uniform(42, 50), SIDE / 2 + chance.uniform(-8, 8, 2)
    tilt = chance.normal(0, 0.04)
    turn = scale * np.array([[np.cos(tilt), np.sin(tilt)], [-np.sin(tilt), np.cos(tilt)]])

    def shape(points: NDArray[Any], colour: Any) -> None:
        outline = [np.rint((points @ turn + centre) * 2**_SUBPIXEL).astype(np.int32)]
        cv2.fillPoly(pixels, outline, np.asarray(colour, float).tolist(), cv2.LINE_AA, _SUBPIXEL)
        if inked:
            cv2.polylines(pixels, outline, True, (20, 15, 25), 1, cv2.LINE_AA, _SUBPIXEL)

    angles = np.linspace(0, 2 * np.pi, 40)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    head = circle * [0.8, 1]
    head[:, 0] *= 1 + 0.25 * jaw * head[:, 1]
    for side in (-1, 1):
        shape(circle * [0.13, 0.19 + 0.09 * ears] + [0.8 * side, 0], skin * 0.9)
    shape(head, skin)
    shape(np.minimum(head, [9, -0.62 + 0.16 * fringe]), hair)
    shape(np.maximum(head, [-9, 0.86 - 0.1 * beard]), hair)
    for side in (-1, 1):
        at = np.array([side * (0.33 + 0.09 * gap), -0.12 + 0.08 * level])
        shape(circle * [0.15, 0.1] * (1 + 0.35 * eye) + at, (245, 245, 245))
        shape(circle * 0.055 + at, (30, 30, 40))
        bar = circle * [0.18, 0.045 + 0.025 * brow]
        bar[:, 1] += 0.4 * slant * side * bar[:, 0]
        shape(bar + at - [0, 0.21], hair * 0.6)
    tip, wing = 0.24 + 0.09 * nose, 0.15 + 0.07 * snout
    shape(np.array([[0, -0.1], [wing, tip], [-wing, tip]]), skin * 0.72)
    shape(circle * [0.27 + 0.12 * mouth, 0.07 + 0.04 * lips] + [0, 0.54], (165, 55, 60))
    if inked:
        return pixels
    light = 1 + np.linspace(-1, 1, SIDE)[None, :, None] * chance.uniform(-0.05, 0.05)
    lit = cv2.GaussianBlur(pixels, (0, 0), 0.8) * light * chance.uniform(0.85, 1.1)
    return np.asarray(np.clip(lit + chance.normal(0, 2, (SIDE, SIDE, 1)), 0, 255), np.uint8)


def draw_people(folder: Path, modality: str, people: range, pictures: int) -> None:
    """Write `folder`/<person>/<picture>."""
    for person in people:
        home = folder / f"demo_{person:05d}"
        home.mkdir(parents=True, exist_ok=True)
        for number in range(pictures):
            Image.fromarray(draw(person, modality, number)).save(home / f"{number:03d}.jpg", quality=90)


def draw_dataset(root: Path, people: int, pictures: int) -> Path:
    for modality in ("caricature", "photo"):
        draw_people(root / modality, modality, range(people), pictures)
    return root
