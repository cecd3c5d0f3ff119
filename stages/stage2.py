"""Cross-modality recognition (Eq. 13), for every round."""

from fdrd.core import layout
from fdrd.core.stage import Stage, run
from fdrd.methods.fdrd.phases import train_folds


def stage2(stage: Stage) -> None:
    train_folds(stage, layout.ROUNDS, [(2, layout.STAGE1, stage.out(layout.STAGE2))])


if __name__ == "__main__":
    run("stage2", stage2, resumable=True)
