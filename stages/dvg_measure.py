"""Measure each round's generator, and make sheets of its samples."""

import pandas as pd

from fdrd.alignment.sheets import save_sheet
from fdrd.core import layout
from fdrd.core.files import write_json
from fdrd.core.stage import Stage, run
from fdrd.methods.dvg.measures import measure
from fdrd.methods.dvg.pairs import Pairs
from fdrd.protocols.folds import load_folds
from fdrd.tracking import Tracker
from fdrd.training.device import Device
from fdrd.training.saving import saved_losses, weights_file
from fdrd.training.study import Study


def dvg_measure(stage: Stage) -> None:
    study, folds, views = Study.open(0, Device.best()), load_folds(layout.ROUNDS), stage.out(layout.VIEWS)
    stage.hardware, rounds = study.device.describe(), []
    tracker = Tracker(stage, study.manifest.dataset)
    with tracker.parent():
        for fold in folds:
            figures, sheet = measure(study, fold, Pairs(layout.GENERATED / fold.name))
            save_sheet(sheet, file := views / f"samples-{fold.name}.jpg")
            rounds.append(figures)
            with tracker.child(fold.name) as child:
                child.log(figures)
                child.attach(file)
    means = pd.DataFrame(rounds).mean().round(3).to_dict()
    write_json(stage.out(layout.METRICS / "generator.json"), means)
    write_json(views / "generator.json", means)
    trained = {"generator": layout.GENERATOR, "recogniser": layout.RECOGNISER}
    write_json(
        views / "losses.json", {name: saved_losses(weights_file(x, folds[0])) for name, x in trained.items()}
    )


if __name__ == "__main__":
    run("dvg_measure", dvg_measure)
