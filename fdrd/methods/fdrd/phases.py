"""FDRD's two stages of training, for one fold and over many."""

from functools import partial
from pathlib import Path

from fdrd.core.stage import Stage
from fdrd.methods.fdrd.modules import Decomposition
from fdrd.methods.fdrd.objective import Fdrd
from fdrd.methods.fdrd.params import PhaseParams, Recipe
from fdrd.protocols.folds import Fold, load_folds
from fdrd.tracking import Run
from fdrd.training.device import Device
from fdrd.training.loop import Trainer
from fdrd.training.rounds import Step, each_fold
from fdrd.training.saving import restore, train_and_save, weights_file
from fdrd.training.study import Study

Phase = tuple[int, Path | None, Path]  # stage 1 or 2, the folder it starts from, the folder it fills


def method_of(study: Study, fold: Fold, recipe: Recipe, weights: Path | None) -> Fdrd:
    task = study.task(fold, recipe.model.width, recipe.loss.within_modality, recipe.train)
    method = Fdrd(study.network(recipe.model, Decomposition), task, recipe)
    if weights:
        restore(method, weights)
    return method


def trainer_of(
    study: Study, fold: Fold, recipe: Recipe, stage: int, phase: PhaseParams, earlier: Path | None
) -> Trainer:
    """Stage 1 or 2, from `earlier` weights if there are any."""
    method = method_of(study, fold, recipe, earlier)
    method.swap, method.mix = stage == 2 or not recipe.model.two_stage, phase.mix
    plan = study.plan(f"stage{stage}", fold, recipe.train, phase.epochs, phase.lr)
    return Trainer(
        method, study.batches(method, fold, plan, recipe.train.batch, recipe.augment), plan, study.device
    )


def training_step(stage: Stage, study: Study, phase: Phase) -> Step:
    number, earlier, folder = phase
    recipe, schedule = Recipe.parse(stage.params), PhaseParams.parse(stage.params, f"stage{number}")

    def train(fold: Fold, weights: Path, run: Run) -> None:
        trainer = trainer_of(study, fold, recipe, number, schedule, earlier and weights_file(earlier, fold))
        train_and_save(trainer, weights, stage.scratch, run.log)

    return f"stage{number}", partial(weights_file, folder), train


def train_folds(stage: Stage, folds_file: Path, phases: list[Phase]) -> None:
    study = Study.open(Recipe.parse(stage.params).trunk.cached, Device.best())
    stage.hardware = study.device.describe()
    steps = [training_step(stage, study, phase) for phase in phases]
    each_fold(stage, study.manifest.dataset, load_folds(folds_file), *steps)
