"""The pipeline once more, with some params changed, in a folder of its own.

Every row of a comparison is made so, by the very stages of the main run. A stage runs again only if the
changes reach it, which dvc.yaml tells. The others' outputs are linked from the project.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Collection
from contextlib import chdir
from pathlib import Path
from typing import Any

from fdrd.comparison.rows import compared_folds, write_row
from fdrd.core import layout
from fdrd.core.errors import UserError
from fdrd.core.files import read_json, remove, write_json
from fdrd.core.graph import Declaration, contents, project_root, upstream
from fdrd.core.params import AUTO, PARAMS_FILE, PATH_PARAMS, assigned, flatten, lookup, read_params
from fdrd.core.stage import ROW, Stage
from fdrd.core.weights_used import weights_used

TARGET = "evaluate"
LINKED = ("fdrd", "stages", "presets", "dvc.yaml", ".dvcignore", layout.CHECKED)


def rerun_row(stage: Stage, changes: dict[str, Any]) -> None:
    compared_folds()
    current = [earlier.name for earlier in upstream(stage.name)]  # DVC has just brought them up to date
    write_row(stage, rerun(changes, stage.scratch / "run", stage.name, current))


def rerun(changes: dict[str, Any], folder: Path, row: str, current: Collection[str]) -> dict[str, Any]:
    """What `evaluate` scores. The project's stages in `current` are up to date, and so can be reused."""
    params = assigned(read_params(), changes)
    paths = {key: os.path.abspath(path) for key in PATH_PARAMS if (path := lookup(params, key)) != AUTO}
    write_json(folder / PARAMS_FILE, assigned(params, paths))  # JSON is YAML
    for path in LINKED:
        _link(Path(path), folder)
    with chdir(folder):
        stages = upstream(TARGET)
    remade: list[Path] = []
    for stage in stages:
        reusable = stage.name in current and flatten(stage.params).keys().isdisjoint(changes)
        if reusable and all(contents(dep) == contents(folder / dep) for dep in stage.reads(remade)):
            for out in stage.outs:
                _link(out, folder)
        else:
            _run(stage, folder, row)
            remade += stage.outs
    with chdir(folder):
        return dict(read_json(layout.SCORES), changes=changes, weights=weights_used(params))


def _link(path: Path, folder: Path) -> None:
    link = folder / path
    remove(link)
    link.parent.mkdir(parents=True, exist_ok=True)
    try:
        link.symlink_to(path.absolute())
    except OSError:  # a disk without links
        (shutil.copytree if path.is_dir() else shutil.copyfile)(path, link)


def _run(stage: Declaration, folder: Path, row: str) -> None:
    if (finished := folder / f"{stage.name}.finished").exists():
        return
    for out in stage.outs:  # so that nothing is written through a link
        remove(folder / out)
    environment = os.environ | {ROW: row, "DVC_ROOT": str(project_root())}
    command = [sys.executable, *stage.command[1:]]
    with subprocess.Popen(command, cwd=folder, env=environment) as process:
        try:
            process.wait()
        finally:
            process.terminate()
    if process.returncode:
        raise UserError(f"{row} failed in its stage {stage.name}, whose message is above.")
    finished.touch()
