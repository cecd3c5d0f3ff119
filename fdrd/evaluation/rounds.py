"""Scoring folds, and summing up over them."""

from typing import Any

import numpy as np
from pydantic import Field

from fdrd.core.manifest import Manifest
from fdrd.core.params import Params
from fdrd.evaluation.matching import Centres
from fdrd.evaluation.metrics import identification, ranks, verification
from fdrd.evaluation.vectors import Floats
from fdrd.protocols.folds import Fold, Trial

FIGURES = ("rank1", "rank5", "rank10", "map", "auc", "vr_at_far_1", "vr_at_far_01", "vr_at_far_001")
NOT_MEASURED = "not measured"

FoldScores = dict[str, dict[str, Any]]  # direction -> figure -> value


class EvaluateParams(Params):
    section = "evaluate"

    centres: int = Field(ge=1)


def score_fold(features: Floats, fold: Fold, manifest: Manifest, centres: int) -> FoldScores:
    """`features` are unit length, one row a picture. Each probe is scored on its own."""
    scored: FoldScores = {}
    for trial in fold.trials(manifest):
        gallery = Centres.of(features[trial.gallery], manifest.person[trial.gallery], centres)
        scores = gallery.scores(features[trial.probes])
        truth = np.searchsorted(gallery.people, manifest.person[trial.probes])
        places = ranks(scores, truth)
        counts = np.column_stack(
            [np.bincount(x, minlength=len(gallery.people)) for x in (truth[places == 1], truth)]
        )
        names = [manifest.people[person] for person in gallery.people]
        hits = {"hits": dict(zip(names, counts.tolist(), strict=True))}  # right at rank 1, probes
        if fold.pairs is None:
            verified = verification(scores, truth[:, None] == np.arange(len(names)))
        else:
            verified = _verify_pictures(features, fold, trial, manifest)
        scored[trial.name] = identification(places) | verified | hits | {"probes": len(places)}
    return scored


def _verify_pictures(features: Floats, fold: Fold, trial: Trial, manifest: Manifest) -> dict[str, Any]:
    person = manifest.person
    if isinstance(fold.pairs, list):
        a, b = (manifest.rows_at(side) for side in zip(*fold.pairs, strict=True))
        return verification((features[a] * features[b]).sum(axis=1), person[a] == person[b])
    same = person[trial.probes, None] == person[trial.gallery]
    return verification(features[trial.probes] @ features[trial.gallery].T, same)


def summarise(rounds: list[FoldScores], directions: list[str]) -> dict[str, dict[str, Any]]:
    """Each figure's mean and sample standard deviation over the rounds, and the mean number of probes."""
    summary: dict[str, dict[str, Any]] = {direction: {} for direction in directions}
    for direction, figures in summary.items():
        for figure in FIGURES:
            values = [scores[direction][figure] for scores in rounds if figure in scores.get(direction, {})]
            spread = np.std(values, ddof=1) if len(values) > 1 else 0
            figures[figure] = round(float(np.mean(values)), 2) if values else NOT_MEASURED
            figures[f"{figure}_std"] = round(float(spread), 2) if values else NOT_MEASURED
        probes = [scores[direction]["probes"] for scores in rounds if "probes" in scores.get(direction, {})]
        figures["probes"] = round(np.mean(probes)) if probes else NOT_MEASURED
    return summary


def summarise_rows(scores: dict[str, dict[str, FoldScores]], directions: list[str]) -> dict[str, Any]:
    """From round -> row -> scores to a summary: the model's figures, with the baselines' beside them."""
    names = next(iter(scores.values()), ("model", "closed_form", "untuned"))
    rows = {row: summarise([found[row] for found in scores.values()], directions) for row in names}
    return {"rounds": len(scores), **rows.pop("model", {}), **rows}


def rank1_lines(scores: dict[str, dict[str, FoldScores]], directions: list[str]) -> list[str]:
    """A table for the terminal."""
    import pandas as pd  # a bundle's user never needs it

    summary = summarise_rows(scores, directions)
    rows = {row.replace("_", " ", 1): summary.get(row, summary) for row in next(iter(scores.values()), ())}
    table = {way: {row: str(x[way]["rank1"]) for row, x in rows.items()} for way in directions}
    for way, column in table.items():
        column["probes a round"] = str(summary["untuned"][way]["probes"])
    return [f"Rank-1 in percent, mean of {len(scores)} rounds", *pd.DataFrame(table).to_string().splitlines()]
