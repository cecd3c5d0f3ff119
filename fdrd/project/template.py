"""A new DVC project, made from the installed package."""

import os
import shutil
import subprocess
import sys
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

from fdrd.core.outputs import NEW_FOLDER, claim
from fdrd.project import presets

PACKAGE = Path(__file__).parents[1]
FOLDERS = ("stages", "presets")
FILES = ("dvc.yaml", "params.yaml", ".dvc/config", ".dvcignore", ".gitattributes", ".gitignore")


def create_project(target: Path) -> None:
    """The package's source is copied too: dvc.yaml depends on it, and it is there to be changed."""
    claim([(target, replace(NEW_FOLDER, private=False))])
    # A wheel carries the top-level files inside the package. In a checkout they are beside it.
    template = PACKAGE / "_template" if (PACKAGE / "_template").is_dir() else PACKAGE.parent
    target.mkdir(parents=True, exist_ok=True)
    subprocess.run(["git", "init", "-q"], cwd=target, check=True, capture_output=True)
    quiet = os.environ | {"DVC_NO_ANALYTICS": "1"}  # the project's own setting is not in place yet
    subprocess.run([sys.executable, "-m", "dvc", "init", "-q"], cwd=target, check=True, env=quiet)
    for folder in (PACKAGE, *(template / name for name in FOLDERS)):
        shutil.copytree(
            folder, target / folder.name, ignore=shutil.ignore_patterns("__pycache__", "_template")
        )
    for name in FILES:
        shutil.copyfile(template / name, target / name)
    with chdir(target):
        presets.apply(["demo"], [])
    subprocess.run(["git", "add", "--all"], cwd=target, check=True)
