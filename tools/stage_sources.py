"""`python -m tools.stage_sources` writes each stage's source files into its deps in dvc.yaml."""

import re
from pathlib import Path

import yaml

from fdrd.core.ownership import stage_outputs
from tools.closure import ROOT, closure

FILE = ROOT / "dvc.yaml"
# From a stage's own module to the end of its deps. What comes before that is written by hand.
_SOURCES = re.compile(r"^( +)- stages/(\w+)\.py\n(?:\1- .*\n)*", re.MULTILINE)


def written(text: str) -> str:
    def lines(found: re.Match[str]) -> str:
        return "".join(f"{found[1]}- {path}\n" for path in _listed(found[2], text))

    return _SOURCES.sub(lines, text)


def _listed(name: str, text: str) -> list[str]:
    stages = {name: entry.get("do", entry) for name, entry in yaml.safe_load(text)["stages"].items()}
    own = f"stages/{name}.py"
    files = closure(own)
    if name == "check":  # it must run before a stage whose folder DVC empties: see fdrd/core/ownership.py
        emptied = [out for out, persists in stage_outputs(ROOT).items() if not (persists or Path(out).suffix)]
        for other, stage in stages.items():
            if any(out in emptied for out in stage["outs"]):
                files |= closure(f"stages/{other}.py")
    for dep in stages[name]["deps"]:
        if dep.startswith("fdrd/") and "${item}" in dep:  # each of these stages lists its own one
            files -= {file.relative_to(ROOT).as_posix() for file in ROOT.glob(dep.replace("${item}", "*"))}
    return [own, *sorted({_widest(file, files) for file in files - {own}})]


def _widest(file: str, files: set[str]) -> str:
    """A package stands for its files if all of them are wanted. The stage runner's always does."""
    for folder in reversed(Path(file).parents[:-2]):
        inside = {x.relative_to(ROOT).as_posix() for x in (ROOT / folder).rglob("[!_]*.py")}
        if inside <= files or folder == Path("fdrd/core"):
            return folder.as_posix()
    return file


if __name__ == "__main__":
    FILE.write_text(written(FILE.read_text("utf-8")), "utf-8")
