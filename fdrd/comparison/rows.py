"""A stage that scores one row of a comparison over the project's rounds."""

from typing import Any

from fdrd.core import layout
from fdrd.core.errors import UserError
from fdrd.core.files import write_json
from fdrd.core.progress import say
from fdrd.core.stage import Stage
from fdrd.evaluation.rounds import summarise_rows
from fdrd.protocols.folds import Fold, tested_folds


def compared_folds() -> list[Fold]:
    if folds := tested_folds(layout.ROUNDS):
        return folds
    raise UserError(
        "too few people have both modalities to compare anything. Empty the lists under `compare`."
    )


def write_row(stage: Stage, scores: dict[str, Any]) -> None:
    summary = summarise_rows(scores["rounds"], scores["directions"])
    write_json(stage.out(layout.SCORED / f"row-{stage.item}.json"), scores)
    write_json(stage.out(layout.METRICS / "rows" / f"{stage.item}.json"), summary)
    found = (
        f"{way} {summary[way]['rank1']} of {summary[way]['probes']} probes" for way in scores["directions"]
    )
    say(f"{stage.item}: Rank-1 {', '.join(found)}")
