"""Score every round, for the model and for the untuned backbone."""

from typing import Any

import numpy as np
import pandas as pd

from fdrd.core import layout
from fdrd.core.files import write_json
from fdrd.core.params import flatten
from fdrd.core.progress import progress, say
from fdrd.core.stage import Stage, run
from fdrd.evaluation.examples import examples
from fdrd.evaluation.rounds import FIGURES, FoldScores, summarise_rows
from fdrd.evaluation.scorer import Scorer
from fdrd.protocols.folds import load_folds
from fdrd.tracking import Tracker


def evaluate(stage: Stage) -> None:
    scorer = Scorer(stage.params)
    manifest, directions = scorer.manifest, scorer.directions
    folds = [fold for fold in load_folds(layout.ROUNDS) if fold.probe]
    scores: dict[str, dict[str, FoldScores]] = {}  # round -> row -> direction -> figure
    matches = {}
    with progress("evaluate", len(folds), "rounds") as bar:
        for fold in folds:
            features = scorer.processed(scorer.parts(np.load(layout.FEATURES / f"{fold.name}.npy")), fold)
            scores[fold.name] = scorer.round(features, fold)
            if fold is folds[0]:
                matches = {
                    x.name: examples(features, x, manifest, scorer.centres) for x in fold.trials(manifest)
                }
            bar.update()

    summary = {"dataset": manifest.dataset, **summarise_rows(scores, directions)}
    write_json(stage.out(layout.SUMMARY), summary)
    write_json(stage.out(layout.SCORES), scorer.record(scores, folds))
    write_json(stage.out(layout.SCORED / "matches.json"), matches)
    cmc_table(scores, directions).assign(dataset=manifest.dataset).to_csv(
        stage.out(layout.METRICS / "cmc.csv"), index=False, lineterminator="\n"
    )
    track(stage, summary, scores)
    say(f"{manifest.dataset}: Rank-1 in percent, mean of {len(folds)} rounds")
    table = {"model": summary, "closed form": summary["closed_form"], "untuned": summary["untuned"]}
    columns = {
        way: {row: str(x[way]["rank1"]) for row, x in table.items()}
        | {"probes a round": str(summary[way]["probes"])}
        for way in directions
    }
    say(*pd.DataFrame(columns).to_string().splitlines())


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
        for name, rows in scores.items():
            with tracker.child(name) as child:
                child.log(numbers({way: {f: x[f] for f in FIGURES} for way, x in rows["model"].items()}))


if __name__ == "__main__":
    run("evaluate", evaluate)
