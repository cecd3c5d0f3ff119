"""Train and score one variant of FDRD."""

from fdrd.comparison.rows import tested_folds, write_row
from fdrd.comparison.variants import changes_of, first_changed, variant_views
from fdrd.core.params import assigned
from fdrd.core.stage import Stage, run
from fdrd.evaluation.scorer import Scorer
from fdrd.evaluation.vectors import Floats
from fdrd.protocols.folds import Fold
from fdrd.tracking import Run
from fdrd.training.device import Device
from fdrd.training.study import Study
from fdrd.training.untuned import TrunkParams


def variant(stage: Stage) -> None:
    changes = changes_of(stage.item, stage.params)
    stage.params = assigned(stage.params, changes)
    study, scorer = Study.open(TrunkParams.parse(stage.params).cached, Device.best()), Scorer(stage.params)
    stage.hardware = study.device.describe()

    def parts(fold: Fold, tracked: Run) -> list[Floats]:
        return scorer.parts(
            variant_views(stage.params, first_changed(changes), study, fold, stage.scratch, tracked.log)
        )

    write_row(stage, scorer, tested_folds(), parts, changes=changes)


if __name__ == "__main__":
    run("variant", variant, resumable=True)
