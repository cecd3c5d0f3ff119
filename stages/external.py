"""Score features that someone else's code made of these crops and rounds."""

from pathlib import Path

from fdrd.comparison.exchange import read_features, returned_folds
from fdrd.comparison.rows import tested_folds, write_row
from fdrd.core.stage import Stage, run
from fdrd.evaluation.scorer import Scorer
from fdrd.evaluation.vectors import Floats
from fdrd.protocols.folds import Fold
from fdrd.tracking import Run


def external(stage: Stage) -> None:
    scorer, folder = Scorer(stage.params), Path(stage.params["compare"]["external_folder"])

    def parts(fold: Fold, tracked: Run) -> list[Floats]:
        return [read_features(folder / stage.item / f"{fold.name}.npy", len(scorer.manifest))]

    write_row(stage, scorer, returned_folds(folder, stage.item, scorer.manifest, tested_folds()), parts)


if __name__ == "__main__":
    run("external", external)
