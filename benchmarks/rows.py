"""The product beside its baselines. They take turns on the same inputs, since a machine's speed drifts."""

from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.measure import isolated
from benchmarks.project import PAGES
from fdrd.core.files import read_json, write_json
from fdrd.core.machine import describe_cpu

FILE = Path("metrics/benchmarks.json")
TURNS = 3


@dataclass(frozen=True)
class Row:
    """Its functions are named as `module.function`, and return a rate."""

    unit: str
    ours: str
    baseline: str
    arguments: tuple[Any, ...] = ()
    limit: str | None = None  # if the arithmetic ran as fast as one large matrix product
    tuning: str | None = None  # gives the baseline its own arguments, and notes for the row


def _identify(model: str, folder: str, count: int) -> Row:
    functions = "identifying.identify", f"identifying.{model}_baseline"
    return Row("files/s", *functions, (model, folder, count), tuning="identifying.detector_size")


ROWS = {
    "identify_fast": _identify("fast", "../many", 400),
    "identify_pages": _identify("fast", "../pages", PAGES),
    "identify_mixed_pages": _identify("fast", "../mixed", PAGES),
    "identify_best": _identify("best", "../many", 64),
    "align": Row("pictures/s", "pictures.align", "pictures.align_baseline", ("../many",)),
    "evaluate": Row("rounds/s", "scoring.evaluate", "scoring.evaluate_baseline"),
    "train": Row("pictures/s", "networks.train", "networks.train_baseline", limit="networks.train_limit"),
    "embed": Row("pictures/s", "networks.embed", "networks.embed_baseline", limit="networks.embed_limit"),
    "dvg_train": Row("pairs/s", "generation.train", "generation.train_baseline"),
    "dvg_sample": Row("pairs/s", "generation.sample", "generation.sample_baseline"),
}
# These run on a GPU if there is one.
OF_NETWORKS = [name for name, row in ROWS.items() if row.ours.startswith(("networks", "generation"))]


def measure(project: Path, row: Row) -> dict[str, Any]:
    tuned = isolated(project, row.tuning, *row.arguments)[0] if row.tuning else {}
    calls = {"baseline": (row.baseline, *tuned.pop("arguments", row.arguments))}
    calls |= {"ours": (row.ours, *row.arguments)} | ({"limit": (row.limit,)} if row.limit else {})
    turns = [{side: isolated(project, *call) for side, call in calls.items()} for _ in range(TURNS)]
    ratios = sorted(round(turn["ours"][0] / turn["baseline"][0], 2) for turn in turns)
    found = {side: round(median(turn[side][0] for turn in turns), 2) for side in calls}
    found |= {"ratio": median(ratios), "ratios": ratios, "unit": row.unit}
    if row.limit:
        found["share_of_limit"] = round(median(turn["ours"][0] / turn["limit"][0] for turn in turns), 2)
    memory = {side: max(turn[side][1] for turn in turns) for side in ("baseline", "ours")}
    return found | {"peak_memory_mb": memory, **tuned}


def compare(project: Path, data: str, name: str) -> None:
    import torch

    on_gpu = name in OF_NETWORKS and torch.cuda.is_available()
    row = {
        "name": name,
        "device": "cuda" if on_gpu else "cpu",
        **measure(project, ROWS[name]),
        "hardware": torch.cuda.get_device_name() if on_gpu else describe_cpu(),
        "data": "generated features" if name == "evaluate" else data,
    }
    print(row, flush=True)
    rows = {(x["device"], x["name"]): x for x in [*(read_json(FILE) if FILE.exists() else []), row]}
    write_json(FILE, sorted(rows.values(), key=lambda x: (x["device"], list(ROWS).index(x["name"]))))
