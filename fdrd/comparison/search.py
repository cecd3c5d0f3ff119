"""The same small search of the learning rate for every method, on the first dev round."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from fdrd.comparison.rivals import rival_trainer, trained_parts
from fdrd.comparison.rows import tested_folds
from fdrd.comparison.variants import variant_views
from fdrd.core.params import assigned
from fdrd.core.progress import say
from fdrd.evaluation.scorer import Scorer
from fdrd.training.device import Device
from fdrd.training.study import Study

RATES = (0.001, 0.004, 0.012)


def rate_params(method: str, rate: float) -> dict[str, float]:
    return {"stage1.lr": rate, "stage2.lr": rate / 2} if method == "fdrd" else {f"rivals.{method}.lr": rate}


def search(method: str, params: dict[str, Any]) -> dict[float, float]:
    """Each rate's Rank-1, as the mean of the directions."""
    study, scorer, fold = (
        Study.open(params["trunk"]["cached"], Device.best()),
        Scorer(params),
        tested_folds()[0],
    )
    found = {}
    for rate in RATES:
        tried = assigned(params, rate_params(method, rate))
        with tempfile.TemporaryDirectory() as scratch:
            if method == "fdrd":
                parts = scorer.parts(variant_views(tried, 1, study, fold, Path(scratch), lambda *_: None))
            else:
                trainer = rival_trainer(method, tried, study, fold)
                parts = trained_parts(trainer, study, scorer, Path(scratch), lambda *_: None)
        scores = scorer.score(scorer.processed(parts, fold), fold)
        found[rate] = round(float(np.mean([figures["rank1"] for figures in scores.values()])), 2)
        say(f"{method} at {rate}: Rank-1 {found[rate]}")
    return found
