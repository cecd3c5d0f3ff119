"""Draw new pairs from each round's generator."""

from fdrd.core import layout
from fdrd.core.stage import Stage, run
from fdrd.methods.dvg.sampling import sampling
from fdrd.training.driver import drive


def dvg_sample(stage: Stage) -> None:
    drive(stage, layout.ROUNDS, sampling(layout.GENERATOR, stage.out(layout.GENERATED)))


if __name__ == "__main__":
    run("dvg_sample", dvg_sample, resumable=True)
