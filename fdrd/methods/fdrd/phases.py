"""Training FDRD's stages over folds, shared among the workers and logged to MLflow."""

import time
from pathlib import Path

from tqdm import tqdm

from fdrd.core.progress import say
from fdrd.core.stage import Stage
from fdrd.methods.fdrd.params import PhaseParams, Recipe
from fdrd.methods.fdrd.study import Study, train_and_save, weights_file
from fdrd.protocols.folds import load_folds
from fdrd.tracking import Tracker
from fdrd.training import workers
from fdrd.training.device import Device

Phase = tuple[int, Path | None, Path]  # stage 1 or 2, the folder it starts from, the folder it fills


def train_folds(stage: Stage, folds_file: Path, phases: list[Phase]) -> None:
    """A fold whose weights are there already was finished by an earlier attempt."""
    recipe, device = Recipe.parse(stage.params), Device.best()
    schedules = {number: PhaseParams.parse(stage.params, f"stage{number}") for number, _, _ in phases}
    stage.hardware = device.describe()
    study, folds = Study.open(recipe.trunk.cached, device), load_folds(folds_file)
    tracker = Tracker(stage, study.manifest.dataset)
    with workers.together(), tracker.parent():
        workers.wait_for_all()
        mine = workers.my_share(folds)
        for place, fold in enumerate(mine, 1):
            for number, earlier, folder in phases:
                if (weights := weights_file(folder, fold)).exists():
                    continue
                began = time.monotonic()
                with tracker.child(fold.name if len(phases) == 1 else f"{fold.name}-stage{number}") as run:
                    start = earlier and weights_file(earlier, fold)
                    trainer = study.trainer(fold, recipe, number, schedules[number], start)
                    train_and_save(trainer, weights, stage.scratch, run.log)
                took = time.monotonic() - began
                spent, left = (tqdm.format_interval(took * n) for n in (1, len(mine) - place))
                say(f"{study.manifest.dataset}: stage {number} of {fold.name} took {spent}; {left} left")
        workers.wait_for_all()
