"""Each round's features of every picture, before post-processing."""

from fdrd.core import layout
from fdrd.core.stage import Stage, run
from fdrd.methods.fdrd.modules import Decomposition
from fdrd.methods.fdrd.params import ModelParams
from fdrd.training.device import Device
from fdrd.training.embedding import write_features
from fdrd.training.study import Study
from fdrd.training.untuned import TrunkParams


def embed(stage: Stage) -> None:
    study = Study.open(TrunkParams.parse(stage.params).cached, Device.best())
    write_features(
        stage, study, layout.STAGE2, lambda: study.network(ModelParams.parse(stage.params), Decomposition)
    )


if __name__ == "__main__":
    run("embed", embed, resumable=True)
