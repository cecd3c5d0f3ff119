import pytest

from fdrd.core.errors import UserError
from fdrd.core.params import read_params
from fdrd.methods.fdrd.params import PhaseParams
from fdrd.protocols.drawn import SplitParams


def test_a_rate_as_dvc_writes_it_is_a_number(tmp_path):
    (tmp_path / "params.yaml").write_text("stage2: {epochs: 1, lr: 1e-05, lambda: 1}")
    assert read_params(tmp_path / "params.yaml")["stage2"]["lr"] == 0.00001


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"epochs": 1, "lr": 1, "lamda": 1}, r"stage2.lamda is not a param \(did you mean lambda\?\)"),
        ({"epochs": -1, "lr": 1, "lambda": 1}, "stage2.epochs is -1: .* greater than or equal to 0"),
        ({"epochs": 1, "lr": float("nan"), "lambda": 1}, "stage2.lr is nan"),
        (None, "stage2 is None"),
    ],
)
def test_a_fault_is_named(section, message):
    with pytest.raises(UserError, match=message):
        PhaseParams.parse({"stage2": section}, "stage2")


def test_only_must_name_rounds():
    with pytest.raises(UserError, match="numbered 1 to 3"):
        SplitParams.parse({"split": {"rounds": 3, "seed": 0, "only": [0]}})
