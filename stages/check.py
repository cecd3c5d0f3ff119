"""Check the paths named in the params, before DVC fails on them with a message of its own."""

import subprocess
from pathlib import Path

from fdrd.core import layout
from fdrd.core.errors import UserError
from fdrd.core.files import write_json
from fdrd.core.params import AUTO, flatten
from fdrd.core.stage import Stage, run

PIPELINE_FOLDERS = (Path("data"), Path("models"), layout.METRICS, Path(".fdrd"))


def check(stage: Stage) -> None:
    project = Path.cwd()
    paths = dict(stage.params)
    if paths.pop("method") not in ({"fdrd": ["fdrd"], "dvg": []}, {"fdrd": [], "dvg": ["dvg"]}):
        raise UserError(
            "`method` must select either fdrd or dvg. Run `fdrd preset dvg`, or a data set's preset."
        )
    for key, value in flatten(paths).items():
        if value == AUTO:
            continue
        if not isinstance(value, str) or not Path(value).exists():
            raise UserError(
                f"{key} is {value!r}, which does not exist. Give an absolute path, with no ~, "
                f"or {AUTO} for the default."
            )
        path = Path(value).resolve()
        if project.is_relative_to(path):
            raise UserError(f"{key} is {value!r}, which holds this project. Name a folder beside it.")
        if any(path.is_relative_to(project / folder) for folder in PIPELINE_FOLDERS):
            raise UserError(
                f"{key} is {value!r}, in a folder that the pipeline overwrites. Move it outside the project."
            )
        if path.is_relative_to(project) and subprocess.run(["git", "check-ignore", "-q", path]).returncode:
            raise UserError(
                f"{key} is {value!r}, inside the project, where `dvc exp run` would commit it to git. "
                "Move it outside, or add it to .gitignore."
            )
    write_json(stage.out(layout.CHECKED), {"paths": "checked"})


if __name__ == "__main__":
    run("check", check)
