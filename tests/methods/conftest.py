import shutil
from contextlib import chdir

import numpy as np
import pytest
import torch

from fdrd.core import layout
from fdrd.core.params import assigned, read_params
from fdrd.core.stage import Stage
from fdrd.protocols.folds import load_folds
from fdrd.training.data import TrainingData
from fdrd.training.device import Device
from stages.untuned import untuned

FLOAT32 = Device(torch.device("cpu"), torch.float32)


@pytest.fixture
def demo(trained):
    """The small demo's data in float32, its first round and its params."""
    data = TrainingData(FLOAT32, 0, trained.root)
    return data, load_folds(trained.root / layout.ROUNDS)[0], read_params(trained.root / "params.yaml")


@pytest.fixture
def remade(demo, tmp_path):
    """That data after the `untuned` stage has run again, with a cached trunk or with other crops."""
    data, _, params = demo

    def run(cached=0, crops=None):
        root = tmp_path / "out"
        shutil.rmtree(root, ignore_errors=True)
        for folder in (layout.LABELS, layout.CROPS):
            shutil.copytree(data.root / folder, root / folder, copy_function=shutil.copyfile)
        (root / "models").mkdir()
        shutil.copyfile(data.root / layout.BACKBONE, root / layout.BACKBONE)
        if crops is not None:
            np.save(root / layout.CROPS / "crops.npy", crops)
        with chdir(root):
            untuned(Stage("untuned", assigned(params, {"trunk.cached": cached}), tmp_path))
        for part in tmp_path.glob("part-*"):
            part.unlink()
        return TrainingData(FLOAT32, cached, root)

    return run
