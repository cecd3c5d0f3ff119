"""dvc.yaml, params.yaml and pyproject.toml against the code."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml

from fdrd.core.ownership import stage_outputs
from fdrd.core.params import flatten, read_params
from tools.closure import ROOT
from tools.stage_sources import written

ENTRIES = yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"]
STAGES = {name: entry.get("do", entry) for name, entry in ENTRIES.items()}


def test_each_stage_depends_on_exactly_the_code_that_it_imports():
    text = (ROOT / "dvc.yaml").read_text()
    assert written(text) == text, "run `python -m tools.stage_sources`"
    assert written(text.replace("\n      - fdrd/protocols\n", "\n")) == text


@pytest.mark.parametrize(
    ("file", "spared"),
    [
        ("fdrd/core/downloads.py", set(STAGES) - {"check"}),
        ("fdrd/model/adapter.py", {"pretrain", "untuned", "features", "stage1", "stage2", "embed", "final"}),
        (
            "fdrd/networks/backbones/lightcnn9.py",
            {"pretrain", "untuned", "stage1", "stage2", "embed", "compare"},
        ),
        ("fdrd/networks/experts/timm.py", {"expert", "features", "stage1", "evaluate"}),
        ("fdrd/methods/fdrd/objective.py", {"embed", "compare", "rival_train", "dvg_train", "baselines"}),
        ("fdrd/decoding/pdf.py", {"untuned", "stage1", "stage2", "embed", "evaluate", "compare"}),
    ],
)
def test_an_edit_reruns_no_stage_that_it_cannot_change(file, spared):
    reached = {name for name, x in STAGES.items() if any(Path(file).is_relative_to(dep) for dep in x["deps"])}
    assert reached
    assert reached.isdisjoint(spared)


def test_a_row_depends_on_the_code_of_the_stages_that_it_runs():
    assert {"stages/rival_train.py", "stages/evaluate.py"} <= set(STAGES["compare"]["deps"])
    assert {"stages/stage2.py", "stages/pretrain.py", "stages/features.py"} <= set(STAGES["variant"]["deps"])


def test_every_output_folder_has_its_files_named_in_dvcignore():
    folders = {out for out in stage_outputs(ROOT) if "." not in out}
    assert folders == set(re.findall(r"^/(.*)/\*$", (ROOT / ".dvcignore").read_text(), re.MULTILINE))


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
