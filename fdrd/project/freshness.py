"""Whether dvc.lock still describes the project."""

import json
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from fdrd.core.errors import UserError
from fdrd.core.graph import selected_stages, upstream


def read_lock() -> dict[str, Any]:
    if not Path("dvc.lock").exists():
        raise UserError("there is no dvc.lock here. Run `dvc repro` in a project first.")
    stages: dict[str, Any] = yaml.safe_load(Path("dvc.lock").read_bytes())["stages"]
    return stages


def status() -> dict[str, list[Any]]:
    """DVC's own account of what has changed, by stage."""
    command = [sys.executable, "-m", "dvc", "status", "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise UserError(f"`dvc status` failed: {done.stderr.strip()}")
    changes: dict[str, list[Any]] = json.loads(done.stdout)
    return changes


def require_reproduced(*targets: str, optional: Iterable[str] = ()) -> list[str]:
    """Returns the `optional` stages that are up to date as well.

    It asks for one status of everything, since DVC would go through shared stages again for each target.
    """
    changed = status()

    def outdated(*stages: str) -> list[str]:
        wanted = {stage.name for target in stages for stage in upstream(target)}
        return [name for name in changed if name in wanted]

    if names := outdated(*targets):
        raise UserError(f"these stages are out of date: {', '.join(names)}. Run `dvc repro` first.")
    return [stage for stage in optional if not outdated(stage)]


def stale_for_code_or_params() -> list[str]:
    """What differs from the lock, apart from artefacts, which a fresh clone does not have."""
    declared = set(selected_stages())
    stale = [f"{stage}: in only one of dvc.yaml and dvc.lock" for stage in declared ^ read_lock().keys()]
    for stage, changes in status().items():
        for change in changes:
            if isinstance(change, str):
                stale.append(f"{stage}: {change}")
            else:
                deps = change.get("changed deps", {})
                stale += [f"{stage}: {dep}" for dep in deps if Path(dep).parts[0] not in ("data", "models")]
    return stale


if __name__ == "__main__":
    if found := stale_for_code_or_params():
        sys.exit("dvc.lock is stale. Run `dvc repro` and commit it.\n" + "\n".join(found))
    print("dvc.lock agrees with the code and the params")
