"""A rival's loss curves in the first round."""

from fdrd.core import layout
from fdrd.core.files import write_json
from fdrd.core.stage import Stage, run
from fdrd.model.network_files import saved_losses
from fdrd.protocols.folds import load_folds


def rival_views(stage: Stage) -> None:
    losses = saved_losses(layout.RIVAL, load_folds(layout.ROUNDS)[0].name)
    write_json(stage.out(layout.VIEWS) / "losses.json", {"training": losses})


if __name__ == "__main__":
    run("rival_views", rival_views)
