"""The one driver of every method: its steps over each fold, shared among the workers and logged to MLflow."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from fdrd.core.progress import say
from fdrd.core.stage import Stage
from fdrd.model.network_files import save_trained, weights_file
from fdrd.protocols.folds import Fold, load_folds
from fdrd.tracking import Tracker
from fdrd.training import workers
from fdrd.training.data import TrainingData
from fdrd.training.loop import Log, Trainer

# A method, or one stage of it. It starts from the closed form, or from the weights of its earlier stage.
Method = Callable[[TrainingData, Fold, dict[str, Any]], Trainer]


@dataclass(frozen=True)
class Step:
    name: str
    output: Callable[[str], Path]  # from a fold's name to what the step leaves for it
    work: Callable[[Stage, TrainingData, Fold, Log], None]


def training(name: str, method: Method, folder: Path) -> Step:
    def work(stage: Stage, data: TrainingData, fold: Fold, log: Log) -> None:
        trainer = method(data, fold, stage.params)
        train_and_save(trainer, weights_file(folder, fold.name), stage.scratch, log)

    return Step(name, partial(weights_file, folder), work)


def train_and_save(trainer: Trainer, weights: Path, scratch: Path, log: Log) -> None:
    trainer.fit(checkpoint := trainer.plan.checkpoint(scratch), log)
    save_trained(weights, trainer.objective, losses=trainer.curves(), rank1=trainer.scores)
    checkpoint.unlink(missing_ok=True)


def drive(stage: Stage, folds_file: Path, *steps: Step) -> None:
    """A step whose output is there already was finished by an earlier attempt."""
    data = TrainingData.of(stage.params)
    stage.hardware, dataset = data.device.describe(), data.manifest.dataset
    tracker = Tracker(stage, dataset)
    with workers.together(), tracker.parent():
        workers.wait_for_all()
        mine = workers.my_share(load_folds(folds_file))
        for place, fold in enumerate(mine, 1):
            for step in (step for step in steps if not step.output(fold.name).exists()):
                began = time.monotonic()
                with tracker.child(fold.name if len(steps) == 1 else f"{fold.name}-{step.name}") as run:
                    step.work(stage, data, fold, run.log)
                took = time.monotonic() - began
                spent, left = (tqdm.format_interval(took * n) for n in (1, len(mine) - place))
                say(f"{dataset}: {step.name} of {fold.name} took {spent}; {left} left")
        workers.wait_for_all()
