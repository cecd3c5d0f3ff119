"""Train a rival method in every round."""

from functools import partial

from fdrd.core import layout
from fdrd.core.stage import Stage, run
from fdrd.training.driver import drive, training
from fdrd.training.rival import rival_trainer


def rival_train(stage: Stage) -> None:
    method = partial(rival_trainer, stage.item)
    drive(stage, layout.ROUNDS, training(stage.item, method, stage.out(layout.RIVAL)))


if __name__ == "__main__":
    run("rival_train", rival_train, resumable=True)
