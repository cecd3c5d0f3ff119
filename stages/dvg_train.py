"""Tune the recogniser on real people and generated pairs, in every round."""

from functools import partial

from fdrd.core import layout
from fdrd.core.stage import Stage, run
from fdrd.methods.dvg.recogniser import recogniser_trainer
from fdrd.training.driver import drive, training


def dvg_train(stage: Stage) -> None:
    method = partial(recogniser_trainer, layout.GENERATED)
    drive(stage, layout.ROUNDS, training("recogniser", method, stage.out(layout.RECOGNISER)))


if __name__ == "__main__":
    run("dvg_train", dvg_train, resumable=True)
