"""Train a rival method on the final fold, for the model that is put to work."""

from functools import partial

from fdrd.core import layout
from fdrd.core.stage import Stage, run
from fdrd.training.driver import drive, training
from fdrd.training.rival import rival_trainer


def rival_final(stage: Stage) -> None:
    method = partial(rival_trainer, stage.item)
    drive(stage, layout.FINAL_FOLD, training(stage.item, method, stage.out(layout.FINAL_WEIGHTS)))


if __name__ == "__main__":
    run("rival_final", rival_final, resumable=True)
