"""dvc.yaml, params.yaml and pyproject.toml against the code."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
import yaml

from fdrd.core.params import flatten, read_params
from tests.closure import ROOT, closure

ENTRIES = yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"]
STAGES = {name: entry.get("do", entry) for name, entry in ENTRIES.items()}


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_depends_on_exactly_the_code_that_it_imports(name):
    listed = set()
    for dep in STAGES[name]["deps"]:
        if dep.startswith(("fdrd/", "stages/")) and not dep.endswith(".html"):
            files = (
                (ROOT / dep).rglob("[!_]*.py")
                if (ROOT / dep).is_dir()
                else ROOT.glob(dep.replace("${item}", "[!_]*"))
            )
            listed |= {file.relative_to(ROOT).as_posix() for file in files}
    imported = closure(f"stages/{name}.py")
    assert imported <= listed
    assert {file for file in listed - imported if not file.startswith("fdrd/core/")} == set()


def test_every_param_belongs_to_a_stage():
    """The other way round needs no test: a stage is handed only the params that it lists."""
    listed = {key for stage in STAGES.values() for key in stage.get("params", [])}
    for key in flatten(read_params(ROOT / "params.yaml")):
        assert any(f"{key}.".startswith(f"{x.removesuffix('.${item}')}.") for x in listed), key


def test_every_imported_package_is_a_declared_dependency():
    def normal(name):
        return re.sub(r"[-_.]", "-", re.match(r"[\w.-]+", name)[0].lower())

    declared = set(
        map(normal, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    )
    imported = set()
    for file in [*ROOT.glob("fdrd/**/*.py"), *ROOT.glob("stages/*.py")]:
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.split(".")[0])
    providers = packages_distributions()
    outside = imported - sys.stdlib_module_names - {"fdrd"}
    assert {name for name in outside if not declared & set(map(normal, providers[name]))} == set()
