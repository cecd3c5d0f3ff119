"""What dvc.yaml says of a stage: the one list of its params, inputs and outputs."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from fdrd.core.files import digest, sha256
from fdrd.core.params import lookup, read_params


def state_folder() -> Path:
    """Checkpoints and timings. They live in the main workspace, which outlasts a queued run."""
    return project_root() / ".fdrd"


def project_root() -> Path:
    return Path(os.environ.get("DVC_ROOT", ".")).resolve()


@dataclass(frozen=True)
class Declaration:
    name: str
    params: dict[str, Any]  # only those that the stage lists, nested as in params.yaml
    deps: list[Path]
    user_deps: list[Path]  # those named by a param
    outs: list[Path]

    @classmethod
    def read(cls, name: str) -> "Declaration":
        entry = yaml.safe_load(Path("dvc.yaml").read_bytes())["stages"][name]
        everything = read_params()
        params: dict[str, Any] = {}
        for key in entry.get("params", []):
            section, _, field = key.partition(".")
            if field:
                params.setdefault(section, {})[field] = lookup(everything, key)
            else:
                params[section] = everything.get(section)
        named = [dep for dep in entry["deps"] if dep.startswith("${")]
        outs = entry.get("outs", []) + entry.get("metrics", [])
        return cls(
            name,
            params,
            deps=[Path(dep) for dep in entry["deps"] if dep not in named],
            user_deps=[Path(str(lookup(everything, dep[2:-1]))) for dep in named],
            outs=[Path(out if isinstance(out, str) else next(iter(out))) for out in outs],
        )

    def fingerprint(self) -> str:
        """Changes with the params, the inputs or the code.

        A user's folder may hold half a million pictures, so sizes and times stand for its content.
        """
        content = [(file.as_posix(), sha256(file)) for dep in self.deps for file in _files(dep)]
        stamps = [
            (file.as_posix(), (stat := file.stat()).st_size, stat.st_mtime_ns)
            if dep.is_dir()
            else sha256(file)
            for dep in self.user_deps
            for file in _files(dep)
        ]
        return digest(self.params, content, stamps)[:20]

    def timing_file(self, fingerprint: str) -> Path:
        return state_folder() / "timings" / f"{self.name}-{fingerprint}.json"


def _files(dep: Path) -> list[Path]:
    if dep.is_file():
        return [dep]
    found = (file for file in dep.rglob("[!.]*") if "__pycache__" not in file.parts)
    return sorted((file for file in found if file.is_file()), key=str)
