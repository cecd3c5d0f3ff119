"""Measure each round's generator, and make sheets of its samples."""

import pandas as pd

from fdrd.alignment.sheets import save_sheet
from fdrd.core import layout
from fdrd.core.files import write_json
from fdrd.core.stage import Stage, run
from fdrd.methods.dvg.measures import measure
from fdrd.methods.dvg.pairs import Pairs
from fdrd.model.network_files import saved_losses
from fdrd.protocols.folds import load_folds
from fdrd.tracking import Tracker
from fdrd.training.data import TrainingData


def dvg_measure(stage: Stage) -> None:
    data, folds, views = TrainingData.of(stage.params), load_folds(layout.ROUNDS), stage.out(layout.VIEWS)
    stage.hardware, rounds = data.device.describe(), []
    tracker = Tracker(stage, data.manifest.dataset)
    with tracker.parent():
        for fold in folds:
            figures, sheet = measure(data, fold, Pairs(layout.GENERATED / fold.name))
            save_sheet(sheet, file := views / f"samples-{fold.name}.jpg")
            rounds.append(figures)
            with tracker.child(fold.name) as child:
                child.log(figures)
                child.attach(file)
    means = pd.DataFrame(rounds).mean().round(3).to_dict()
    write_json(stage.out(layout.METRICS / "generator.json"), means)
    write_json(views / "generator.json", means)
    trained = {"generator": layout.GENERATOR, "recogniser": layout.RECOGNISER}
    write_json(views / "losses.json", {name: saved_losses(x, folds[0].name) for name, x in trained.items()})


if __name__ == "__main__":
    run("dvg_measure", dvg_measure)
