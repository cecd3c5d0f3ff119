"""Score every round, for the model and for the untuned backbone."""

from typing import Any

import numpy as np
import pandas as pd

from fdrd.core import layout
from fdrd.core.files import write_json
from fdrd.core.manifest import Manifest
from fdrd.core.params import flatten
from fdrd.core.progress import progress, say
from fdrd.core.stage import Stage, run
from fdrd.evaluation.rounds import FIGURES, EvaluateParams, FoldScores, fit_post, score_fold, summarise_rows
from fdrd.evaluation.vectors import unit
from fdrd.evaluation.whitening import PostParams, merge_views
from fdrd.protocols.folds import direction, load_folds
from fdrd.tracking import Tracker


def evaluate(stage: Stage) -> None:
    post, centres = PostParams.parse(stage.params), EvaluateParams.parse(stage.params).centres
    manifest = Manifest.load(layout.LABELS)
    folds = [fold for fold in load_folds(layout.ROUNDS) if fold.probe]
    untuned = unit(np.load(layout.UNTUNED / "embedding.npy"))
    pooled = merge_views(np.load(layout.UNTUNED / "pooled.npy"), post.mirror)

    scores: dict[str, dict[str, FoldScores]] = {}  # round -> row -> direction -> figure
    with progress("evaluate", len(folds), "rounds") as bar:
        for fold in folds:
            raw = {"model": np.load(layout.FEATURES / f"{fold.name}.npy"), "closed_form": pooled}
            rows = {row: fit_post(x, fold, manifest, post)(x, manifest.modality) for row, x in raw.items()}
            rows["untuned"] = untuned
            scores[fold.name] = {row: score_fold(x, fold, manifest, centres) for row, x in rows.items()}
            bar.update()

    directions = [direction(manifest, modality) for modality in (0, 1)]
    summary = {"dataset": manifest.dataset, **summarise_rows(scores, directions)}
    write_json(stage.out(layout.SUMMARY), summary)
    write_json(stage.out(layout.SCORES), {"directions": directions, "rounds": scores})
    cmc_table(scores, directions).assign(dataset=manifest.dataset).to_csv(
        stage.out(layout.METRICS / "cmc.csv"), index=False, lineterminator="\n"
    )
    track(stage, summary, scores)
    say(f"{manifest.dataset}: Rank-1 in percent, mean of {len(folds)} rounds")
    table = {"model": summary, "closed form": summary["closed_form"], "untuned": summary["untuned"]}
    say(
        pd.DataFrame(
            {name: {row: x[name]["rank1"] for row, x in table.items()} for name in directions}
        ).to_string()
    )


def cmc_table(scores: dict[str, dict[str, FoldScores]], directions: list[str]) -> pd.DataFrame:
    curves = {
        f"{row}/{name}": np.mean([rows[row][name]["cmc"] for rows in scores.values()] or [[]], axis=0).round(
            2
        )
        for row in ("model", "untuned")
        for name in directions
    }
    columns = ["model_to_photos", "model_from_photos", "untuned_to_photos", "untuned_from_photos"]
    table = pd.DataFrame(dict(zip(columns, curves.values(), strict=True)))
    return table.assign(rank=table.index + 1)[["rank", *columns]]


def track(stage: Stage, summary: dict[str, Any], scores: dict[str, dict[str, FoldScores]]) -> None:
    def numbers(figures: dict[str, Any]) -> dict[str, float]:
        return {key.replace(".", "/"): x for key, x in flatten(figures).items() if isinstance(x, float)}

    tracker = Tracker(stage, summary["dataset"])
    with tracker.parent() as parent:
        assert parent
        parent.log(numbers(summary))
        for name, rows in scores.items():
            with tracker.child(name) as child:
                child.log(numbers({way: {f: x[f] for f in FIGURES} for way, x in rows["model"].items()}))


if __name__ == "__main__":
    run("evaluate", evaluate)
