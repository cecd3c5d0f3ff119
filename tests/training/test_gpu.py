"""What only a GPU can show. `make gpu` runs these."""

from dataclasses import replace
from functools import partial

import pytest
import torch

from fdrd.core import layout
from fdrd.core.params import assigned, read_params
from fdrd.methods.dvg.generator import generator_trainer
from fdrd.methods.fdrd.phases import fdrd_trainer
from fdrd.protocols.folds import load_folds
from fdrd.training.data import TrainingData
from fdrd.training.device import Device
from fdrd.training.replay import WARM_UP

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")]


@pytest.mark.parametrize("method", [partial(fdrd_trainer, 2, None), generator_trainer])
def test_replayed_steps_are_the_steps_that_python_would_take(trained, method):
    data = TrainingData(replace(Device.best(), dtype=torch.float32), 0, trained.root)
    (fold,) = load_folds(trained.root / layout.FINAL_FOLD)
    params = read_params(trained.root / "params.yaml")
    params = assigned(params, {"dvg_generator.steps": 12, "dvg_generator.lr": 1e-4})

    def losses(replayed):
        trainer, calls = method(data, fold, params), []
        compute = trainer.objective.losses
        trainer.objective.losses = lambda batch: calls.append(batch) or compute(batch)
        if not replayed:
            trainer.objective.kind_of_step = lambda batch: None
        return torch.stack([trainer.step(step) for step in range(12)]), len(calls)

    (replayed, few), (plain, every) = losses(True), losses(False)
    assert few <= 2 * (WARM_UP + 1) < every
    torch.testing.assert_close(replayed, plain, rtol=0.05, atol=0.02)


def test_the_demo_trains_on_the_gpu_and_two_workers_may_share_one(project):
    launcher = f"torchrun --standalone --nproc-per-node {torch.cuda.device_count() + 1}"
    said = project.run("dvc", "repro", "-f", "-s", "stage1", env={"FDRD_LAUNCHER": launcher}).stderr
    assert torch.cuda.get_device_name() in said
    project.repro("evaluate")
    summary = project.json("metrics/summary.json")
    assert summary["caricature_to_photo"]["rank1"] > summary["untuned"]["caricature_to_photo"]["rank1"] + 10
