"""The docs' tables of runs with Inception-ResNet alone."""

from pathlib import Path
from typing import Any

from fdrd.core.files import read_json
from fdrd.reporting.comparing import Scores, arrow, difference_text
from fdrd.reporting.formats import markdown
from fdrd.reporting.published import TABLE_1, TABLE_2, published
from fdrd.reporting.training import decomposition_table


def _scores(metrics: Path, name: str, features: str = "model") -> Scores:
    return Scores.of_result(metrics / f"results/cavi/{name}.json", features)


def alone(metrics: Path) -> str:
    runs = {
        "Inception-ResNet, untuned": _scores(metrics, "fdrd", "untuned"),
        "InsightFace's `w600k_mbf`, untuned, from the default's run": _scores(
            metrics, "default", "untuned_w600k_mbf"
        ),
        "closed form without instance norm, likewise": _scores(metrics, "backbone-alone", "closed_form"),
        "closed form": _scores(metrics, "fdrd", "closed_form"),
        "plain fine-tuning": _scores(metrics, "plain"),
        "**FDRD**": (model := _scores(metrics, "fdrd")),
    }
    ways = model.directions
    rows = (
        [label, *map(run.text, ways), *("" if run is model else difference_text(model, run, x) for x in ways)]
        for label, run in runs.items()
    )
    return markdown(["Rank-1, %", *map(arrow, ways), *(f"FDRD's gain, {arrow(way)}" for way in ways)], rows)


def findings(metrics: Path) -> str:
    def row(label: str, *runs: Scores) -> list[str]:
        """Of several runs, the lowest mean and the highest."""
        cells = []
        for way in runs[0].directions:
            means = sorted(float(run.text(way).split()[0]) for run in runs)
            cells.append(f"{means[0]} to {means[-1]}" if runs[1:] else runs[0].text(way))
        return [label, str(len(runs[0].rounds)), *cells]

    from_stem = _scores(metrics, "from-stem")
    rivals = [_scores(metrics, name) for name in TABLE_1 if name != "fdrd"]
    rows = [
        row("FDRD, `from-stem`", from_stem),
        row("`quick`: closed form", _scores(metrics, "quick-fdrd", "closed_form")),
        row("`quick`: the variants of Table II", *(_scores(metrics, name) for name in TABLE_2)),
        row("`quick`: the nine rivals that need no pixels", *(x for x in rivals if len(x.rounds) > 1)),
    ]
    return markdown(["Rank-1, %", "rounds", *map(arrow, from_stem.directions)], rows)


def _training(metrics: Path, name: str) -> dict[str, Any]:
    return dict(read_json(metrics / f"results/cavi/{name}.json")["training"])


def paper(metrics: Path) -> str:
    curves = list(_training(metrics, "paper")["rank1_by_epoch"].values())
    untuned = _scores(metrics, "paper", "untuned")
    peer = _scores(metrics, "default", "untuned_w600k_mbf").only(list(untuned.rounds))
    ways = untuned.directions
    rows = [
        ["as published", *published("fdrd", "cavi").split(" / ")],
        ["Inception-ResNet, untuned", *map(untuned.text, ways)],
        ["InsightFace's `w600k_mbf`, untuned", *map(peer.text, ways)],
    ]
    for epoch in curves[0]:
        rounds = {str(n): {way: {"rank1": x[epoch][way]} for way in ways} for n, x in enumerate(curves)}
        rows.append([f"after {epoch} epochs", *map(Scores(rounds, {}).text, ways)])
    return markdown(["Rank-1, %", *map(arrow, ways)], rows)


def decomposition(metrics: Path) -> str:
    runs = {"the default": "default", "the paper's settings": "paper"}
    columns = {label: _training(metrics, name)["decomposition"] for label, name in runs.items()}
    return decomposition_table(columns).markdown()


def detectors(metrics: Path) -> str:
    rows = []
    for name in ("retinaface", "mtcnn"):
        result = read_json(metrics / f"results/cavi/dev-{name}.json")
        found = (f"{result['alignment'][x]['found_percent']:.1f}" for x in result["counts"]["pictures"])
        scored = (_scores(metrics, f"dev-{name}", key) for key in ("untuned", "closed_form"))
        rows.append([name, " / ".join(found), *(" / ".join(map(x.text, x.directions)) for x in scored)])
    return markdown(["detector", "faces found, %", "untuned", "closed form"], rows)


TABLES = (alone, findings, paper, decomposition, detectors)
