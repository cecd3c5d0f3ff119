"""Each round's features of every picture, before post-processing."""

from fdrd.core import layout
from fdrd.core.stage import Stage, run
from fdrd.methods.fdrd.modules import Decomposition
from fdrd.methods.fdrd.params import ModelParams
from fdrd.protocols.folds import load_folds
from fdrd.training.device import Device
from fdrd.training.embedding import write_features
from fdrd.training.saving import restored, weights_file
from fdrd.training.study import Study
from fdrd.training.untuned import TrunkParams


def embed(stage: Stage) -> None:
    model, folds = ModelParams.parse(stage.params), load_folds(layout.ROUNDS)
    study = Study.open(TrunkParams.parse(stage.params).cached, Device.best())
    files = (weights_file(layout.STAGE2, fold) for fold in folds)
    write_features(
        stage, study, folds, [restored(study.network(model, Decomposition), file) for file in files]
    )


if __name__ == "__main__":
    run("embed", embed, resumable=True)
