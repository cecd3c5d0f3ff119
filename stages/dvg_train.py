"""Tune the recogniser on real people and generated pairs, in every round."""

from functools import partial

from fdrd.core import layout
from fdrd.core.stage import Stage, run
from fdrd.methods.dvg.pair_features import embedding_pairs
from fdrd.methods.dvg.recogniser import recogniser_trainer
from fdrd.training.driver import drive, training


def dvg_train(stage: Stage) -> None:
    method, folder = partial(recogniser_trainer, layout.GENERATED), stage.out(layout.RECOGNISER)
    drive(
        stage,
        layout.ROUNDS,
        training("recogniser", method, folder),
        embedding_pairs(layout.GENERATED, folder),
    )


if __name__ == "__main__":
    run("dvg_train", dvg_train, resumable=True)
