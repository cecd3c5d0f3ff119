"""One method's scores over rounds, and its difference from another's."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fdrd.core.errors import UserError
from fdrd.core.files import read_json
from fdrd.evaluation.statistics import paired_difference, paired_rounds
from fdrd.reporting.formats import Table
from fdrd.reporting.published import published, title

FIGURE_NAMES = {
    "rank1": "Rank-1",
    "rank5": "Rank-5",
    "rank10": "Rank-10",
    "map": "mAP",
    "auc": "AUC",
    "vr_at_far_1": "VR at FAR 1%",
    "vr_at_far_01": "VR at FAR 0.1%",
    "vr_at_far_001": "VR at FAR 0.01%",
}


@dataclass(frozen=True)
class Scores:
    rounds: dict[str, dict[str, dict[str, Any]]]  # round -> direction -> figure
    splits: dict[str, str]  # round -> fingerprint
    beside: tuple[str, ...] = ()  # the rows that were scored with it

    @classmethod
    def of_scores(cls, scores: dict[str, Any], features: str = "model") -> Scores:
        rounds = {name: rows[features] for name, rows in scores["rounds"].items()}
        return cls(rounds, scores["splits"], tuple(next(iter(scores["rounds"].values()), ())))

    @classmethod
    def of_result(cls, file: Path, features: str = "model") -> Scores:
        try:
            result = read_json(file)
            return cls.of_scores(
                {"rounds": result["per_round"], "splits": result.get("splits", {})}, features
            )
        except ValueError, KeyError, TypeError:
            raise UserError(f"{file} is not a result file. Name one that `fdrd save` wrote.") from None

    @property
    def directions(self) -> list[str]:
        return list(next(iter(self.rounds.values()), []))

    def only(self, names: list[str]) -> Scores:
        return Scores(
            {name: self.rounds[name] for name in names}, {name: self.splits[name] for name in names}
        )

    def values(self, way: str, figure: str) -> list[Any]:
        if not all(figure in scores.get(way, {}) for scores in self.rounds.values()):
            raise UserError(f"{figure} of {way} is not among the figures. Try rank1, auc or vr_at_far_01.")
        return [scores[way][figure] for scores in self.rounds.values()]

    def heading(self, way: str) -> str:
        """With the mean number of probes in a round, which results of 0.3.0 and before do not record."""
        counts = [scores[way]["probes"] for scores in self.rounds.values() if "probes" in scores.get(way, {})]
        return f"{arrow(way)}, {np.mean(counts):,.0f} probes" if counts else arrow(way)

    def text(self, way: str, figure: str = "rank1") -> str:
        """The mean, with the sample deviation if there are several rounds."""
        values = self.values(way, figure)
        return f"{np.mean(values):.1f}" + (f" ± {np.std(values, ddof=1):.1f}" if len(values) > 1 else "")


def baselines_of(rows: Iterable[str]) -> dict[str, str]:
    """Each baseline's label, by its name in a file of scores."""
    return {row: row.replace("_", " ", 1) for row in rows if row != "model"}


def difference_text(row: Scores, other: Scores, way: str, figure: str = "rank1") -> str:
    shared = paired_rounds(row.splits, other.splits)
    found = paired_difference(*(x.only(shared).values(way, figure) for x in (row, other)))
    if found["low"] is None:
        interval = f"{len(shared)} rounds, too few for an interval" if shared[1:] else "one round"
    else:
        interval = f"{found['low']:+.1f} to {found['high']:+.1f}"
    return f"{found['mean']:+.1f} ({interval})"


def _difference(row: Scores, other: Scores, way: str, figure: str) -> str:
    try:
        return difference_text(row, other, way, figure)
    except UserError:
        return "other splits"


def arrow(way: str) -> str:
    return way.replace("_to_", " → ")


def best_rows(column: list[Scores | None], way: str, figure: str) -> list[int]:
    """The places of the highest mean, to the decimal that is printed."""
    means = {n: round(float(np.mean(x.values(way, figure))), 1) for n, x in enumerate(column) if x}
    return [n for n, mean in means.items() if mean == max(means.values())]


def comparison(rows: dict[str, Scores], reference: Scores, dataset: str = "", figure: str = "rank1") -> Table:
    """Each row's figure and its difference from `reference`, and the paper's if it has that `dataset`."""
    ways = reference.directions
    body = [
        [title(name), str(len(row.rounds)), *(row.text(way, figure) for way in ways)]
        + ["" if row is reference else _difference(row, reference, way, figure) for way in ways]
        for name, row in rows.items()
    ]
    header = [f"{FIGURE_NAMES[figure]}, %", "rounds", *map(reference.heading, ways)]
    header += [f"difference, {arrow(way)}" for way in ways]
    if any(printed := [published(name, dataset) for name in rows]):
        header, body = (
            [*header, "as published"],
            [[*cells, x] for cells, x in zip(body, printed, strict=True)],
        )
    best = (
        (n, 2 + place) for place, way in enumerate(ways) for n in best_rows([*rows.values()], way, figure)
    )
    return Table(header, body, frozenset(best))
