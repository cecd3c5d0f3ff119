"""Each method's seconds for a step with no cached trunk. It runs inside the benchmark's project."""

import json

from benchmarks.networks import rate
from fdrd.core import layout, plugins
from fdrd.core.params import assigned, read_params
from fdrd.methods.fdrd.phases import fdrd_trainer
from fdrd.protocols.folds import load_folds
from fdrd.training.data import TrainingData
from fdrd.training.device import Device
from fdrd.training.loop import Trainer
from fdrd.training.rival import rival_trainer


def _seconds(trainer: Trainer) -> float:
    """Of the last step, by which every term is in use."""
    trainer.objective.train()
    return round(1 / rate(1, lambda: trainer.step(trainer.plan.epochs * trainer.plan.steps - 1)), 3)


def steps() -> str:
    params, data, fold = read_params(), TrainingData(Device.best()), load_folds(layout.ROUNDS)[0]
    plain = assigned(params, {"model.structure": "none"})
    found = {
        name: _seconds(fdrd_trainer(2, None, data, fold, x))
        for name, x in (("plain", plain), ("fdrd", params))
    }
    for name in plugins.names("fdrd.methods.rivals"):
        if (trainer := rival_trainer(name, data, fold, params)).plan.epochs:
            found[name] = _seconds(trainer)
    return json.dumps({"hardware": data.device.describe(), "seconds": found})
