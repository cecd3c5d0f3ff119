"""Each method's seconds for a step under the default recipe. It runs inside the benchmark's project."""

import json
from dataclasses import replace

from benchmarks.networks import rate
from fdrd.comparison.rivals import rival_trainer
from fdrd.core import layout, plugins
from fdrd.core.params import read_params
from fdrd.methods.fdrd.params import PhaseParams, Recipe
from fdrd.methods.fdrd.phases import trainer_of
from fdrd.protocols.folds import load_folds
from fdrd.training.device import Device
from fdrd.training.loop import Trainer
from fdrd.training.study import Study


def _seconds(trainer: Trainer) -> float:
    """Of the last step, by which every term is in use."""
    trainer.objective.train()
    return round(1 / rate(1, lambda: trainer.step(trainer.plan.epochs * trainer.plan.steps - 1), 1, 3), 3)


def steps() -> str:
    params, study, fold = read_params(), Study.open(0, Device.best()), load_folds(layout.ROUNDS)[0]
    recipe, phase = Recipe.parse(params), PhaseParams.parse(params, "stage2")
    plain = replace(recipe, model=recipe.model.model_copy(update={"structure": "none"}))
    found = {
        name: _seconds(trainer_of(study, fold, x, 2, phase, None))
        for name, x in (("plain", plain), ("fdrd", recipe))
    }
    for name in plugins.names("fdrd.methods.rivals"):
        found[name] = _seconds(rival_trainer(name, params, study, fold))
    return json.dumps({"hardware": study.device.describe(), "seconds": found})
