"""Cross-modality recognition (Eq. 13), for every round."""

from fdrd.core import layout
from fdrd.core.stage import Stage, run
from fdrd.methods.fdrd.phases import phase
from fdrd.training.driver import drive


def stage2(stage: Stage) -> None:
    drive(stage, layout.ROUNDS, phase(2, stage.out(layout.STAGE2), layout.STAGE1))


if __name__ == "__main__":
    run("stage2", stage2, resumable=True)
