import itertools
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from fdrd.bundling.ready_adapter import ReadyAdapter
from fdrd.checking.params import param_faults
from fdrd.comparison.variants import changes_of
from fdrd.core.errors import UserError
from fdrd.core.params import flatten, read_params
from fdrd.datasets.request import DataParams
from fdrd.inference.ready import ADAPTER
from fdrd.model.adapter import PostParams
from fdrd.pretraining.params import PretrainParams
from fdrd.project import presets
from fdrd.training.task import TrainParams
from tools.closure import ROOT

FILES = sorted(file for file in (ROOT / "presets").glob("*.yaml") if file.stem != presets.RECIPE)
DATA_SETS = [file.stem for file in FILES if "data.name" in flatten(read_params(file))]
VARIATIONS = [file.stem for file in FILES if file.stem not in DATA_SETS]


@pytest.fixture(autouse=True)
def copy(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "presets", tmp_path / "presets")
    shutil.copy(ROOT / "params.yaml", tmp_path)
    shutil.copy(ROOT / "dvc.yaml", tmp_path)
    monkeypatch.chdir(tmp_path)
    presets.apply(["demo"], [])


def test_demo_undoes_every_other_preset_comments_and_all():
    before = Path("params.yaml").read_text()
    assert presets.apply(["tufts", *VARIATIONS], ["split.only=[1, 2]", "align.weights=/a.onnx"])
    assert Path("params.yaml").read_text().count("#") == before.count("#") > 40
    presets.apply(["demo"], [])
    assert Path("params.yaml").read_text() == before


def test_the_recipe_has_every_param_that_is_not_the_users_own():
    left = flatten(read_params()).keys() - presets.overlay(presets.RECIPE).keys()
    assert {key for key in left if not key.startswith("rivals.")} == {"data.name"}


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    data_set=st.sampled_from(DATA_SETS),
    earlier=st.lists(st.sampled_from(VARIATIONS), min_size=1, max_size=3),
    later=st.sampled_from(VARIATIONS + DATA_SETS),
)
@example(data_set="cufs", earlier=["dvg-bare"], later="dvg-small")
@example(data_set="iiitd-sketch", earlier=["paper"], later="dev")
def test_a_preset_means_the_same_whatever_came_before(data_set, earlier, later):
    presets.apply([data_set, *earlier], ["post.width=7", "evaluate.centres=9", "train.seed=5"])
    presets.apply([later], [])
    after = read_params()
    shutil.copy(ROOT / "params.yaml", ".")
    presets.apply([later] if later in DATA_SETS else [data_set, later], [])
    assert read_params() == after


def test_paths_stay_only_while_they_mean_the_same():
    def paths():
        return {key: value for key, value in flatten(read_params()).items() if str(value).startswith("/")}

    given = {"data.source": "/faces", "align.weights": "/a.onnx", "pretrain.weights": "/b.pt"}
    presets.apply(["cavi"], [f"{key}={value}" for key, value in given.items()])
    presets.apply(["dev"], [])
    assert paths() == given
    presets.apply(["lightcnn"], ["pretrain.weights=/lightcnn.pth"])
    presets.apply(["folder"], [])
    assert paths() == {"align.weights": "/a.onnx"}


@pytest.mark.parametrize("text", ["", "- 1", "a: [", "data: 3"])
def test_params_that_are_empty_or_broken_get_a_message(text):
    Path("params.yaml").write_text(text)
    with pytest.raises(UserError, match=r"params\.yaml"):
        presets.apply(["dev"], [])


@pytest.mark.parametrize("names", list(itertools.product(["paper", "dev"], ["demo", "cavi", "folder"])))
def test_presets_combine_in_either_order_into_valid_params(names):
    presets.apply(list(names), [])
    params = read_params()
    assert DataParams.parse(params).name == names[1]
    assert (params["align"]["size"] == 160) == (PretrainParams.parse(params).mode == "load")
    assert TrainParams.parse(params).relative_steps == (names[0] != "paper")
    assert presets.apply(list(reversed(names)), []) == {}


def test_set_keeps_a_path_as_text_and_reports_changes():
    changed = presets.apply([], ["data.source=/faces/#1: 007", "stage2.lr=1e-05", "stage2.lambda=1"])
    assert set(changed) == {"data.source", "stage2.lr"}
    assert (read_params()["data"]["source"], read_params()["stage2"]["lr"]) == ("/faces/#1: 007", 1e-5)


@pytest.mark.parametrize(
    ("names", "values"),
    [(["cavy"], []), (["cavi"], ["stage2.lamda=1"]), (["cavi"], ["x"]), (["cavi", "cufs"], [])],
)
def test_a_mistake_changes_nothing(names, values):
    before = Path("params.yaml").read_text()
    with pytest.raises(UserError):
        presets.apply(names, values)
    assert Path("params.yaml").read_text() == before


@pytest.mark.parametrize("name", DATA_SETS + VARIATIONS)
def test_every_preset_passes_the_check(name):
    needed = {"casia": ["pretrain.source=/casia"], "lightcnn": ["pretrain.weights=/lightcnn.pth"]}
    needed["dvg-new-people"] = ["dvg_photos.source=/photos"]
    presets.apply(["cavi"], [])
    presets.apply([name], needed.get(name, []))
    assert param_faults(read_params()) == []


def test_the_check_names_every_fault_at_once():
    faults = {
        "align.size=32": "align.size is 32",
        "trunk.cached=14": "trunk.cached is 14",
        "model.frozen=99": "model.frozen is 99",
        "model.width=2000": "model.width is 2000",
        "stage2.lr=-1": "stage2.lr is -1",
        "split.protocol=unpaired": "split.protocol must be paired",
        "split.only=[7]": "`only` is [7]",
        "pretrain.shards=5": "`batch` must divide",
        "pretrain.pairs=/lfw": "would ignore `source` and `pairs`",
        "align.landmarks=/points.csv": "`landmarks` names a file",
        "data.name=cavy": "data.name names 'cavy'",
        "compare.methods=[cosfase]": "names 'cosfase'",
        "compare.variants=[absent]": "no presets/variants/absent.yaml",
        "compare.external=[mine]": "`external` needs `external_folder`",
    }
    presets.apply(["cavi", "dvg"], list(faults))
    said = "; ".join(param_faults(read_params()))
    assert [message for message in (*faults.values(), "beside another method") if message not in said] == []


def test_instance_norm_is_refused_where_it_would_be_ignored():
    presets.apply(["cavi", "ready", "insightface"], ["trunk.instance_norm=0.3"])
    said = "; ".join(param_faults(read_params()))
    assert "insightface backbone has no stem with batch norm" in said
    assert "with ready.fitted_on, set trunk.instance_norm to 0" in said


@pytest.mark.parametrize("name", ["insightface", "lightcnn", "paper"])
def test_a_preset_that_has_no_use_for_instance_norm_turns_it_off(name):
    presets.apply(["cavi", "fdrd", name], [])
    assert read_params()["trunk"]["instance_norm"] == 0


def test_the_ready_preset_has_the_shares_of_the_shipped_adapter():
    presets.apply(["cavi", "ready"], [])
    shipped = [x.part for x in ReadyAdapter.load(ADAPTER).parts]
    parts = PostParams.parse(read_params()).parts({part.name: None for part in shipped})

    def shares(parts):
        return [(x.name, x.weight, x.shrinkage, x.between, x.powers) for x in parts]

    assert shares(parts) == shares(shipped)


def test_the_check_covers_each_variant():
    Path("presets/variants/mine.yaml").write_text("model: {frozen: 9}")
    presets.apply([], ["compare.variants=[mine]"])
    (fault,) = param_faults(read_params())
    assert fault.startswith("in the variant mine, model.frozen is 9")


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


def test_the_check_covers_the_experts():
    presets.apply([], ["experts.joined=[siglip, onnx]", "post.weight=0"])
    said = "; ".join(param_faults(read_params()))
    assert "names 'siglip'. Choose from: buffalo_l" in said
    assert "name its file in `onnx`" in said
    presets.apply([], ["experts.joined=[]", "pretrain.backbone=insightface"])
    assert [fault.split()[:2] for fault in param_faults(read_params())] == [
        ["the", "insightface"],
        ["no", "expert"],
    ]


def test_a_rivals_rate_stays_only_while_its_unit_does():
    presets.apply(["cavi", "dev"], ["rivals.arcface.lr=0.02", "rivals.arcface.margin=0.3"])
    presets.apply(["cavi", "quick"], [])
    assert read_params()["rivals"]["arcface"] == {"lr": 0.02, "scale": 64, "margin": 0.3}
    presets.apply(["cavi", "paper"], [])
    assert read_params()["rivals"]["arcface"] == {"lr": 0.001, "scale": 64, "margin": 0.3}
    presets.apply(["cavi"], [])
    assert read_params()["rivals"]["arcface"]["lr"] == presets.overlay(presets.RECIPE)["rivals.arcface.lr"]
