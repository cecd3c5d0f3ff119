"""Faces from landmarks that came with the pictures, for those on which detectors fail."""

import math
import re
from pathlib import Path

import numpy as np

from fdrd.alignment.crops import BELOW_EYES, HEIGHT, WIDTH
from fdrd.alignment.faces import Face
from fdrd.core.errors import UserError
from fdrd.core.names import name_key

COUNTS = (3, 5, 17)
_NUMBER = r"[-+]?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?"
_LINE = re.compile(rf'"?(?P<path>.+?\.[^\W\d]+)"?(?P<numbers>(?:[\s,;|]+"?{_NUMBER}"?)+)[\s,;|]*')


def face_from(numbers: list[float]) -> Face:
    """From x and y of 3 points (eyes, mouth), 5 (eyes, nose, mouth corners) or WebCaricature's 17.

    The eye on the picture's left comes first.
    """
    if len(numbers) not in [2 * count for count in COUNTS] or not np.isfinite(numbers).all():
        raise ValueError(f"{len(numbers)} numbers, where x and y of 3, 5 or 17 points were expected")
    points = np.reshape(numbers, (-1, 2))
    eyes = points[8:12].reshape(2, 2, 2).mean(1) if len(points) == 17 else points[:2]
    mouth = points[{3: [2], 5: [3, 4], 17: [14, 16]}[len(points)]].mean(0)
    (dx, dy), down = eyes[1] - eyes[0], mouth - eyes.mean(0)
    roll = math.atan2(dy, dx)
    if len(points) == 17:  # hairline, ears and chin outline the face, however it is drawn
        turn = np.array([[math.cos(roll), -math.sin(roll)], [math.sin(roll), math.cos(roll)]])
        level = points @ turn
        centre, extent = turn @ (level.min(0) + level.max(0)) / 2, np.ptp(level, axis=0)
    else:
        centre, extent = eyes.mean(0) + BELOW_EYES * down, math.hypot(*down) * np.array([WIDTH, HEIGHT])
    if extent.min() < 1 or extent.max() > 20_000:
        raise ValueError("the points span no face")
    left, top, right, bottom = np.concatenate([centre - extent / 2, centre + extent / 2]).tolist()
    face = Face((left, top, right, bottom), 1.0, roll)
    return face.with_landmarks(points if len(points) == 5 else [*eyes, mouth])


def read_landmarks(file: Path, paths: list[str]) -> dict[str, Face]:
    """Each line is a picture's path and its points. One path may have folders before the other."""
    try:
        lines = file.read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise UserError(f"{file} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    whole = {_key(path): path for path in paths}
    endings: dict[tuple[str, ...], list[str]] = {}
    for key, path in whole.items():
        for start in range(len(key)):
            endings.setdefault(key[start:], []).append(path)
    faces: dict[str, Face] = {}
    counts: set[int] = set()
    for number, line in enumerate(lines, 1):
        where = f"{file}, line {number}"
        if ";" in line or "\t" in line:  # where commas do not separate, they are decimal
            line = re.sub(r"(?<=[;\t])(\s*\"?[-+]?\d+),(?=\d)", r"\1.", line)
        if not (found := _LINE.fullmatch(line.strip())):
            if re.search(r"\.[^\W\d]{3,4}\b", line):
                raise UserError(f"{where}: expected a picture's path, then only numbers.")
            if re.search(r"(?i)x\d*\W+\w*x\d*\W+\w*x", line):
                raise UserError(f"{where}: the columns must go x, y, x, y, and not all x first.")
            continue  # a title, a header or a blank
        key = _key(found["path"])
        longer = (key[start:] for start in range(len(key)))
        meant = endings.get(key) or [whole[x] for x in longer if x in whole][:1]
        if len(meant) > 1:
            raise UserError(
                f"{where}: {found['path']} could be {meant[0]} or {meant[1]}. Give its folders too."
            )
        numbers = [float(x) for x in re.findall(_NUMBER, found["numbers"])]
        if re.search(r"[,;|\t] *[,;|\t].*\d", found["numbers"]):  # the other points would take its place
            raise UserError(f"{where}: a cell is empty. Fill it in, or delete the line.")
        try:
            face = face_from(numbers)
        except ValueError as problem:
            raise UserError(f"{where}: {problem}.") from None
        counts.add(len(numbers))
        if len(counts) > 1:
            raise UserError(f"{where}: {len(numbers)} numbers, unlike the lines before it.")
        if meant and faces.setdefault(meant[0], face) != face:
            raise UserError(f"{where}: {found['path']} has other points on an earlier line. Keep one.")
    if not faces:
        raise UserError(f"{file} has no line for any of the pictures, whose paths look like {paths[0]}.")
    return faces


def _key(path: str) -> tuple[str, ...]:
    """Lists that cannot hold spaces have underscores in their place."""
    return tuple(name_key(part.replace("_", " ")) for part in re.split(r"[/\\]", path))
