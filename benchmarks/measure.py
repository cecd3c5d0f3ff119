"""Timing work in a process of its own, so that one side's set-up cannot help or hurt the other."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_mb: int  # resident memory of the process and its children together
    output: str


def watch(folder: Path, *command: object, highest_status: int = 0) -> Usage:
    peak = 0
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        began = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=out, stderr=err)
        while process.poll() is None:
            with suppress(psutil.Error):
                root = psutil.Process(process.pid)
                peak = max(peak, sum(p.memory_info().rss for p in (root, *root.children(recursive=True))))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
        seconds = time.perf_counter() - began
        out.seek(0)
        err.seek(0)
        if not 0 <= process.returncode <= highest_status:
            sys.exit(f"{command} failed:\n{err.read()[-3000:]}")
        return Usage(seconds, peak // 2**20, out.read())


def isolated(folder: Path, function: str, *arguments: object) -> tuple[Any, int]:
    """What `module.function` of this package returns, and its peak memory."""
    module, name = function.split(".")
    root = str(Path(__file__).parents[1])
    code = f"import sys; sys.path.append({root!r}); import benchmarks.{module} as m\n"
    code += f"print(m.{name}(*{arguments!r}))"
    usage = watch(folder, sys.executable, "-c", code)
    return json.loads(usage.output.splitlines()[-1]), usage.peak_mb


def stage(folder: Path, name: str) -> Usage:
    return watch(folder, sys.executable, "-m", f"stages.{name}")


def median_seconds(work: Callable[[], object], warm_up: int, repeats: int) -> float:
    times = []
    for _ in range(warm_up + repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times[warm_up:])
