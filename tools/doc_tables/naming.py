"""The docs' tables of the ready models."""

from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any

from fdrd.core.files import read_json
from fdrd.inference.ready import READY
from fdrd.reporting.formats import markdown

RATES, TOLERANCE = (0.01, 0.05), 1.5
LABELS = {"insightface": "insightface 2.1", "fast": "`fast`", "best": "`best`"}
Case = dict[str, Any]


def _models(metrics: Path) -> dict[str, Any]:
    return dict(read_json(metrics / "naming.json")["models"])


def _cells(row: dict[str, Any], *keys: str) -> list[str]:
    return [f"{row[key]:.1f}" if key in row else "" for key in keys]


def named(metrics: Path) -> str:
    rows = (
        [label, *_cells(row, "rank1", "named_rightly", "strangers_named")]
        for name, label in LABELS.items()
        for row in _models(metrics)[name]["collection"]
        if (row["portraits"], row["asked"]) == (3, "caricatures")
    )
    return markdown(["% of caricatures", "right person first", "named rightly", "strangers named"], rows)


def collection(metrics: Path) -> str:
    columns = {
        "found": "face found",
        "rank1": "Rank-1",
        "named_rightly": "named rightly",
        "likely_rightly": "likely, rightly",
        "named_wrongly": "named wrongly",
        "strangers_named": "strangers named",
    }
    rows = (
        [row["asked"], row["portraits"], label, *_cells(row, *columns)]
        for case in zip(*(_models(metrics)[name]["collection"] for name in LABELS), strict=True)
        for label, row in zip(LABELS.values(), case, strict=True)
    )
    return markdown(["asked", "portraits", "model", *columns.values()], rows)


def false_names(metrics: Path) -> str:
    models = _models(metrics)

    def row(label: str, source: str, wanted: Callable[[Case], bool]) -> list[str]:
        own = (
            [x for x in models[name][source] if x["far"] == far and wanted(x)]
            for name in READY
            for far in RATES
        )
        return [label, *map(_mean_and_worst, own)]

    def where(**values: object) -> Callable[[Case], bool]:
        return lambda case: values.items() <= case.items()

    cases = models[READY[0]]["cases"]
    rows = [row("**CaVI, all cases**", "cases", where())]
    for enrolled, asked in dict.fromkeys((x["enrolled"], x["asked"]) for x in cases):
        rows.append(row(f"{asked} among {enrolled}", "cases", where(enrolled=enrolled, asked=asked)))
    for key, words in (("pictures", "pictures a person: {}"), ("people", "{} people")):
        rows += [row(words.format(x), "cases", where(**{key: x})) for x in sorted({x[key] for x in cases})]
    rows.append(row("**CUFS's students, all cases**", "students", where()))
    header = (f"`{name}` at {far:.0%}" for name in READY for far in RATES)
    every = [x for name in READY for source in ("cases", "students") for x in models[name][source]]
    above = sum(x["interval"][0] > 100 * TOLERANCE * x["far"] for x in every)
    verdict = f"\nIn {above} of these {len(every)} cases, "
    verdict += f"the 95% interval lies wholly above {TOLERANCE} times the rate.\n"
    return markdown(["strangers named, %: mean (worst case)", *header], rows) + verdict


def _mean_and_worst(cases: list[Case]) -> str:
    rates = [case["named"] for case in cases]
    return f"{mean(rates):.1f} ({max(rates):.1f})"


def fairness(metrics: Path) -> str:
    found = [_models(metrics)[name]["fairness"] for name in READY]
    rows = ([gain, *(f"{x[gain]:.1f}" for x in found)] for gain in found[0])
    return markdown(["the other half of the people gains", *(LABELS[name] for name in READY)], rows)


def poor_faces(metrics: Path) -> str:
    columns = {"judged": "judged", "pairs_above_threshold": "pairs alike", "pairs_passed": "passed"}
    rows = (
        [case[0]["faces"], *(cell for row in case for cell in _cells(row, *columns))]
        for case in zip(*(_models(metrics)[name]["poor_faces"] for name in READY), strict=True)
    )
    return markdown(["%", *(f"{LABELS[name]}: {x}" for name in READY for x in columns.values())], rows)


TABLES = (named, collection, false_names, fairness, poor_faces)
