"""A step on torch's `meta` device. Like a GPU it refuses the CPU's tensors, and it has no values to read."""

from contextlib import nullcontext
from dataclasses import replace

import pytest
import torch

from fdrd.core import layout, plugins
from fdrd.core.params import assigned
from fdrd.methods.dvg.generator import generator_trainer
from fdrd.methods.fdrd.phases import fdrd_trainer
from fdrd.protocols.folds import load_folds
from fdrd.training.rival import rival_trainer

RIVALS = [name for name in plugins.names("fdrd.methods.rivals") if name != "closed_form"]


@pytest.fixture
def step_elsewhere(monkeypatch):
    def step(trainer):
        drawn = trainer.batch(0, 0)
        batch = replace(
            drawn, **{name: x.to("meta") for name, x in vars(drawn).items() if torch.is_tensor(x)}
        )
        monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())  # it knows no such device
        objective = trainer.objective.to("meta").train()
        sum(objective.losses(replace(batch, progress=0.9)).values()).backward()
        return {x.grad.device.type for x in objective.parameters() if x.grad is not None}

    return step


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"model.split": 2},
        {"model.structure": "dr"},
        {"model.structure": "none", "loss.weights.adversary": 0.1},
        {"model.closed_form_start": False, "model.fold_norm": False, "loss.classifier": "linear"},
    ],
)
def test_fdrd(demo, step_elsewhere, changes):
    data, fold, params = demo
    assert step_elsewhere(fdrd_trainer(2, None, data, fold, assigned(params, changes))) == {"meta"}


@pytest.mark.parametrize("name", RIVALS)
def test_a_rival(demo, step_elsewhere, name):
    assert step_elsewhere(rival_trainer(name, *demo)) == {"meta"}


@pytest.mark.parametrize("photos", [0, 4])
def test_a_generator(demo, step_elsewhere, photos):
    data, _, params = demo
    (fold,) = load_folds(data.root / layout.FINAL_FOLD)
    assert step_elsewhere(generator_trainer(data, fold, assigned(params, {"dvg_photos.count": photos}))) == {
        "meta"
    }
