"""FDRD's two stages of training."""

from functools import partial
from pathlib import Path
from typing import Any

from fdrd.methods.fdrd.at_last_map import AtLastMap
from fdrd.methods.fdrd.by_style import ByStyle
from fdrd.methods.fdrd.objective import Fdrd
from fdrd.methods.fdrd.params import LossParams, ModelParams, PhaseParams
from fdrd.model.network_files import restore, weights_file
from fdrd.protocols.folds import Fold
from fdrd.training.data import TrainingData
from fdrd.training.driver import Step, training
from fdrd.training.loop import Trainer
from fdrd.training.task import Task


def fdrd_objective(number: int, data: TrainingData, fold: Fold, params: dict[str, Any]) -> Fdrd:
    """Of stage 1 or 2."""
    model, mix = ModelParams.parse(params), PhaseParams.parse(params, f"stage{number}").mix
    kind: type[Fdrd] = Fdrd
    if model.structure != "none":
        kind = ByStyle if model.split else AtLastMap
    swap = number == 2 or not model.two_stage
    return kind(Task(data, fold, params), model, LossParams.parse(params), swap, mix)


def fdrd_trainer(
    number: int, earlier: Path | None, data: TrainingData, fold: Fold, params: dict[str, Any]
) -> Trainer:
    """Stage 1 or 2, from the fold's weights in the folder `earlier` if there is one."""
    objective, phase = fdrd_objective(number, data, fold, params), PhaseParams.parse(params, f"stage{number}")
    if earlier:
        restore(objective, weights_file(earlier, fold.name))
    return objective.trainer(objective.task.plan(f"stage{number}", phase.epochs, phase.lr))


def phase(number: int, folder: Path, earlier: Path | None = None) -> Step:
    return training(f"stage{number}", partial(fdrd_trainer, number, earlier), folder)
