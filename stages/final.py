"""Both stages on the final fold, for the model that is put to work."""

from fdrd.core import layout
from fdrd.core.stage import Stage, run
from fdrd.methods.fdrd.phases import phase
from fdrd.training.driver import drive


def final(stage: Stage) -> None:
    between = stage.scratch / "stage1"
    drive(stage, layout.FINAL_FOLD, phase(1, between), phase(2, stage.out(layout.FINAL_WEIGHTS), between))


if __name__ == "__main__":
    run("final", final, resumable=True)
