"""A rival's row: the pipeline with that method in place of the main one."""

from typing import Any

from fdrd.comparison.rows import compared_folds
from fdrd.core.params import read_params
from fdrd.training.rival import rival_named


def as_main_method(name: str) -> dict[str, Any]:
    return {f"method.{key}": [] for key in read_params()["method"]} | {"method.rivals": [name]}


def rival_changes(name: str, params: dict[str, Any]) -> dict[str, Any]:
    folds, most = compared_folds(), max(1, params["compare"]["pixel_rounds"])
    if rival_named(name).needs_pixels and len(folds) > most:
        return as_main_method(name) | {"split.only": [fold.number for fold in folds[:most]]}
    return as_main_method(name)
