"""Pair verification as on LFW: each fold is judged at the threshold that suits the others best."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fdrd.core.errors import UserError
from fdrd.datasets.listing import files_under, looks_like_picture


@dataclass(frozen=True)
class Pairs:
    files: list[str]  # two for each pair
    same: NDArray[np.bool_]
    folds: int


def read_pairs(folder: Path) -> Pairs:
    """`folder` holds pairs.txt and, at any depth, pictures named <name>_<four digits>."""
    listed = folder / "pairs.txt"
    if not listed.is_file():
        raise UserError(
            f"pretrain.pairs should be a folder with LFW's pairs.txt and pictures; {listed} is missing."
        )
    pictures = {file.stem: str(file) for file in files_under(folder) if looks_like_picture(file)}
    text = listed.read_text("utf-8-sig", "replace")
    lines = [(number, line.split()) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    files, same = [], []
    for number, cells in lines[1:]:
        named = [cells[0], cells[1], cells[0], cells[2]] if len(cells) == 3 else cells
        if len(named) != 4 or not (named[1].isdecimal() and named[3].isdecimal()):
            raise UserError(f"{listed}, line {number}: expected `name i j` or `name i name j`.")
        for stem in (f"{named[0]}_{int(named[1]):04d}", f"{named[2]}_{int(named[3]):04d}"):
            if stem not in pictures:
                raise UserError(f"{listed}, line {number}: {folder} has no picture {stem}.")
            files.append(pictures[stem])
        same.append(len(cells) == 3)
    header = [int(cell) for cell in lines[0][1] if cell.isdecimal()] if lines else []
    if len(header) != 2 or header[0] < 2 or not same or len(same) != 2 * header[0] * header[1]:
        raise UserError(
            f"{listed} must start with the number of folds (two or more) and of matched pairs in each, "
            f"and those must agree with its {len(same)} pairs."
        )
    return Pairs(files, np.array(same), header[0])


def pair_accuracy(scores: NDArray[Any], same: NDArray[np.bool_], folds: int) -> list[float]:
    """Each fold's accuracy, in percent."""
    accuracies = []
    for held in np.array_split(np.arange(len(scores)), folds):
        known, truth = np.delete(scores, held), np.delete(same, held)
        levels = np.unique(known)
        thresholds = np.concatenate([[-np.inf], (levels[1:] + levels[:-1]) / 2, [np.inf]])
        wrongly_refused = np.searchsorted(np.sort(known[truth]), thresholds)
        rightly_refused = np.searchsorted(np.sort(known[~truth]), thresholds)
        best = thresholds[np.argmax(rightly_refused - wrongly_refused)]
        accuracies.append(100 * float(np.mean((scores[held] > best) == same[held])))
    return accuracies
