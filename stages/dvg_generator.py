"""Train a dual variational autoencoder in every round."""

from fdrd.core import layout
from fdrd.core.stage import Stage, run
from fdrd.methods.dvg.generator import generator_step
from fdrd.protocols.folds import load_folds
from fdrd.training.device import Device
from fdrd.training.rounds import each_fold
from fdrd.training.study import Study


def dvg_generator(stage: Stage) -> None:
    study = Study.open(0, Device.best())
    stage.hardware, step = study.device.describe(), generator_step(stage, study, stage.out(layout.GENERATOR))
    each_fold(stage, study.manifest.dataset, load_folds(layout.ROUNDS), step)


if __name__ == "__main__":
    run("dvg_generator", dvg_generator, resumable=True)
