"""Train and score one rival method."""

from fdrd.comparison.rivals import rival_named, rival_trainer, trained_parts
from fdrd.comparison.rows import tested_folds, write_row
from fdrd.core.stage import Stage, run
from fdrd.evaluation.scorer import Scorer
from fdrd.evaluation.vectors import Floats
from fdrd.protocols.folds import Fold
from fdrd.tracking import Run
from fdrd.training.device import Device
from fdrd.training.study import Study
from fdrd.training.untuned import TrunkParams


def compare(stage: Stage) -> None:
    study, scorer = Study.open(TrunkParams.parse(stage.params).cached, Device.best()), Scorer(stage.params)
    stage.hardware, folds = study.device.describe(), tested_folds()
    if rival_named(stage.item).needs_pixels:
        folds = folds[: max(1, stage.params["compare"]["pixel_rounds"])]

    def parts(fold: Fold, tracked: Run) -> list[Floats]:
        trainer = rival_trainer(stage.item, stage.params, study, fold)
        return trained_parts(trainer, study, scorer, stage.scratch, tracked.log)

    write_row(stage, scorer, folds, parts)


if __name__ == "__main__":
    run("compare", compare, resumable=True)
