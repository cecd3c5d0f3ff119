"""Each round's features of every picture, before post-processing."""

import numpy as np

from fdrd.core import layout
from fdrd.core.files import replacing
from fdrd.core.progress import progress
from fdrd.core.stage import Stage, run
from fdrd.methods.fdrd.params import ModelParams
from fdrd.methods.fdrd.study import Study, weights_file
from fdrd.protocols.folds import load_folds
from fdrd.training import workers
from fdrd.training.device import Device
from fdrd.training.untuned import TrunkParams


def embed(stage: Stage) -> None:
    model, device = ModelParams.parse(stage.params), Device.best()
    stage.hardware = device.describe()
    study = Study.open(TrunkParams.parse(stage.params).cached, device)
    rows, folder = np.arange(len(study.manifest)), stage.out(layout.FEATURES)
    views = 2 if stage.params["post"]["mirror"] else 1
    with workers.together():
        mine = workers.my_share(load_folds(layout.ROUNDS))
        wanted = [fold for fold in mine if not (folder / f"{fold.name}.npy").exists()]
        with progress("embed", len(wanted) * len(rows), "pictures") as bar:
            for fold in wanted:
                network = study.network(model, weights_file(layout.STAGE2, fold))
                features = study.embed(network, rows, views, bar.update)
                with replacing(folder / f"{fold.name}.npy") as file:
                    np.save(file, features.mean(axis=1))


if __name__ == "__main__":
    run("embed", embed, resumable=True)
