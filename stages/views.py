"""The first round's loss curves, and features for the report's t-SNE views."""

import numpy as np

from fdrd.core import layout
from fdrd.core.files import write_json
from fdrd.core.stage import Stage, run
from fdrd.methods.fdrd.clouds import clouds
from fdrd.methods.fdrd.params import Recipe
from fdrd.protocols.folds import load_folds
from fdrd.training.device import Device
from fdrd.training.saving import saved_losses, weights_file
from fdrd.training.study import Study


def views(stage: Stage) -> None:
    recipe, fold, folder = Recipe.parse(stage.params), load_folds(layout.ROUNDS)[0], stage.out(layout.VIEWS)
    weights = [weights_file(trained, fold) for trained in (layout.STAGE1, layout.STAGE2)]
    study = Study.open(recipe.trunk.cached, Device.best())
    for name, features in clouds(study, fold, recipe, weights, stage.params["stage1"]["lambda"]).items():
        np.save(folder / f"{name}.npy", features)
    write_json(folder / "losses.json", {f"stage {n}": saved_losses(x) for n, x in enumerate(weights, 1)})


if __name__ == "__main__":
    run("views", views)
