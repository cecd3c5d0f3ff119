"""A stage that scores one row of a comparison over the project's rounds."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from fdrd.core import layout
from fdrd.core.errors import UserError
from fdrd.core.files import read_json, write_json
from fdrd.core.progress import say
from fdrd.core.stage import RANK, Stage
from fdrd.evaluation.rounds import summarise_rows
from fdrd.evaluation.scorer import Scorer
from fdrd.evaluation.vectors import Floats
from fdrd.protocols.folds import Fold, load_folds
from fdrd.tracking import Run
from fdrd.training.rounds import each_fold


def tested_folds() -> list[Fold]:
    if folds := [fold for fold in load_folds(layout.ROUNDS) if fold.probe]:
        return folds
    raise UserError(
        "too few people have both modalities to compare anything. Empty the lists under `compare`."
    )


def write_row(
    stage: Stage, scorer: Scorer, folds: list[Fold], parts: Callable[[Fold, Run], list[Floats]], **about: Any
) -> None:
    """`parts` gives a round's features of every picture, before post-processing."""

    def file_of(fold: Fold) -> Path:
        return stage.scratch / f"{fold.name}.json"

    def score(fold: Fold, file: Path, run: Run) -> None:
        scores = scorer.round(scorer.processed(parts(fold, run), fold), fold)
        run.log({f"{way}/rank1": figures["rank1"] for way, figures in scores["model"].items()})
        write_json(file, scores)

    each_fold(stage, scorer.manifest.dataset, folds, (stage.item, file_of, score))
    if not RANK:
        rounds = {fold.name: read_json(file_of(fold)) for fold in folds}
        summary = summarise_rows(rounds, scorer.directions)
        write_json(stage.out(layout.SCORED / f"row-{stage.item}.json"), scorer.record(rounds, folds) | about)
        write_json(stage.out(layout.METRICS / "rows" / f"{stage.item}.json"), summary)
        say(
            f"{stage.item}: Rank-1 "
            + ", ".join(
                f"{way} {summary[way]['rank1']} of {summary[way]['probes']} probes"
                for way in scorer.directions
            )
        )
