import pytest
import torch

from fdrd.core import layout
from fdrd.core.params import read_params
from fdrd.protocols.folds import load_folds
from fdrd.training.device import Device
from fdrd.training.study import Study


@pytest.fixture
def demo(trained):
    """The small demo's study in float32, its first round and its params."""
    study = Study.open(0, Device(torch.device("cpu"), torch.float32), trained.root)
    return study, load_folds(trained.root / layout.ROUNDS)[0], read_params(trained.root / "params.yaml")
