"""FDRD with some params changed. Whatever the change leaves as it was is taken from the main run."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fdrd.core import layout
from fdrd.core.errors import UserError
from fdrd.core.params import flatten, read_params
from fdrd.methods.fdrd.params import PhaseParams, Recipe
from fdrd.methods.fdrd.phases import trainer_of
from fdrd.protocols.folds import Fold
from fdrd.training.saving import Log, train_and_save, weights_file
from fdrd.training.study import Study


def changes_of(name: str, params: dict[str, Any]) -> dict[str, Any]:
    """The variant's dotted keys whose values differ from those in `params`."""
    file, known = layout.VARIANTS / f"{name}.yaml", flatten(params)
    content = read_params(file)
    for key in (key for key in flatten(content) if key not in known or key.startswith("trunk.")):
        sections = ", ".join(section for section in params if section != "trunk")
        raise UserError(f"{file} sets {key}, but a variant can change only the params under: {sections}.")
    changes = {key: value for key, value in flatten(content).items() if value != known[key]}
    if params["trunk"]["cached"] and any(key.startswith("augment.") for key in changes):
        raise UserError(
            f"{file} changes `augment`, which a cached trunk does not use. Set trunk.cached to 0."
        )
    return changes


def first_changed(changes: dict[str, Any]) -> int:
    """The first of FDRD's stages that must train again, or 3 if the main run's features will do."""
    stages = {"stage2": 2, "post": 3, "evaluate": 3}
    more_views = changes.get("post.mirror") is True
    return min([2 if more_views else 3, *(stages.get(key.partition(".")[0], 1) for key in changes)])


def variant_views(
    params: dict[str, Any], first: int, study: Study, fold: Fold, scratch: Path, log: Log
) -> NDArray[Any]:
    """Train from stage `first` on, and embed. `params` have the changes."""
    if first == 3:
        return np.asarray(np.load(layout.FEATURES / f"{fold.name}.npy"))
    recipe, earlier = Recipe.parse(params), weights_file(layout.STAGE1, fold) if first == 2 else None
    for number in range(first, 3):
        weights = weights_file(scratch / f"stage{number}", fold)
        if number == 2 or not weights.exists():
            trainer = trainer_of(
                study, fold, recipe, number, PhaseParams.parse(params, f"stage{number}"), earlier
            )
            train_and_save(trainer, weights, scratch, log)
        earlier = weights
    return study.embed_all(trainer.method.get_submodule("network"), 1 + params["post"]["mirror"])  # type: ignore[arg-type]
