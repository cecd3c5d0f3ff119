"""`python -m tools.stage_sources` writes each stage's source files into its deps in dvc.yaml."""

import re
from pathlib import Path
from typing import Any

import yaml

from fdrd.core.ownership import stage_outputs
from tools.closure import ROOT, closure

FILE = ROOT / "dvc.yaml"
# From a stage's own module to the end of its deps. What comes before that is written by hand.
_SOURCES = re.compile(r"^( +)- stages/(\w+)\.py\n(?:\1- .*\n)*", re.MULTILINE)
# These run a stage, record it, word its errors, or fetch a file that is held to a hash. No edit to them
# can change what a stage writes, so none reruns anything but `check`.
_CORE = "downloads errors graph layout machine ownership plugins progress stage threads weight_files"
PLUMBING = {"fdrd/tracking.py", *(f"fdrd/core/{name}.py" for name in _CORE.split())}


def written(text: str) -> str:
    stages = {
        name: entry.get("do", entry) | {"foreach": entry.get("foreach", "")}
        for name, entry in yaml.safe_load(text)["stages"].items()
    }

    def lines(found: re.Match[str]) -> str:
        return "".join(f"{found[1]}- {path}\n" for path in _listed(found[2], stages))

    return _SOURCES.sub(lines, text)


def _listed(name: str, stages: dict[str, Any]) -> list[str]:
    own = f"stages/{name}.py"
    by_hand = stages[name]["deps"][: stages[name]["deps"].index(own)]
    chosen = [Path(dep).parent.as_posix() for dep in by_hand if dep.startswith("fdrd/") and "${" in dep]
    # `check` must run before a stage whose folder DVC empties (see fdrd/core/ownership.py), and a row of a
    # comparison runs other stages. Each therefore depends on those stages' code too.
    files = closure(own, chosen)
    if name == "check":
        emptied = [out for out, persists in stage_outputs(ROOT).items() if not (persists or Path(out).suffix)]
        others = [x for x, stage in stages.items() if any(out in emptied for out in stage["outs"])]
    else:
        others = _rerun_by(stages[name], stages) if "fdrd/comparison/rerun.py" in files else []
    for other in others:
        files |= closure(f"stages/{other}.py", chosen)
    if name != "check":
        files -= PLUMBING
    files = {file for file in files if not _among(Path(file), by_hand)}
    return [own, *sorted({_widest(file, files) for file in files - {own}})]


def _rerun_by(row: dict[str, Any], stages: dict[str, Any]) -> list[str]:
    """The stages that lead to the scores, under the method that the row names in its `meta`.

    They start from the row's own inputs, unless it may change those too.
    """
    wanted, given = ["evaluate"], [] if row["meta"].get("changes_inputs") else row["deps"]
    for name in wanted:  # grows as it is read
        for other, stage in stages.items():
            method = stage["foreach"].strip("${}").partition("method.")[2]
            outs = [out for out in map(_path, stage["outs"]) if not _among(out, given)]
            needed = any(_among(out, stages[name]["deps"]) for out in outs)
            if needed and other not in wanted and method in ("", row["meta"]["method"]):
                wanted.append(other)
    return wanted


def _among(path: Path, deps: list[str]) -> bool:
    return any(path.is_relative_to(dep) for dep in deps)


def _path(out: str | dict[str, Any]) -> Path:
    return Path(out if isinstance(out, str) else next(iter(out)))


def _widest(file: str, files: set[str]) -> str:
    """A package stands for its files if all of them are wanted."""
    for folder in reversed(Path(file).parents[:-2]):
        if {x.relative_to(ROOT).as_posix() for x in (ROOT / folder).rglob("[!_]*.py")} <= files:
            return folder.as_posix()
    return file


if __name__ == "__main__":
    FILE.write_text(written(FILE.read_text("utf-8")), "utf-8")
