"""Working through folds, shared among the workers and logged to MLflow."""

import time
from collections.abc import Callable
from pathlib import Path

from tqdm import tqdm

from fdrd.core.progress import say
from fdrd.core.stage import Stage
from fdrd.protocols.folds import Fold
from fdrd.tracking import Run, Tracker
from fdrd.training import workers

# A name, the file that the step leaves for a fold, and the work that writes that file.
Step = tuple[str, Callable[[Fold], Path], Callable[[Fold, Path, Run], None]]


def each_fold(stage: Stage, dataset: str, folds: list[Fold], *steps: Step) -> None:
    """A step whose file is there already was finished by an earlier attempt."""
    tracker = Tracker(stage, dataset)
    with workers.together(), tracker.parent():
        workers.wait_for_all()
        mine = workers.my_share(folds)
        for place, fold in enumerate(mine, 1):
            for name, file_of, work in steps:
                if (file := file_of(fold)).exists():
                    continue
                began = time.monotonic()
                with tracker.child(fold.name if len(steps) == 1 else f"{fold.name}-{name}") as run:
                    work(fold, file, run)
                took = time.monotonic() - began
                spent, left = (tqdm.format_interval(took * n) for n in (1, len(mine) - place))
                say(f"{dataset}: {name} of {fold.name} took {spent}; {left} left")
        workers.wait_for_all()
