"""Each round's features of every picture, from DVG's recognisers."""

from fdrd.core import layout
from fdrd.core.stage import Stage, run
from fdrd.training.device import Device
from fdrd.training.embedding import write_features
from fdrd.training.network import NetworkParams
from fdrd.training.study import Study
from fdrd.training.untuned import TrunkParams


def dvg_embed(stage: Stage) -> None:
    study = Study.open(TrunkParams.parse(stage.params).cached, Device.best())
    write_features(stage, study, layout.RECOGNISER, lambda: study.network(NetworkParams.parse(stage.params)))


if __name__ == "__main__":
    run("dvg_embed", dvg_embed, resumable=True)
