"""Score every round, and set the model beside the baselines."""

from typing import Any

import pandas as pd
from safetensors.torch import load_file

from fdrd.core import layout
from fdrd.core.files import write_json
from fdrd.core.graph import upstream
from fdrd.core.manifest import Manifest
from fdrd.core.params import flatten
from fdrd.core.progress import progress, say
from fdrd.core.stage import Stage, run
from fdrd.evaluation.examples import examples
from fdrd.evaluation.rounds import FIGURES, FoldScores, rank1_lines, summarise_rows
from fdrd.model.adapter import BACKBONE
from fdrd.model.features import merged, pair_features, untuned_features
from fdrd.model.scoring import Scorer
from fdrd.protocols.folds import tested_folds
from fdrd.tracking import Tracker

HEADLINE = ("rank1", "rank1_std", "vr_at_far_01")


def evaluate(stage: Stage) -> None:
    manifest, folds = Manifest.load(layout.LABELS), tested_folds(layout.ROUNDS)
    scorer, scored, matches = Scorer(stage.params, manifest), {}, {}
    mirror, directions = scorer.post.mirror, scorer.directions
    untuned = untuned_features(stage.params["experts"]["joined"], mirror)
    with progress("evaluate", len(folds), "rounds") as bar:
        for fold in folds:
            tuned = merged(BACKBONE, load_file(layout.FEATURES / f"{fold.name}.safetensors"), mirror)
            features = scorer.adapted(
                untuned | tuned, fold, pair_features(layout.FEATURES, fold.name, mirror)
            )
            scored[fold.name] = scorer.score(features, fold)
            if fold is folds[0]:
                matches = {
                    x.name: examples(features, x, manifest, scorer.centres) for x in fold.trials(manifest)
                }
            bar.update()

    write_json(stage.out(layout.SCORES), record := scorer.record(scored, folds))
    scores = record["rounds"]  # round -> row -> direction -> figure
    summary = {"dataset": manifest.dataset, **summarise_rows(scores, directions)}
    write_json(stage.out(layout.SUMMARY), summary)
    headline = {way: {figure: summary[way][figure] for figure in HEADLINE} for way in directions}
    write_json(stage.out(layout.METRICS / "headline.json"), headline)
    write_json(stage.out(layout.SCORED / "matches.json"), matches)
    cmc_table(scores, directions).assign(dataset=manifest.dataset).to_csv(
        stage.out(layout.METRICS / "cmc.csv"), index=False, lineterminator="\n"
    )
    track(stage, summary, scores)
    say(*rank1_lines(scores, directions))


def cmc_table(scores: dict[str, dict[str, FoldScores]], directions: list[str]) -> pd.DataFrame:
    columns = ["model_to_photos", "model_from_photos", "untuned_to_photos", "untuned_from_photos"]
    curves = (
        pd.DataFrame(rows[row][way]["cmc"] for rows in scores.values() if way in rows[row]).mean().round(2)
        for row in ("model", "untuned")
        for way in directions
    )
    table = pd.DataFrame(dict(zip(columns, curves, strict=True)))
    return table.assign(rank=table.index + 1)[["rank", *columns]]


def track(stage: Stage, summary: dict[str, Any], scores: dict[str, dict[str, FoldScores]]) -> None:
    def numbers(figures: dict[str, Any]) -> dict[str, float]:
        return {key.replace(".", "/"): x for key, x in flatten(figures).items() if isinstance(x, float)}

    tracker = Tracker(stage, summary["dataset"])
    with tracker.parent() as parent:
        assert parent
        parent.log(numbers(summary))
        for earlier in upstream(stage.name):  # so that any param can be plotted against Rank-1
            parent.log_params(earlier.params)
        for name, rows in scores.items():
            with tracker.child(name) as child:
                child.log(numbers({way: {f: x[f] for f in FIGURES} for way, x in rows["model"].items()}))


if __name__ == "__main__":
    run("evaluate", evaluate)
