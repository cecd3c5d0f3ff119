"""How FDRD trained: learning curves, and the first round's losses, decomposition and features for t-SNE."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from fdrd.core import layout
from fdrd.core.files import write_json
from fdrd.core.stage import Stage, run
from fdrd.methods.fdrd.inspection import trained, tsne_features
from fdrd.methods.fdrd.measures import decomposition_measures
from fdrd.methods.fdrd.objective import Decomposing
from fdrd.model.network_files import saved_losses, weights_file
from fdrd.networks.state import read_label
from fdrd.protocols.folds import load_folds
from fdrd.training.data import TrainingData


def views(stage: Stage) -> None:
    data, fold, folder = TrainingData.of(stage.params), load_folds(layout.ROUNDS)[0], stage.out(layout.VIEWS)
    weights = {1: layout.STAGE1, 2: layout.STAGE2}
    stages = [trained(n, weights_file(x, fold.name), data, fold, stage.params) for n, x in weights.items()]
    for name, features in tsne_features(stages).items():
        np.save(folder / f"{name}.npy", features.numpy())
    write_json(folder / "losses.json", {f"stage {n}": saved_losses(x, fold.name) for n, x in weights.items()})
    measures = decomposition_measures(stages[-1]) if isinstance(stages[-1], Decomposing) else {}
    curves = {x.name: _learning_curve(x.name, weights.values()) for x in load_folds(layout.ROUNDS)}
    figures = {"decomposition": measures, "rank1_by_epoch": {name: x for name, x in curves.items() if x}}
    write_json(folder / "training.json", figures)
    write_json(stage.out(layout.METRICS / "training.json"), figures)


def _learning_curve(fold_name: str, folders: Iterable[Path]) -> dict[int, dict[str, float]]:
    """A stage's epochs are counted on from those of the one before."""
    curve: dict[int, dict[str, float]] = {}
    for folder in folders:
        done, scores = max(curve, default=0), read_label(weights_file(folder, fold_name))["rank1"]
        curve |= {done + int(epoch): figures for epoch, figures in scores.items() if figures}
    return curve


if __name__ == "__main__":
    run("views", views)
