"""The docs' tables of the benchmarks."""

from pathlib import Path

from fdrd.core.files import read_json
from fdrd.reporting.formats import markdown
from fdrd.reporting.published import title


def benchmarks(metrics: Path) -> str:
    rows = []
    for row in read_json(metrics / "benchmarks.json"):
        memory = row["peak_memory_mb"]
        peak = memory if isinstance(memory, str) else f"{memory['baseline']} / {memory['ours']}"
        figures = (row[key] for key in ("device", "unit", "baseline", "ours", "ratio"))
        rows.append([f"`{row['name']}`", *figures, peak, row["hardware"]])
    header = ["row", "device", "unit", "baseline", "ours", "ratio", "peak MB, baseline / ours", "hardware"]
    return markdown(header, rows)


def waits(metrics: Path) -> str:
    return markdown(["wait", "seconds"], read_json(metrics / "waits.json")["seconds"].items())


def scale(metrics: Path) -> str:
    columns = {
        "stage": "stage",
        "pictures": "pictures",
        "people": "people",
        "seconds": "seconds",
        "peak_memory_mb": "peak MB",
        "hardware": "hardware",
    }
    return markdown(
        columns.values(), ([row[key] for key in columns] for row in read_json(metrics / "scale.json"))
    )


def detection(metrics: Path) -> str:
    pages, finders = read_json(metrics / "detection.json")["pages"], ("SCRFD", "RetinaFace", "insightface")

    def cell(figures: dict[str, float] | None) -> str:
        return "**{found}** / {extra} / {ms}".format(**figures) if figures else "not measured"

    rows = ([name, *(cell(found.get(finder)) for finder in finders)] for name, found in pages.items())
    return markdown(["page", *finders], rows)


def steps(metrics: Path) -> str:
    seconds = read_json(metrics / "steps.json")["seconds"]
    rows = ([title(name), f"{x:.2f}", f"{x / seconds['plain']:.2f}"] for name, x in seconds.items())
    return markdown(["method", "seconds", "times plain fine-tuning's"], rows)


TABLES = (benchmarks, waits, scale, detection, steps)
