"""Handing the crops and rounds to someone else's code, and taking its features back."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np

from fdrd.core import layout
from fdrd.core.errors import UserError
from fdrd.core.files import digest, read_json, write_json
from fdrd.core.manifest import Manifest
from fdrd.evaluation.vectors import Floats
from fdrd.protocols.folds import Fold

SPLITS = "splits.json"
WIDEST = 8192


def _describe(manifest: Manifest, folds: list[Fold]) -> dict[str, Any]:
    """Rows are places in crops.npy. Only the pictures that train have labels."""
    rounds = {
        fold.name: {
            "fingerprint": fold.fingerprint(manifest),
            "train": fold.training_rows(manifest).tolist(),
            "labels": fold.training_labels(manifest).tolist(),
            "trials": {
                x.name: {"probes": x.probes.tolist(), "gallery": x.gallery.tolist()}
                for x in fold.trials(manifest)
            },
        }
        for fold in folds
    }
    return {
        "order": digest(manifest.digests),
        "modalities": manifest.modalities,
        "modality": manifest.modality.tolist(),
        "rounds": rounds,
    }


def hand_out(folder: Path, manifest: Manifest, folds: list[Fold]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(layout.CROPS / "crops.npy", folder / "crops.npy")
    write_json(folder / SPLITS, _describe(manifest, folds))


def returned_folds(folder: Path, name: str, manifest: Manifest, folds: list[Fold]) -> list[Fold]:
    """The rounds for which features have come back, if they were made for these very splits."""
    ours = _describe(manifest, [fold for fold in folds if (folder / name / f"{fold.name}.npy").exists()])
    if not ours["rounds"]:
        raise UserError(
            f"{folder / name} has no features. Save them there as {folds[0].name}.npy, and so on."
        )
    try:
        theirs = read_json(folder / SPLITS)
        same = theirs["order"] == ours["order"] and all(
            theirs["rounds"][key]["fingerprint"] == fold["fingerprint"]
            for key, fold in ours["rounds"].items()
        )
    except ValueError, KeyError, TypeError:
        same = False
    if not same:
        raise UserError(
            f"{folder / SPLITS} is of other data or splits than this project's, so the features cannot be "
            "compared. Restore the params, or run `fdrd exchange` and your code again."
        )
    return [fold for fold in folds if fold.name in ours["rounds"]]


def read_features(file: Path, count: int) -> Floats:
    try:
        features = np.load(file, mmap_mode="r")
    except ValueError, EOFError:
        features = None
    if not isinstance(features, np.ndarray) or features.dtype.kind not in "fiu":
        raise UserError(f"{file} is not a whole array of numbers. Write it with numpy.save.")
    if features.ndim != 2 or len(features) != count or not 2 <= features.shape[1] <= WIDEST:
        raise UserError(
            f"{file} has the shape {features.shape}. It needs a row for each of the {count} "
            f"crops, of 2 to {WIDEST} features."
        )
    features = np.array(features, np.float32)
    if not np.isfinite(features).all():
        raise UserError(f"{file} holds NaN or infinity, in row {np.isfinite(features).all(axis=1).argmin()}.")
    return features
