"""The same small search of the learning rate for every method, on the first dev round."""

import tempfile
from collections.abc import Collection
from pathlib import Path
from statistics import mean

from fdrd.comparison.rerun import rerun
from fdrd.comparison.rivals import as_main_method
from fdrd.comparison.rows import compared_folds
from fdrd.core.graph import state_folder
from fdrd.core.params import read_params
from fdrd.core.progress import say
from fdrd.training.rival import rival_named

RATES = (0.001, 0.004, 0.012)  # of each tensor's size, under train.relative_steps
ABSOLUTE_RATES = (0.0003, 0.001, 0.003)  # about the paper's


def rate_params(method: str, rate: float) -> dict[str, float]:
    """FDRD's two rates keep their ratio."""
    if method != "fdrd":
        return {f"rivals.{method}.lr": rate}
    params = read_params()
    return {"stage1.lr": rate, "stage2.lr": round(rate * params["stage2"]["lr"] / params["stage1"]["lr"], 9)}


def search(method: str, current: Collection[str]) -> dict[float, float]:
    """Each rate's Rank-1, as the mean of the directions."""
    fold, found = compared_folds()[0], {}
    chosen = as_main_method(method)
    if method == "fdrd":
        chosen |= {"method.fdrd": [method], "method.rivals": []}
    else:
        rival_named(method)
    state_folder().mkdir(exist_ok=True)
    for rate in RATES if read_params()["train"]["relative_steps"] else ABSOLUTE_RATES:
        changes = chosen | rate_params(method, rate) | {"split.only": [fold.number]}
        with tempfile.TemporaryDirectory(dir=state_folder()) as scratch:
            scores = rerun(changes, Path(scratch), "tune", current)["rounds"][fold.name]["model"]
        found[rate] = round(mean(figures["rank1"] for figures in scores.values()), 2)
        say(f"{method} at {rate}: Rank-1 {found[rate]}")
    return found
