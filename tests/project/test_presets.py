import itertools
import shutil
from pathlib import Path

import pytest

from fdrd.alignment.install import AlignParams
from fdrd.comparison.rivals import rival_named
from fdrd.comparison.variants import changes_of, first_changed
from fdrd.core import plugins
from fdrd.core.errors import UserError
from fdrd.core.params import assigned, read_params
from fdrd.datasets.request import DataParams
from fdrd.methods.dvg.params import GeneratorParams
from fdrd.methods.dvg.recogniser import RecogniserParams
from fdrd.methods.fdrd.params import Recipe
from fdrd.pretraining.params import PretrainParams
from fdrd.project import presets
from fdrd.protocols.drawn import SplitParams
from tools.closure import ROOT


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
    assert (params["align"]["size"] == 160) == (PretrainParams.parse(params).mode == "load")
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


@pytest.mark.parametrize("name", [file.stem for file in sorted((ROOT / "presets").glob("*.yaml"))])
def test_every_preset_gives_valid_params(name):
    presets.apply(["cavi"], [])
    presets.apply([name], [])
    params = read_params()
    plugins.load("fdrd.datasets.sets", DataParams.parse(params).name, "data.name")
    for section in (AlignParams, SplitParams, Recipe, GeneratorParams, RecogniserParams):
        section.parse(params | {"align": {k: v for k, v in params["align"].items() if k != "landmarks"}})
    for variant in params["compare"]["variants"]:
        Recipe.parse(assigned(params, changes_of(variant, params)))
    for method in params["compare"]["methods"]:
        assert rival_named(method).Settings.parse(params, f"rivals.{method}").lr > 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("split: {seed: 1}", "sets split.seed"),
        ("- 1", "should hold params"),
        ("stage2: {lamda: 2}", "sets stage2.lamda"),
    ],
)
def test_a_variant_that_would_change_nothing_or_the_splits_is_refused(text, message):
    Path("presets/variants/mine.yaml").write_text(text)
    with pytest.raises(UserError, match=message):
        changes_of("mine", {key: read_params()[key] for key in ("trunk", "stage2")})


def test_a_variant_retrains_from_the_first_stage_that_it_changes():
    changes = [
        {"loss.scale": 1, "post.detail": 0},
        {"stage2.lambda": 0},
        {"post.mirror": True},
        {"post.mirror": False},
        {},
    ]
    assert list(map(first_changed, changes)) == [1, 2, 2, 3, 3]
