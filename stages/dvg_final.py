"""All of DVG on the final fold, for the model that is put to work."""

from fdrd.core import layout
from fdrd.core.stage import Stage, run
from fdrd.methods.dvg.generator import generator_step
from fdrd.methods.dvg.pairs import sampling_step
from fdrd.methods.dvg.recogniser import recogniser_step
from fdrd.protocols.folds import load_folds
from fdrd.training.device import Device
from fdrd.training.rounds import each_fold
from fdrd.training.study import Study
from fdrd.training.untuned import TrunkParams


def dvg_final(stage: Stage) -> None:
    study = Study.open(TrunkParams.parse(stage.params).cached, Device.best())
    stage.hardware = study.device.describe()
    generators, generated = stage.scratch / "generator", stage.scratch / "generated"
    each_fold(
        stage,
        study.manifest.dataset,
        load_folds(layout.FINAL_FOLD),
        generator_step(stage, study, generators),
        sampling_step(stage, study.device, generators, generated),
        recogniser_step(stage, study, generated, stage.out(layout.FINAL_WEIGHTS)),
    )


if __name__ == "__main__":
    run("dvg_final", dvg_final, resumable=True)
