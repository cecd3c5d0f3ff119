"""Tune the recogniser on real people and generated pairs, in every round."""

from fdrd.core import layout
from fdrd.core.stage import Stage, run
from fdrd.methods.dvg.recogniser import recogniser_step
from fdrd.protocols.folds import load_folds
from fdrd.training.device import Device
from fdrd.training.rounds import each_fold
from fdrd.training.study import Study
from fdrd.training.untuned import TrunkParams


def dvg_train(stage: Stage) -> None:
    study = Study.open(TrunkParams.parse(stage.params).cached, Device.best())
    stage.hardware = study.device.describe()
    step = recogniser_step(stage, study, layout.GENERATED, stage.out(layout.RECOGNISER))
    each_fold(stage, study.manifest.dataset, load_folds(layout.ROUNDS), step)


if __name__ == "__main__":
    run("dvg_train", dvg_train, resumable=True)
