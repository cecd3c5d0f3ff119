"""Score features that someone else's code made of these crops and rounds."""

from pathlib import Path

import torch

from fdrd.comparison.exchange import read_features, returned_folds
from fdrd.comparison.rows import compared_folds, write_row
from fdrd.core import layout
from fdrd.core.manifest import Manifest
from fdrd.core.params import assigned
from fdrd.core.stage import Stage, run
from fdrd.model.adapter import BACKBONE
from fdrd.model.scoring import Scorer
from fdrd.tracking import Tracker


def external(stage: Stage) -> None:
    manifest, folder = Manifest.load(layout.LABELS), Path(stage.params["compare"]["external_folder"])
    folds = returned_folds(folder, stage.item, manifest, compared_folds())
    scorer = Scorer(assigned(stage.params, {"post.weight": 1}), manifest)  # they take the backbone's place
    tracker, scored = Tracker(stage, manifest.dataset), {}
    with tracker.parent():
        for fold in folds:
            theirs = read_features(folder / stage.item / f"{fold.name}.npy", len(manifest))
            adapted = scorer.adapted({f"{BACKBONE}/identity": torch.from_numpy(theirs)}, fold)
            scored[fold.name] = scorer.score(adapted, fold)
            with tracker.child(fold.name) as child:
                child.log({f"{way}/rank1": x["rank1"] for way, x in scored[fold.name].items()})
    write_row(stage, scorer.record(scored, folds))


if __name__ == "__main__":
    run("external", external)
