"""Paths in the params that DVC would fail on, lose or commit."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fdrd.core import layout
from fdrd.core.names import text_of
from fdrd.core.params import AUTO, PATH_PARAMS, lookup

PIPELINE_FOLDERS = (Path("data"), Path("models"), layout.METRICS, Path(".fdrd"))


def path_faults(params: dict[str, Any]) -> Iterator[str]:
    for key in PATH_PARAMS:
        value = lookup(params, key)
        if value != AUTO and (fault := _fault(value)):
            yield f"{key} is {value!r}, {fault}"


def _fault(value: object) -> str | None:
    if not isinstance(value, str) or not Path(value).exists():
        return f"which does not exist: give an absolute path, with no ~, or {AUTO} for the default"
    project, path = Path.cwd(), Path(value).resolve()
    if project.is_relative_to(path):
        return "which holds this project: name a folder beside it"
    if any(path.is_relative_to(project / folder) for folder in PIPELINE_FOLDERS):
        return "in a folder that the pipeline overwrites: move it outside the project"
    if path.is_relative_to(project) and subprocess.run(["git", "check-ignore", "-q", path]).returncode:
        return (
            "inside the project, where `dvc exp run` would commit it to git: move it, or add it to .gitignore"
        )
    for folder, _, names in os.walk(path):
        for file in (f"{folder}/{name}" for name in names):
            if text_of(file) != file:
                return f"where DVC cannot record {text_of(file)}, whose name is not UTF-8: rename it"
    return None
