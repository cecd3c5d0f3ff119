"""FDRD's two stages of training."""

from functools import partial
from pathlib import Path
from typing import Any

from fdrd.methods.fdrd.objective import Fdrd
from fdrd.methods.fdrd.params import LossParams, ModelParams, PhaseParams
from fdrd.model.network_files import restore, weights_file
from fdrd.protocols.folds import Fold
from fdrd.training.data import TrainingData
from fdrd.training.driver import Step, training
from fdrd.training.loop import Trainer
from fdrd.training.task import Task


def fdrd_trainer(
    number: int, earlier: Path | None, data: TrainingData, fold: Fold, params: dict[str, Any]
) -> Trainer:
    """Stage 1 or 2, from the fold's weights in the folder `earlier` if there is one."""
    model, phase = ModelParams.parse(params), PhaseParams.parse(params, f"stage{number}")
    task, swap = Task(data, fold, params), number == 2 or not model.two_stage
    objective = Fdrd(task, model, LossParams.parse(params), swap, phase.mix)
    if earlier:
        restore(objective, weights_file(earlier, fold.name))
    return objective.trainer(task.plan(f"stage{number}", phase.epochs, phase.lr))


def phase(number: int, folder: Path, earlier: Path | None = None) -> Step:
    return training(f"stage{number}", partial(fdrd_trainer, number, earlier), folder)
