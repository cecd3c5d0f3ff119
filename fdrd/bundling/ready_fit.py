"""Fitting the ready models' adapter, thresholds and naming on the stored features of some people."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import torch
from pydantic import TypeAdapter

from fdrd.bundling.calibration import thresholds_of
from fdrd.bundling.naming_fit import fit_naming
from fdrd.bundling.ready_adapter import CENTRES, RECIPES, ReadyAdapter
from fdrd.bundling.searches import Pool
from fdrd.core import layout
from fdrd.core.errors import UserError
from fdrd.core.files import read_json
from fdrd.core.manifest import Manifest, Rows
from fdrd.core.names import in_dev_half
from fdrd.core.params import Params
from fdrd.evaluation.thresholds import PairThresholds, Threshold, Thresholds
from fdrd.evaluation.vectors import Floats
from fdrd.inference.naming import Naming, levels_of
from fdrd.inference.ready import READY
from fdrd.model.adapter import PostParams
from fdrd.model.features import untuned_features

People = Literal["all", "dev", "other"]
FEWEST_PEOPLE = 12


class ReadyParams(Params):
    section = "ready"

    fitted_on: list[People]

    def conflicts(self) -> Iterator[str]:
        if len(set(self.fitted_on)) < len(self.fitted_on):
            yield "`fitted_on` names the same people twice"


class Stored:
    """A project's untuned features, of the faces that a recogniser would find."""

    def __init__(self, experts: list[str], likely: float) -> None:
        self.manifest = Manifest.load(layout.LABELS)
        self._features = {mirror: untuned_features(experts, mirror) for mirror in (False, True)}
        faces = read_json(layout.FACES / "faces.json").values()
        self._found = np.array([bool(face) and face["score"] >= likely for face in faces])

    def rows(self, people: str) -> Rows:
        in_dev = np.array(list(map(in_dev_half, self.manifest.people)))[self.manifest.person]
        return np.flatnonzero(self._found & {"all": True, "dev": in_dev, "other": ~in_dev}[people])

    def fit(self, rows: Rows, params: PostParams) -> ReadyAdapter:
        person, modality = (torch.from_numpy(x[rows]) for x in (self.manifest.person, self.manifest.modality))
        return ReadyAdapter.fit(
            {key: x[rows] for key, x in self._features[True].items()}, person, modality, params
        )

    def adapted(self, adapter: ReadyAdapter, name: str) -> tuple[Floats, Rows]:
        """Every picture's features as a user gets them, and the modality that the model tells."""
        features = self._features[RECIPES[name].mirror]
        told = adapter.classifiers[name](features)
        return adapter.adapter(name)(features, told).numpy(), told.numpy()


def fit_decisions(stored: Stored, rows: Rows, params: PostParams) -> dict[str, Any]:
    """Each recipe's thresholds and naming, and the coefficients for any other model.

    They must be set on people who are new to the adapter, so each half of the people gets the other's.
    """
    manifest, people = stored.manifest, np.unique(stored.manifest.person[rows])
    if len(people) < FEWEST_PEOPLE:
        raise UserError(f"a ready model needs {FEWEST_PEOPLE} people or more, and these are {len(people)}.")
    first = np.isin(manifest.person[rows], people[::2])
    halves = [(rows[seen], rows[~seen]) for seen in (first, ~first)]
    adapters = [stored.fit(seen, params) for seen, _ in halves]
    models, every_pool = {}, []
    for name in adapters[0].classifiers:
        adapted = [stored.adapted(adapter, name) for adapter in adapters]
        thresholds = _mean(
            [
                thresholds_of(features, manifest, unseen, seen, CENTRES)[0]
                for (features, _), (seen, unseen) in zip(adapted, halves, strict=True)
            ]
        )
        widths, levels = adapters[0].widths(name), levels_of(thresholds, list(manifest.modalities))
        pools = [
            Pool.of(manifest, unseen, features, told, widths, levels)
            for (features, told), (_, unseen) in zip(adapted, halves, strict=True)
        ]
        every_pool += [replace(pool, widths=[]) for pool in pools]
        naming = (
            Naming(widths=widths, levels=levels, coefficients=fit_naming(pools)) if name in READY else None
        )
        models[name] = {"thresholds": thresholds, "naming": naming}
    decisions = {"models": models, "general": fit_naming(every_pool)}
    return dict(TypeAdapter(dict[str, Any]).dump_python(decisions, mode="json"))


def _mean(halves: list[Thresholds]) -> Thresholds:
    def mean(found: list[Threshold]) -> Threshold:
        far_1, far_01 = np.mean([(x.far_1, x.far_01) for x in found], axis=0).round(4)
        return Threshold(far_1=far_1, far_01=far_01)

    def pair(a: str, b: str) -> PairThresholds:
        found = [half[a][b] for half in halves]
        return PairThresholds(
            picture=mean([x.picture for x in found]), person=mean([x.person for x in found])
        )

    return {a: {b: pair(a, b) for b in halves[0]} for a in halves[0]}
