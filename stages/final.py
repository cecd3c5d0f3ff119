"""Both stages on the final fold, for the model that is put to work."""

from fdrd.core import layout
from fdrd.core.stage import Stage, run
from fdrd.methods.fdrd.phases import train_folds


def final(stage: Stage) -> None:
    between = stage.scratch / "stage1"
    train_folds(stage, layout.FINAL_FOLD, [(1, None, between), (2, between, stage.out(layout.FINAL_WEIGHTS))])


if __name__ == "__main__":
    run("final", final, resumable=True)
