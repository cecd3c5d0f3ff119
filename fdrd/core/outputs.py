"""The one rule for whether a path that a user names may be written. It is asked before the work starts."""

import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from fdrd.core.errors import UserError
from fdrd.core.files import is_stream


@dataclass(frozen=True)
class Kind:
    name: str  # as in "FILE is not ..."
    is_earlier: Callable[[Path], bool]  # whether what is there is an earlier output of this kind
    streams: bool = True  # whether a pipe or a device can take it
    private: bool = True  # whether it holds faces or features, which must stay out of git


def _is_empty_folder(path: Path) -> bool:
    return path.is_dir() and not any(path.iterdir())


NEW_FOLDER = Kind("an empty folder", _is_empty_folder, streams=False)


def claim(outputs: Iterable[tuple[Path | None, Kind]], inputs: Iterable[Path] = ()) -> None:
    """Raise UserError unless every output can be written, and nothing is lost by it."""
    wanted = [(path, kind) for path, kind in outputs if path is not None]
    taken = [path for path in inputs if not os.path.isdir(path)] if wanted else []
    for path, kind in wanted:
        if is_stream(path) and kind.streams:
            continue
        if path.is_symlink() and not path.exists():
            raise UserError(f"{path} is a link that leads nowhere, and was left alone. Name a new file.")
        if any(_same(path, other) for other in taken):
            raise UserError(f"{path} is an input or another output, and was left alone. Name a new file.")
        _check_replaceable(path, kind)
        _check_outside_pipeline(path)
        _check_writable(path)
        taken.append(path)
    for path, kind in wanted:
        if kind.private and not is_stream(path):
            _hide_from_git(path.resolve())


def _same(path: Path, other: Path) -> bool:
    if os.path.exists(path) and os.path.exists(other):
        return path.samefile(other)
    return os.path.realpath(path) == os.path.realpath(other)


def _check_replaceable(path: Path, kind: Kind) -> None:
    if not path.exists():
        return
    # Scripts make an empty file to reserve its name.
    blank = kind.is_earlier is not _is_empty_folder and path.is_file() and not path.stat().st_size
    try:
        earlier = not is_stream(path) and kind.is_earlier(path)
    except Exception:  # whatever a reader makes of a stranger's file, it is not ours
        earlier = False
    if not (blank or earlier):
        raise UserError(f"{path} exists and is not {kind.name}, so it was left alone. Name a new one.")


def _check_outside_pipeline(path: Path) -> None:
    """Links may lead into a project, and a project's `data` may be a link out of it."""
    # It is slow to import, and `verify` writes nothing.
    from fdrd.core.ownership import output_holding, stage_outputs

    for place in {Path(os.path.abspath(path)), path.parent.resolve() / path.name, path.resolve()}:
        for project in filter(stage_outputs, place.parents):
            if out := output_holding(place, project):
                raise UserError(
                    f"{path} would be part of {out}, which `dvc repro` makes anew. Name a place outside it."
                )
            if (top := place.relative_to(project).parts[0]) in (".dvc", ".fdrd", ".git"):
                raise UserError(f"{path} would be in {top}, which is the project's own. Name another place.")


def _check_writable(path: Path) -> None:
    """By trying, since permissions do not tell of read-only disks."""
    folder = next(above for above in path.resolve().parents if above.exists())
    try:
        tempfile.TemporaryFile(dir=folder).close()
        if path.is_file():
            path.open("r+b").close()
    except OSError as error:
        raise UserError(f"{path} cannot be written ({error.strerror}). Name another place.") from None


def _hide_from_git(path: Path) -> None:
    """.gitignore knows the usual endings, but a gallery or a bundle may be called anything."""
    from fdrd.core.ownership import stage_outputs

    project = next(filter(stage_outputs, path.parents), None)
    if not project or not (project / ".git").is_dir():
        return
    if (
        subprocess.run(["git", "-C", project, "check-ignore", "-q", path], capture_output=True).returncode
        == 1
    ):
        pattern = re.sub(r"[\\*?\[ ]", r"\\\g<0>", path.relative_to(project).as_posix()).replace("\n", "?")
        (project / ".git/info").mkdir(exist_ok=True)
        with (project / ".git/info/exclude").open("ab") as excluded:
            excluded.write(os.fsencode(f"\n/{pattern}\n"))
