"""The docs' tables of a collection's review, groups and scale."""

from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any

from fdrd.core.files import read_json
from fdrd.evaluation.rounds import NOT_MEASURED
from fdrd.inference.ready import READY
from fdrd.reporting.formats import markdown

Figures = dict[str, Any]
PHASES = "indexing", "grouping"


def _models(metrics: Path, kind: str) -> dict[str, Figures]:
    return dict(read_json(metrics / "collection.json")[kind])


def _by_model(metrics: Path, kind: str, header: list[str], rows_of: Callable[[Figures], list[Any]]) -> str:
    models, absent = _models(metrics, kind), [[NOT_MEASURED, *[""] * (len(header) - 1)]]
    rows = (
        [f"`{name}`", *row] for name in READY for row in (rows_of(models[name]) if name in models else absent)
    )
    return markdown(["model", *header], rows)


def review(metrics: Path) -> str:
    def rank1(row: Figures, whose: str) -> str:
        before, now, faces = row[f"rank1_{whose}_before"], row[f"rank1_{whose}"], row[f"faces_{whose}"]
        return f"{before:.1f} → {now:.1f} ({faces:,})" if faces else ""

    def cells(row: Figures) -> list[str]:
        shares = (f"{row[key]:.1f}" for key in ("confirmed", "confirmed_or_likely", "likely_wrongly"))
        return [row["way"], row["keys"], *shares, rank1(row, "with"), rank1(row, "without")]

    header = ["way", "keys", "confirmed", "confirmed, or likely and right", "likely and wrong"]
    header += ["Rank-1, people with a confirmed cartoon", "Rank-1, people with none"]
    return _by_model(metrics, "review", header, lambda found: list(map(cells, found["review"])))


def stranger_groups(metrics: Path) -> str:
    def rows(found: Figures) -> list[list[str]]:
        return [
            [f"{x['cartoons']:,}", f"{x['precision']:.1f}", f"{x['recall']:.1f}"] for x in found["groups"]
        ]

    return _by_model(metrics, "review", ["cartoons", "pairwise precision", "pairwise recall"], rows)


def large_jobs(metrics: Path) -> str:
    def job(key: str) -> Callable[[Figures], str]:
        return lambda found: "{seconds} s, {mb:,} MB".format(**found[key])

    def others(found: Figures) -> str:
        cores = [found[key]["other_cores"] for key in ("suggestions", "strangers", "second_pass", *PHASES)]
        return f"{mean(cores):.1f}"

    cells: dict[str, Callable[[Figures], str]] = {
        "suggesting a person for every face": job("suggestions"),
        "grouping": job("strangers"),
        "`fdrd index` on 10,000 unchanged files": lambda found: f"{found['second_pass']['seconds']} s",
        "peak memory of the server and its worker": lambda found: f"{found['serving_mb']:,} MB",
        "the gallery's file": lambda found: f"{found['gallery_mb']:,} MB",
        "hardware that it could use": lambda found: found["hardware"].replace(" 1 cores", " 1 core"),
        "cores that other programs kept busy": others,
    }
    models = _models(metrics, "scale")
    rows = (
        [label, *(cell(models[name]) if name in models else NOT_MEASURED for name in READY)]
        for label, cell in cells.items()
    )
    return markdown(["", *(f"`{name}`" for name in READY)], rows)


def large_answers(metrics: Path) -> str:
    def rows(found: Figures) -> list[list[str]]:
        cell = "{median} / {slowest} / {over_target} of {count}".format_map
        requests = [found[phase]["requests"] for phase in PHASES]
        return [[label, *(cell(own[label]) for own in requests)] for label in sorted(requests[0])]

    return _by_model(metrics, "scale", ["request", *(f"while {phase}" for phase in PHASES)], rows)


TABLES = (review, stranger_groups, large_jobs, large_answers)
