"""The docs' tables that set saved results side by side."""

from collections.abc import Iterable
from pathlib import Path

from fdrd.core.files import read_json
from fdrd.reporting.comparing import Scores, arrow, comparison
from fdrd.reporting.formats import markdown
from fdrd.reporting.published import TABLE_1, TABLE_2, published, title

BASELINES = {"closed form": "closed_form", "untuned": "untuned"}


def _file(metrics: Path, name: str) -> Path:
    return metrics / "results/cavi" / f"{name}.json"


def _named(metrics: Path, pattern: str) -> list[str]:
    return sorted(file.stem for file in (metrics / "results/cavi").glob(f"{pattern}.json"))


def _against(
    metrics: Path, reference: str, names: Iterable[str], printed: str = "", baselines: bool = True
) -> str:
    rows = {"fdrd": Scores.of_result(_file(metrics, reference))}
    rows |= {name.removeprefix("full-"): Scores.of_result(_file(metrics, name)) for name in names}
    if baselines:
        rows |= {label: Scores.of_result(_file(metrics, reference), key) for label, key in BASELINES.items()}
    return comparison(rows, rows["fdrd"], printed).markdown()


def side_by_side(metrics: Path) -> str:
    """Over the rounds that plain fine-tuning has, and like it with no mirror image."""
    plain, file = Scores.of_result(_file(metrics, "fine-tune")), _file(metrics, "full-no-mirror")
    untuned, closed, fdrd = (
        Scores.of_result(file, key).only(list(plain.rounds)) for key in ("untuned", "closed_form", "model")
    )
    rows = {"untuned": untuned, "closed form": closed, "plain fine-tuning": plain, "fdrd": fdrd}
    return comparison(rows, fdrd, "cavi").markdown()


def post_processing(metrics: Path) -> str:
    return _against(metrics, "fdrd", _named(metrics, "full-no-*"), baselines=False)


def few_pictures(metrics: Path) -> str:
    return _against(metrics, "fdrd-3-pictures", [])


def paper_settings(metrics: Path) -> str:
    runs = {
        f"centre term: {x}": Scores.of_result(_file(metrics, f"paper-short-{x}")) for x in ("sum", "mean")
    }
    runs["untuned"] = Scores.of_result(_file(metrics, "paper-short-sum"), "untuned")
    ways = runs["untuned"].directions
    rows = [[name, *(row.text(way) for way in ways)] for name, row in runs.items()]
    return markdown(
        ["", *map(arrow, ways)],
        [*rows, ["as published, 100 + 100 epochs", *published("fdrd", "cavi").split(" / ")]],
    )


def table_1(metrics: Path) -> str:
    return _against(metrics, "quick-fdrd", (name for name in TABLE_1 if name != "fdrd"), "cavi")


def table_2(metrics: Path) -> str:
    return _against(metrics, "quick-fdrd", ["plain", *TABLE_2], "cavi")


def ablations(metrics: Path) -> str:
    return _against(
        metrics, "quick-fdrd", _named(metrics, "lambda-*") + _named(metrics, "no-*"), baselines=False
    )


def search(metrics: Path) -> str:
    found = read_json(metrics / "searches/cavi.json")
    rows = ([title(name), *(f"{x:.1f}" for x in rates.values())] for name, rates in found.items())
    return markdown(["rate", *found["fdrd"]], rows)


def detectors(metrics: Path) -> str:
    rows = []
    for name in ("retinaface", "mtcnn"):
        result = read_json(file := _file(metrics, f"dev-{name}"))
        found = " / ".join(
            f"{result['alignment'][m]['found_percent']:.1f}" for m in result["counts"]["pictures"]
        )
        scored = (Scores.of_result(file, key) for key in reversed(BASELINES.values()))
        rows.append([name, found, *(" / ".join(row.text(way) for way in row.directions) for row in scored)])
    return markdown(["detector", "faces found, %", *reversed(BASELINES)], rows)


TABLES = (
    side_by_side, post_processing, few_pictures, paper_settings, table_1, table_2, ablations, search,
    detectors,
)  # fmt: skip
