"""The first round's loss curves, and features for the report's t-SNE views."""

import numpy as np

from fdrd.core import layout
from fdrd.core.files import write_json
from fdrd.core.stage import Stage, run
from fdrd.methods.fdrd.inspection import tsne_features
from fdrd.model.network_files import saved_losses, weights_file
from fdrd.protocols.folds import load_folds
from fdrd.training.data import TrainingData


def views(stage: Stage) -> None:
    fold, folder = load_folds(layout.ROUNDS)[0], stage.out(layout.VIEWS)
    trained = {"stage 1": layout.STAGE1, "stage 2": layout.STAGE2}
    weights = [weights_file(x, fold.name) for x in trained.values()]
    for name, features in tsne_features(TrainingData.of(stage.params), fold, stage.params, weights).items():
        np.save(folder / f"{name}.npy", features.numpy())
    write_json(folder / "losses.json", {name: saved_losses(x, fold.name) for name, x in trained.items()})


if __name__ == "__main__":
    run("views", views)
