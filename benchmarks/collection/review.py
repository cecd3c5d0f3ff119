"""A reviewer who is always right, on the half of CaVI that neither the adapter nor any choice has seen."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.collection import grouping
from benchmarks.collection.filling import Filler
from fdrd.alignment.aligner import Aligner
from fdrd.bundling.ready import bundle_ready
from fdrd.bundling.ready_adapter import ReadyAdapter
from fdrd.bundling.ready_fit import Stored
from fdrd.collection.clustering import CROWD_FAR, PAIR_FAR
from fdrd.collection.collection import Collection
from fdrd.collection.verdicts import Verdict
from fdrd.core import layout
from fdrd.core.params import read_params
from fdrd.evaluation.thresholds import Threshold
from fdrd.inference.ready import READY, label_of
from fdrd.inference.results import LIKELY
from fdrd.web.screens import TILES

PORTRAITS, DRAWS, KEYS = 3, 3, (0, 100, 500)
COLUMNS = 8  # of the grid, in a laptop's window
Truth = dict[int, str]  # each cartoon's name, by its face


@dataclass(frozen=True)
class Step:
    keys: int
    name: str
    confirmed: list[int]
    rejected: list[int]


def one_by_one(collection: Collection, truth: Truth) -> Step:
    """A candidate's number. Failing that: N, the whole name, and Enter."""
    face = collection.faces.find("open", limit=1).items[0].id
    is_offered = truth[face] in (x.name for x in collection.faces.review(face).candidates)
    return Step(1 if is_offered else len(truth[face]) + 2, truth[face], [face], [])


def in_the_grid(collection: Collection, truth: Truth) -> Step:
    """A and Enter. Wrong faces are first reached by the arrows, selected, and rejected with X."""
    if not (people := collection.people.most_suggested(limit=1).items):
        return one_by_one(collection, truth)
    name = people[0].name
    faces = [face.id for face in collection.faces.find("suggested", name, limit=TILES).items]
    if not (wrong := [place for place, face in enumerate(faces) if truth[face] != name]):
        return Step(2, name, faces, [])
    arrows = sum(sum(divmod(int(gap), COLUMNS)) for gap in np.diff([0, *wrong]))
    return Step(arrows + len(wrong) + 1, name, [], [faces[place] for place in wrong])


WAYS: dict[str, Callable[[Collection, Truth], Step]] = {"one by one": one_by_one, "grid": in_the_grid}


def measure(scratch: Path) -> dict[str, Any]:
    os.environ["FDRD_MODELS"] = str(scratch / "kept")
    stored = Stored(read_params()["experts"]["joined"], Aligner.load(layout.DETECTOR).likely)
    grouping.check_choice([_cartoons(stored, name, "dev", "other") for name in READY])
    models = {}
    for name in READY:
        (bundle := scratch / name).mkdir()
        bundle_ready(bundle, name, layout.READY / "dev.safetensors")
        review = []
        for way, step in WAYS.items():
            runs = [_review(*_collection(stored, name, bundle, seed), step) for seed in range(DRAWS)]
            review += [{"way": way, "keys": keys, **_shares([run[keys] for run in runs])} for keys in KEYS]
        groups = grouping.figures(_cartoons(stored, name, "other", "dev"), (PAIR_FAR, CROWD_FAR))
        models[name] = {"review": review, "groups": groups}
    rows = stored.rows("other")
    cartoons, people = (
        int((stored.manifest.modality[rows] == 0).sum()),
        len(set(stored.manifest.person[rows])),
    )
    return {"cartoons": cartoons, "people": people, "draws": DRAWS, "models": models}


def _cartoons(stored: Stored, name: str, half: str, fitted: str) -> grouping.Cartoons:
    adapter, rows = layout.READY / f"{fitted}.safetensors", stored.rows(half)
    rows, drawings = rows[stored.manifest.modality[rows] == 0], stored.manifest.modalities[0]
    strangers = Threshold(**label_of(adapter)["models"][name]["thresholds"][drawings][drawings]["picture"])
    return stored.adapted(ReadyAdapter.load(adapter), name)[0][rows], stored.manifest.person[rows], strangers


def _collection(stored: Stored, name: str, bundle: Path, seed: int) -> tuple[Collection, Truth]:
    features, told = stored.adapted(ReadyAdapter.load(layout.READY / "dev.safetensors"), name)
    manifest, rows = stored.manifest, np.random.default_rng(seed).permutation(stored.rows("other"))
    cartoons, photos = (rows[manifest.modality[rows] == modality] for modality in (0, 1))
    portraits = [
        row for x in set(manifest.person[photos]) for row in photos[manifest.person[photos] == x][:PORTRAITS]
    ]
    (gallery := bundle.with_suffix(".gallery")).unlink(missing_ok=True)
    filler = Filler(collection := Collection(gallery, bundle, model=bundle))
    faces = {row: [(manifest.modalities[told[row]], features[row])] for row in rows}
    filler.add("portraits", ((manifest.identities[row], faces[row]) for row in portraits))
    ids = filler.add("scans", ((None, faces[row]) for row in cartoons))
    collection.suggestions.refresh_all()
    return collection, {face: manifest.identities[row] for face, row in zip(ids, cartoons, strict=True)}


def _review(
    collection: Collection, truth: Truth, next_step: Callable[..., Step]
) -> dict[int, dict[str, Any]]:
    """At each number of keys: truth values, one for each cartoon that the figure is about."""
    at_first = {x.id: x.suggested_name == truth[x.id] for x in collection.faces.all() if x.id in truth}
    found, spent, rejected = {}, 0, set()
    for keys in KEYS:
        while spent + (step := next_step(collection, truth)).keys <= keys:
            spent += step.keys
            rejected |= set(step.rejected)
            verdict: Verdict = "confirm" if step.confirmed else "reject"
            collection.verdicts.give(verdict, step.confirmed or step.rejected, step.name)
        faces = [face for face in collection.faces.all() if face.id in truth]
        is_likely = {x.id: x.probability >= LIKELY for x in faces}
        is_first = {x.id: x.suggested_name == truth[x.id] for x in faces}
        found[keys] = {
            "confirmed": [bool(x.name) for x in faces],
            "confirmed_or_likely": [bool(x.name) or (is_likely[x.id] and is_first[x.id]) for x in faces],
            "likely_wrongly": [is_likely[x.id] and not is_first[x.id] for x in faces],
        }
        gained = {face.name for face in faces}
        untouched = [x.id for x in faces if not x.name and x.id not in rejected]  # a rejection is a hint
        for label, has_one in (("with", True), ("without", False)):
            own = [face for face in untouched if (truth[face] in gained) == has_one]
            found[keys][f"rank1_{label}"] = [is_first[face] for face in own]
            found[keys][f"rank1_{label}_before"] = [at_first[face] for face in own]
    return found


def _shares(runs: list[dict[str, list[bool]]]) -> dict[str, Any]:
    """In percent, over all draws together."""
    pooled = {key: [truth for run in runs for truth in run[key]] for key in runs[0]}
    counts = {f"faces_{x}": round(len(pooled[f"rank1_{x}"]) / len(runs)) for x in ("with", "without")}
    return {key: round(100 * float(np.mean(x)), 2) if x else None for key, x in pooled.items()} | counts
