"""Single-modality restoration (Eq. 12), for every round."""

from fdrd.core import layout
from fdrd.core.stage import Stage, run
from fdrd.methods.fdrd.phases import phase
from fdrd.training.driver import drive


def stage1(stage: Stage) -> None:
    drive(stage, layout.ROUNDS, phase(1, stage.out(layout.STAGE1)))


if __name__ == "__main__":
    run("stage1", stage1, resumable=True)
