"""What dvc.yaml says of a stage: the one list of its params, inputs and outputs."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import yaml

from fdrd.core.errors import UserError
from fdrd.core.files import digest, sha256
from fdrd.core.params import PARAMS_FILE, assigned, lookup, read_params

_PLACE = re.compile(r"\$\{([^}]+)\}")


def state_folder() -> Path:
    """Checkpoints and timings. They live in the main workspace, which outlasts a queued run."""
    return project_root() / ".fdrd"


def project_root() -> Path:
    return Path(os.environ.get("DVC_ROOT", ".")).resolve()


@dataclass(frozen=True)
class Declaration:
    name: str
    command: list[str]
    params: dict[str, Any]  # only those that the stage lists, nested as in params.yaml
    deps: list[Path]
    user_deps: list[Path]  # those named by a param
    outs: list[Path]

    @classmethod
    def read(cls, name: str) -> Declaration:
        """`name` is as DVC has it: `stage`, or `stage@item` for one of a `foreach`."""
        group, _, item = name.partition("@")
        entry, everything = stage_entries()[group], _params(PARAMS_FILE.read_bytes())
        entry = entry.get("do", entry)

        def filled(text: str) -> str:
            return _PLACE.sub(lambda m: item if m[1] == "item" else str(lookup(everything, m[1])), text)

        keys = map(filled, entry.get("params", []))
        named = [dep for dep in entry["deps"] if dep.startswith("${")]
        outs = entry.get("outs", []) + entry.get("metrics", [])
        return cls(
            name,
            filled(entry["cmd"]).split(),
            assigned({}, {key: lookup(everything, key) for key in keys}),
            deps=[Path(filled(dep)) for dep in entry["deps"] if dep not in named],
            user_deps=[Path(filled(dep)) for dep in named],
            outs=[Path(filled(out if isinstance(out, str) else next(iter(out)))) for out in outs],
        )

    def reads(self, outs: Iterable[Path]) -> list[Path]:
        """The deps that are among `outs`, within one, or hold one."""
        return [dep for dep in self.deps if any(x.is_relative_to(dep) or dep.is_relative_to(x) for x in outs)]

    def fingerprint(self) -> str:
        """Changes with the params, the inputs or the code.

        A user's folder may hold half a million pictures, so sizes and times stand for its content.
        """
        content = [contents(dep) for dep in self.deps]
        stamps = [
            (file.as_posix(), (stat := file.stat()).st_size, stat.st_mtime_ns)
            if dep.is_dir()
            else sha256(file)
            for dep in self.user_deps
            for file in _files(dep)
        ]
        return digest(self.params, self.deps, content, stamps)[:20]

    def timing_file(self, fingerprint: str) -> Path:
        return state_folder() / "timings" / f"{self.name.partition('@')[0]}-{fingerprint}.json"


def selected_stages() -> list[str]:
    """The stages that `dvc repro` considers under the present params."""
    params, names = read_params(), []
    for name, entry in stage_entries().items():
        if "foreach" in entry:
            names += [f"{name}@{item}" for item in lookup(params, entry["foreach"][2:-1])]
        else:
            names.append(name)
    return names


def upstream(target: str) -> list[Declaration]:
    """`target` and every stage that it draws on, in the order of dvc.yaml.

    `check` is not among them: it reads every param, and shapes no result.
    """
    stages = {name: Declaration.read(name) for name in selected_stages() if name != "check"}
    wanted = [stages[target]]
    for stage in wanted:  # grows as it is read
        wanted += [x for x in stages.values() if x not in wanted and stage.reads(x.outs)]
    return [stage for stage in stages.values() if stage in wanted]


def stage_entries(file: Path = Path("dvc.yaml")) -> dict[str, Any]:
    try:
        return dict(_parsed(file.read_bytes())["stages"])
    except yaml.YAMLError:
        raise UserError(
            f"{file} is not valid YAML, so nothing tells which files are safe. Mend it."
        ) from None


_parsed = cache(partial(yaml.load, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader)))


@cache
def _params(content: bytes) -> dict[str, Any]:
    """Parsed once for each `content` of the file, since a comparison has dozens of stages."""
    return read_params()


def contents(dep: Path) -> list[tuple[str, str]]:
    return [(file.relative_to(dep).as_posix(), sha256(file)) for file in _files(dep)]


def _files(dep: Path) -> list[Path]:
    if dep.is_file():
        return [dep]
    found = (file for file in dep.rglob("[!.]*") if "__pycache__" not in file.parts)
    return sorted((file for file in found if file.is_file()), key=str)
