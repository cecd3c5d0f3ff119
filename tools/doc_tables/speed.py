"""The docs' tables of the benchmarks."""

from pathlib import Path

from fdrd.core.files import read_json
from fdrd.reporting.formats import markdown
from fdrd.reporting.published import title


def benchmarks(metrics: Path) -> str:
    rows = []
    for row in read_json(metrics / "benchmarks.json"):
        name = f"`{row['name']}`" + (f", {row['hardware']}" if row["device"] != "cpu" else "")
        ratio = f"**{row['ratio']:.2f}** ({min(row['ratios']):.2f} to {max(row['ratios']):.2f})"
        limit = f"{row['share_of_limit']:.0%}" if "limit" in row else ""
        memory = "{baseline} / {ours}".format(**row["peak_memory_mb"])
        rows.append([name, row["unit"], row["baseline"], row["ours"], ratio, limit, memory])
    return markdown(
        ["row", "unit", "baseline", "ours", "ratio", "of the limit", "peak MB, baseline / ours"], rows
    )


def faces_found(metrics: Path) -> str:
    rows = (
        [f"`{row['name']}`", row["faces"]["ours"], row["faces"]["baseline"], row["detector_size"]]
        for row in read_json(metrics / "benchmarks.json")
        if "faces" in row
    )
    return markdown(["row", "our faces", "of those, insightface's", "its detector size"], rows)


def int8(metrics: Path) -> str:
    rows = []
    for row in read_json(metrics / "int8.json")["rows"]:
        gain = "{mean:+.2f} ({low:+.2f} to {high:+.2f})".format(**row["rank1_gain"])
        figures = (f"{row[key]:.1f}" for key in ("rank1", "named_rightly", "strangers_named"))
        rows.append([row["gallery"], row["faces"], *figures, gain if row["faces"] == "int8" else ""])
    header = ["portraits", "caricatures", "Rank-1", "named rightly", "strangers named", "gain in Rank-1"]
    return markdown(header, rows)


def waits(metrics: Path) -> str:
    seconds = read_json(metrics / "waits.json")["alone_and_beside_a_busy_process"]
    rows = ([name, f"{alone:.3g}", f"{beside / alone:.1f}"] for name, (alone, beside) in seconds.items())
    return markdown(["wait", "seconds", "times as long beside a busy process"], rows)


def scale(metrics: Path) -> str:
    columns = {
        "stage": "stage",
        "pictures": "pictures",
        "people": "people",
        "seconds": "seconds",
        "peak_memory_mb": "peak MB",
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


TABLES = (benchmarks, faces_found, int8, waits, scale, detection, steps)
