"""`make bench`: each row times the product and its baseline, one after the other, on the same inputs.

Name rows, `steps` or `waits` as arguments to run only those.
"""

import os
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from benchmarks.measure import isolated, median_seconds, stage, watch
from fdrd.core.files import read_json, write_json
from fdrd.core.machine import describe_cpu
from fdrd.datasets.demo import draw_dataset
from fdrd.project.template import create_project

ROWS_FILE, WAITS_FILE = Path("metrics/benchmarks.json"), Path("metrics/waits.json")
STEPS_FILE = Path("metrics/steps.json")
RATE = "pictures/s"
Call = tuple[Any, ...]
# name -> unit, baseline, ours
ROWS: dict[str, tuple[str, Call, Call]] = {
    "train": (RATE, ("networks.train_baseline",), ("networks.train", 0, 0)),
    "train_limit": (RATE, ("networks.train_limit",), ("networks.train", 0, 0)),
    "train_frozen_stem": (RATE, ("networks.train_baseline",), ("networks.train", 7, 0)),
    "train_cached_trunk": (RATE, ("networks.train_baseline",), ("networks.train", 0, 11)),
    "embed": (RATE, ("networks.embed_baseline",), ("networks.embed",)),
    "dvg_train": ("pairs/s", ("generation.train_baseline",), ("generation.train",)),
    "dvg_sample": ("pairs/s", ("generation.sample_baseline",), ("generation.sample",)),
    "align": (RATE, ("pictures.align_baseline", "../many"), ("pictures.align", "../many")),
    "evaluate": ("s", ("scoring.evaluate_baseline",), ("scoring.evaluate",)),
    "identify_folder": (RATE, ("pictures.identify_baseline", "../many"), ("pictures.identify", "../many")),
}
# These run on a GPU if there is one.
OF_NETWORKS = [name for name, row in ROWS.items() if row[1][0].startswith(("networks", "generation"))]


def _project(root: Path, *settings: str) -> Path:
    """On the pictures in the folder `few`, with the stages that all rounds share."""
    create_project(project := root / "project")
    settings = (f"data.source={root / 'few'}", "trunk.cached=11", "experts.joined=[]", *settings)
    watch(project, "fdrd", "preset", "folder", *(f"--set={setting}" for setting in settings))
    for name in ("check", "download", "detector", "align", "split", "pretrain", "untuned"):
        stage(project, name)
    return project


def prepare_offline(root: Path) -> tuple[Path, str]:
    """For the rows of networks, whose speed depends on neither the faces nor the weights."""
    from fdrd.networks.backbones.inception_resnet_v1 import InceptionResnet
    from fdrd.networks.state import save_tensors

    draw_dataset(root / "few", 12, 25)
    save_tensors(weights := root / "random.safetensors", InceptionResnet().tensors())
    settings = ("align.detector=foreground", f"pretrain.weights={weights}")
    return _project(root, *settings), "drawn faces, random weights"


def prepare(root: Path) -> tuple[Path, str]:
    """A project with 12 people aligned, a folder of about 3,000 pictures, and a bundle."""
    weights = {}
    if shared := os.environ.get("FDRD_SHARED"):
        models, data = Path(shared, "models").resolve(), "CaVI, reduced to 224 px"
        weights = {
            "align": next(models.glob("retinaface*.onnx")),
            "pretrain": next(models.glob("*.safetensors")),
        }
        with zipfile.ZipFile(Path(shared, "data/cavi_reduced.zip")) as archive:
            names = [name for name in archive.namelist() if name.count("/") == 3 and name.endswith(".jpg")]
            few = sorted({name.split("/")[2] for name in names})[:12]
            archive.extractall(root / "many", names[::4])
            archive.extractall(root / "unpacked", [name for name in names if name.split("/")[2] in few])
        shutil.move(root / "unpacked/CaVI_Dataset", root / "few")
    else:
        data = "drawn faces"
        draw_dataset(root / "many", 100, 15)
        draw_dataset(root / "few", 12, 25)
    project = _project(root, *(f"{section}.weights={file}" for section, file in weights.items()))
    portraits = root / "portraits"
    for person in sorted(max((root / "few").iterdir(), key=str).iterdir())[:4]:
        (portraits / person.name).mkdir(parents=True)
        shutil.copy(min(person.iterdir()), portraits / person.name)
    models_used = ("--weights=models/backbone.safetensors", "--detector=models/detector/detector.onnx")
    watch(project, "fdrd", "bundle", portraits, "--out=bundle", *models_used)
    watch(project, "fdrd", "enroll", portraits, "--model=bundle", "--gallery=people.gallery")
    return project, data


def compare(project: Path, data: str, names: list[str]) -> None:
    import torch

    rows = {(row["name"], row["device"]): row for row in read_json(ROWS_FILE)} if ROWS_FILE.exists() else {}
    measured: dict[Call, tuple[float, int]] = {}
    for name in names:
        unit, *calls = ROWS[name]
        measured |= {call: isolated(project, *call) for call in calls if call not in measured}
        (baseline, baseline_mb), (ours, ours_mb) = (measured[call] for call in calls)
        on_gpu = name in OF_NETWORKS and torch.cuda.is_available()
        row = {
            "name": name,
            "device": "cuda" if on_gpu else "cpu",
            "baseline": round(baseline, 2),
            "ours": round(ours, 2),
            "ratio": round(ours / baseline if unit != "s" else baseline / ours, 2),
            "unit": unit,
            "peak_memory_mb": {"baseline": baseline_mb, "ours": ours_mb},
            "hardware": torch.cuda.get_device_name() if on_gpu else describe_cpu(),
            "data": "generated features" if name == "evaluate" else data,
        }
        print(row)
        rows[name, str(row["device"])] = row
        write_json(ROWS_FILE, sorted(rows.values(), key=lambda x: (x["device"], list(ROWS).index(x["name"]))))


def waits(root: Path, project: Path) -> None:
    """What a user waits for, in seconds, each as a new process."""

    def wait(folder: Path, *command: object) -> float:
        return median_seconds(lambda: watch(folder, *command), 1, 3)

    a, b, *_ = sorted((root / "portraits").glob("*/*"))
    create_project(demo := root / "demo")
    create_project(dvg := root / "dvg")
    watch(dvg, "fdrd", "preset", "demo", "dvg")
    seconds = {
        "fdrd --help": wait(root, "fdrd", "--help"),
        "fdrd verify": wait(project, "fdrd", "verify", a, b, "--model=bundle"),
        "one probe among 100,000 people": isolated(root, "scoring.search")[0],
        "the demo, from nothing": watch(demo, "dvc", "repro").seconds,
        "DVG's demo, from nothing": watch(dvg, "dvc", "repro").seconds,
        "dvc repro with nothing to do": wait(demo, "dvc", "repro"),
    }
    for name in ("download", "align", "untuned", "stage1", "evaluate", "report", "bundle"):
        seconds[f"start-up of {name}"] = watch(demo, sys.executable, "-c", f"import stages.{name}").seconds
    print(seconds)
    write_json(
        WAITS_FILE, {"hardware": describe_cpu(), "seconds": {k: round(v, 3) for k, v in seconds.items()}}
    )


def main() -> None:
    chosen = sys.argv[1:] or [*ROWS, "steps", "waits"]
    if unknown := set(chosen) - {*ROWS, "steps", "waits"}:
        sys.exit(f"unknown: {', '.join(unknown)}. Choose from {', '.join(ROWS)}, steps and waits.")
    with tempfile.TemporaryDirectory() as scratch:
        project, data = (prepare_offline if set(chosen) <= set(OF_NETWORKS) else prepare)(Path(scratch))
        compare(project, data, [name for name in chosen if name in ROWS])
        if "steps" in chosen:
            write_json(STEPS_FILE, isolated(project, "methods.steps")[0])
        if "waits" in chosen:
            waits(Path(scratch), project)


if __name__ == "__main__":
    main()
