"""What a user waits for, alone and beside a busy process. Each is a new process."""

import compileall
import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import fdrd
from benchmarks.measure import isolated, median_seconds, watch
from benchmarks.pictures import sample_of
from fdrd.core.files import write_json
from fdrd.core.graph import selected_stages
from fdrd.core.machine import describe_cpu
from fdrd.core.stage import read_timing
from fdrd.inference.ready import READY
from fdrd.project.template import create_project

FILE = Path("metrics/waits.json")
SHORTEST = 3  # seconds. A shorter stage is not listed, as its time is mostly noise


@contextmanager
def busy_process() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


def stage_seconds() -> str:
    """Of the project in this folder, without each stage's start-up."""
    timings = {name.partition("@")[0]: read_timing(name) for name in selected_stages()}
    return json.dumps(
        {f"its stage `{name}`": timing["seconds"] for name, timing in timings.items() if timing}
    )


def _commands(root: Path) -> dict[str, float]:
    def wait(*command: object, repeats: int = 5) -> float:
        """A file with no face gives the status 1."""
        return median_seconds(lambda: watch(root, "fdrd", *command, highest_status=1), 0, repeats)

    a, b, *_ = sorted((root / "portraits").glob("*/*"))
    seconds = {"`fdrd --help`": wait("--help")}
    for model, count in zip(READY, (200, 32), strict=True):
        seconds[f"`fdrd verify`, `{model}`"] = wait("verify", a, b, f"--model={model}")
        asked = "identify", *sample_of(str(root / "many"), count), f"--gallery={model}.gallery"
        seconds[f"`fdrd identify`, `{model}`, {count} files"] = wait(*asked, repeats=1)
    return seconds


def _demo(folder: Path) -> dict[str, float]:
    create_project(folder)
    return {
        "the demo, from nothing": watch(folder, "dvc", "repro").seconds,
        **isolated(folder, "waits.stage_seconds")[0],
        "`dvc repro` with nothing to do": watch(folder, "dvc", "repro").seconds,
    }


def waits(root: Path) -> None:
    def measured(name: str) -> dict[str, float]:
        search = {"one probe among 100,000 people": isolated(root, "scoring.search")[0]}
        return _commands(root) | search | _demo(root / name)

    compileall.compile_dir(Path(fdrd.__file__).parent, quiet=1)  # as pip does
    alone = measured("alone")
    with busy_process():
        beside = measured("beside")
    listed = (name for name in alone if alone[name] >= SHORTEST or not name.startswith("its stage"))
    seconds = {name: [round(alone[name], 3), round(beside[name], 3)] for name in listed}
    print(seconds)
    write_json(FILE, {"hardware": describe_cpu(), "alone_and_beside_a_busy_process": seconds})
