"""Single-modality restoration (Eq. 12), for every round."""

from fdrd.core import layout
from fdrd.core.stage import Stage, run
from fdrd.methods.fdrd.phases import train_folds


def stage1(stage: Stage) -> None:
    train_folds(stage, layout.ROUNDS, [(1, None, stage.out(layout.STAGE1))])


if __name__ == "__main__":
    run("stage1", stage1, resumable=True)
