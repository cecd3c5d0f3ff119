"""Which of a project's files the pipeline may delete.

DVC empties a stage's output folder before the stage runs, and `dvc exp run` restores it from the cache.
Either would take a user's file with it. So .dvcignore names each folder's own files, which makes DVC
pass over all others, and the folder is `persist: true`, which leaves the emptying to this module.

`persist` also turns DVC's run cache off, and that would cost hours of training. The folders of training
therefore go without it. `check` runs before anything that could empty them, and refuses a user's file there.
"""

import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from fdrd.core.errors import UserError
from fdrd.core.files import remove
from fdrd.core.graph import stage_entries

STAGE_COMMAND = "python -m stages."
_CLUTTER = GitIgnoreSpec.from_lines([".DS_Store", "._*", "Thumbs.db", "desktop.ini"])


def stage_outputs(project: Path) -> dict[str, bool]:
    """A pattern for each output of fdrd's stages, and whether it persists. Other projects have none."""
    outputs: dict[str, bool] = {}
    for stage in _stages(project):
        for out in stage.get("outs", []) + stage.get("metrics", []):
            entry: dict[str, Any] = {out: {}} if isinstance(out, str) else out
            ((path, options),) = entry.items()
            outputs[re.sub(r"\$\{.*?\}", "*", path)] = options.get("persist", False)
    return outputs


def _stages(project: Path) -> list[dict[str, Any]]:
    file = project / "dvc.yaml"
    if not file.is_file() or STAGE_COMMAND.encode() not in file.read_bytes():
        return []
    stages = (entry.get("do", entry) for entry in stage_entries(file).values())
    return [stage for stage in stages if STAGE_COMMAND in str(stage.get("cmd"))]


def output_holding(path: Path, project: Path) -> str | None:
    """The stage's output that is `path`, or holds it."""
    inside = path.relative_to(project)
    places = [place.as_posix() for place in (inside, *inside.parents)]
    return next((x for out in stage_outputs(project) for x in places if fnmatchcase(x, out)), None)


def foreign(folder: Path, root: Path = Path()) -> list[Path]:
    """What lies in `root / folder` that .dvcignore does not give to the stage whose output `folder` is."""
    if not (root / folder).is_dir():
        return []
    rules = [line for line in Path(".dvcignore").read_text("utf-8").splitlines() if re.match("!?/", line)]
    ignored = GitIgnoreSpec.from_lines(rules)
    found = (folder / child.name for child in (root / folder).iterdir())
    return sorted(path for path in found if ignored.match_file(path))


def refuse_files_at_risk() -> None:
    emptied = (Path(out) for out, persists in stage_outputs(Path()).items() if not persists)
    if files := [str(x) for folder in emptied for x in foreign(folder) if not _CLUTTER.match_file(x)]:
        raise UserError(
            f"{', '.join(files)}: not made by the pipeline, but in a folder that DVC empties. "
            "Move that elsewhere, and run `dvc repro` again."
        )


def clear(out: Path) -> None:
    """Remove a stage's output, but for a user's files in it."""
    if not (kept := foreign(out)):
        remove(out)
        return
    for path in set(out.iterdir()) - set(kept):
        remove(path)
