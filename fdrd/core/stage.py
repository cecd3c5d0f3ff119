"""Runs a stage so that its outputs appear whole, and only for the params that made them."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock

from fdrd.core.errors import UserError, reported
from fdrd.core.files import read_json, remove, write_json
from fdrd.core.graph import Declaration, state_folder
from fdrd.core.machine import describe_cpu
from fdrd.core.ownership import clear, foreign, refuse_files_at_risk, stage_outputs
from fdrd.core.progress import say

# torchrun tells each worker its place in these variables.
RANK = int(os.environ.get("RANK", 0)) if "TORCHELASTIC_RUN_ID" in os.environ else 0
WORKERS = int(os.environ["WORLD_SIZE"]) if "TORCHELASTIC_RUN_ID" in os.environ else 1
ROW = "FDRD_ROW"  # the variable that names the row of a comparison for which a stage runs


@dataclass
class Stage:
    name: str
    params: dict[str, Any]
    scratch: Path  # named by the stage's fingerprint, and removed when the stage succeeds
    hardware: str = field(default_factory=describe_cpu)

    @property
    def item(self) -> str:
        return self.name.partition("@")[2]

    def out(self, path: Path) -> Path:
        """Where to write the output `path`. It moves into place when the stage succeeds."""
        staged = self.scratch / "out" / path
        (staged.parent if staged.suffix else staged).mkdir(parents=True, exist_ok=True)
        return staged


def run(name: str, body: Callable[[Stage], None], *, resumable: bool = False, shared: bool = True) -> None:
    """The main function of every stage.

    A `resumable` stage keeps its scratch folder when it fails, and may be `shared` among workers. A stage
    of which there is one for each item of a list gets the item as its argument.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    launcher = os.environ.get("FDRD_LAUNCHER")
    with reported():
        refuse_files_at_risk()
        if resumable and shared and launcher and "TORCHELASTIC_RUN_ID" not in os.environ:
            _launch(launcher, name)
            return
        name = "@".join([name, *sys.argv[1:]])
        declared = Declaration.read(name)
        fingerprint = declared.fingerprint()
        stage = Stage(name, declared.params, state_folder() / "work" / f"{name}-{fingerprint}")
        if RANK:
            body(stage)
            return
        stage.scratch.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(stage.scratch.with_suffix(".lock")):  # two queued runs may share a stage
            _lead(stage, declared, fingerprint, body, resumable)


def _launch(launcher: str, name: str) -> None:
    command = [*shlex.split(launcher), "-m", f"stages.{name}", *sys.argv[1:]]
    with subprocess.Popen(command) as workers:
        try:
            workers.wait()
        finally:
            workers.terminate()
    if workers.returncode:
        # A worker that was killed, or stopped while it failed, has left its MLflow runs open.
        subprocess.run([sys.executable, "-m", "fdrd.tracking"])
        raise UserError(
            f"a worker of {name} failed; its message is above. Finished epochs are kept, and "
            "`dvc repro` carries on from them."
        )


def _lead(
    stage: Stage,
    declared: Declaration,
    fingerprint: str,
    body: Callable[[Stage], None],
    resumable: bool,
) -> None:
    if not resumable:
        remove(stage.scratch)
    begun = stage.scratch / "begun"  # the folder itself may just have been made by another worker
    resumed = begun.exists()
    if resumed:
        say(f"{stage.name}: carrying on from an unfinished run")
    stage.scratch.mkdir(exist_ok=True)
    begun.touch()
    persisting = stage_outputs(Path())
    for out in declared.outs:
        if persisting.get(out.as_posix()):  # DVC has removed the others
            clear(out)
    began, commit = time.monotonic(), git_commit()
    try:
        body(stage)
        # DVC records deps and params after the command, so an edit meanwhile would falsify the lock.
        if Declaration.read(stage.name).fingerprint() != fingerprint:
            raise UserError(
                f"the params, inputs or code of {stage.name} changed while it ran, so its outputs "
                "were not kept. Run `dvc repro` again."
            )
    except BaseException:
        if not resumable:
            remove(stage.scratch)
        raise
    timing = {
        "seconds": round(time.monotonic() - began, 1),
        "resumed": resumed,
        "hardware": stage.hardware,
        "workers": WORKERS,
        "commit": commit,
    }
    write_json(declared.timing_file(fingerprint), timing)
    for partial in stage.scratch.rglob(".*.partial"):  # left by a killed process
        partial.unlink()
    _move_into_place(stage.scratch / "out", declared.outs)
    remove(stage.scratch)


def _move_into_place(staged: Path, outs: list[Path]) -> None:
    if unlisted := [path for out in outs for path in foreign(out, staged)]:
        raise UserError(
            f"the stage wrote {unlisted[0]}, which DVC would not keep. Add `!/{unlisted[0]}` to .dvcignore."
        )
    for out in outs:
        clear(out)
        out.parent.mkdir(parents=True, exist_ok=True)
        if out.exists():  # it holds a user's files
            for made in (staged / out).iterdir():
                shutil.move(made, out)
        else:
            shutil.move(staged / out, out)


def read_timing(name: str) -> dict[str, Any] | None:
    """How, where and for how long the stage's present outputs were made, if it was in this clone."""
    declared = Declaration.read(name)
    file = declared.timing_file(declared.fingerprint())
    return read_json(file) if file.exists() else None


def git_commit() -> str:
    head = subprocess.run(["git", "rev-parse", "--verify", "-q", "HEAD"], capture_output=True, text=True)
    return head.stdout.strip() or "none"
