"""Which way up a page is, told by its faces. A scan has no metadata that says so."""

from dataclasses import replace
from functools import cache
from statistics import median

import numpy as np

from fdrd.alignment.crops import box_crop
from fdrd.alignment.detector import Detector
from fdrd.alignment.faces import Face, surroundings, turn
from fdrd.alignment.search import closer_look, upright_faces
from fdrd.alignment.shading import shaded
from fdrd.core.arrays import Pixels

LETTER = 56  # pixels. Shaded and on their sides, letters up to this size pass for faces
VOTERS = 7
VIEWS = ((96, False), (96, True), (160, False), (160, True))  # each one's size, and whether it is shaded
CLEAR_LEAD = 0.15  # in score, after one view. With it, no further view is asked
HEAD_START = 0.02  # of the way that a page lies, since most lie upright


def faces_any_way_up(detector: Detector, pixels: Pixels) -> list[Face]:
    """The faces of the page once it is upright, the surest first, with boxes on the page as it lies."""
    scores = detector.scores

    @cache
    def faces_after(turns: int) -> list[Face]:
        page = turn(pixels, turns)
        return [face.turned(-turns, page.shape) for face in upright_faces(detector, page)]

    # Of many turned faces one may score high, but not most.
    likely = [face.score for face in faces_after(0) if face.score >= scores.likely]
    if likely and median(likely) > scores.upright:
        return faces_after(0)
    # Detectors find many a turned face too, so one sure face is enough to ask.
    voters: list[Face] = []
    for turns in range(4):
        voters += [face for face in faces_after(turns) if face.score >= scores.likely]
        if sure := [face for face in voters if face.score >= scores.sure]:
            voters = sure
            break
    # Not the surest, which are those that look best the way that they were found.
    voters = sorted(voters, key=lambda face: -face.size)[:VOTERS]
    return faces_after(turns_wanted(detector, pixels, voters)) or faces_after(0)


def straightened(detector: Detector, pixels: Pixels, given: Face) -> Face:
    """A user's box, with the turn, roll and landmarks of the face in it, if the detector sees one."""
    turns = turns_wanted(detector, pixels, [given])
    part, within = surroundings(pixels, given, max(given.extent))
    upright = within.turned(turns, part.shape)
    seen = closer_look(detector, turn(part, turns), upright)
    if seen and seen.score >= detector.scores.likely:
        return replace(
            given, roll=seen.roll, turns=turns, points=upright.with_landmarks(seen.landmarks).points
        )
    return given


def turns_wanted(detector: Detector, pixels: Pixels, faces: list[Face]) -> int:
    """The quarter turns after which these faces score highest.

    A page is not turned for what hardly is a face.
    """
    if not faces:
        return 0
    scores = []
    for asked, (size, shade) in enumerate(VIEWS, 1):
        for face in faces:
            patch = box_crop(pixels, _square(face), size, margin=0.2)
            patch = shaded(patch, size / 100) if shade and face.size > LETTER else patch
            scores.append([_score(detector, turn(patch, turns)) for turns in range(4)])
        means = np.mean(scores, axis=0) + np.array([HEAD_START, 0, 0, 0])
        second, first = np.sort(means)[-2:]
        if first >= detector.scores.likely and first - second >= CLEAR_LEAD / asked**0.5:
            break
    return int(means.argmax()) if first >= detector.scores.likely / 2 else 0


def _square(face: Face) -> Face:
    (x, y), half = face.centre, max(face.extent) / 2
    return Face((x - half, y - half, x + half, y + half), face.score)


def _score(detector: Detector, patch: Pixels) -> float:
    """A face that is found with its eyes far from level counts for less."""
    large = (face for face in detector(patch) if face.size > 0.3 * len(patch))
    return next((face.score * float(np.cos(face.roll)) for face in large), 0.0)
