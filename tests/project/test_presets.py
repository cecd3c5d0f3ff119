import itertools
import shutil
from pathlib import Path

import pytest

from fdrd.alignment.install import AlignParams
from fdrd.core.errors import UserError
from fdrd.core.params import read_params
from fdrd.datasets.sources import DataParams
from fdrd.methods.fdrd.params import Recipe
from fdrd.pretraining.params import PretrainParams
from fdrd.project import presets
from tests.closure import ROOT


@pytest.fixture(autouse=True)
def copy(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "presets", tmp_path / "presets")
    shutil.copy(ROOT / "params.yaml", tmp_path)
    monkeypatch.chdir(tmp_path)
    presets.apply(["demo"], [])


def test_demo_undoes_every_other_preset_comments_and_all():
    before = Path("params.yaml").read_text()
    assert presets.apply([name for name in presets.available() if name != "demo"], ["split.only=[1, 2]"])
    assert Path("params.yaml").read_text().count("#") == before.count("#") > 40
    presets.apply(["demo"], [])
    assert Path("params.yaml").read_text() == before


@pytest.mark.parametrize("names", list(itertools.product(["paper", "dev"], ["demo", "cavi", "folder"])))
def test_presets_combine_in_either_order_into_valid_params(names):
    presets.apply(list(names), [])
    params = read_params()
    assert DataParams.parse(params).name == names[1]
    assert (AlignParams.parse(params).size == 160) == (PretrainParams.parse(params).mode == "load")
    assert Recipe.parse(params).train.relative_steps == (names[0] != "paper")
    assert presets.apply(list(reversed(names)), []) == {}


def test_set_keeps_a_path_as_text_and_reports_changes():
    changed = presets.apply([], ["data.source=/faces/#1: 007", "stage2.lr=1e-05", "stage2.lambda=1"])
    assert set(changed) == {"data.source", "stage2.lr"}
    assert (read_params()["data"]["source"], read_params()["stage2"]["lr"]) == ("/faces/#1: 007", 1e-5)


@pytest.mark.parametrize(
    ("names", "settings"), [(["cavy"], []), (["cavi"], ["stage2.lamda=1"]), (["cavi"], ["x"])]
)
def test_a_mistake_changes_nothing(names, settings):
    before = Path("params.yaml").read_text()
    with pytest.raises(UserError):
        presets.apply(names, settings)
    assert Path("params.yaml").read_text() == before
