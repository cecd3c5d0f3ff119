"""Train a generator of pairs in every round."""

from fdrd.core import layout
from fdrd.core.stage import Stage, run
from fdrd.methods.dvg.generator import generator_trainer
from fdrd.training.driver import drive, training


def dvg_generator(stage: Stage) -> None:
    drive(stage, layout.ROUNDS, training("generator", generator_trainer, stage.out(layout.GENERATOR)))


if __name__ == "__main__":
    run("dvg_generator", dvg_generator, resumable=True)
