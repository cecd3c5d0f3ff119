"""A reviewer who is always right, on the half of CaVI that neither the adapter nor any choice has seen."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from benchmarks.collection import grouping
from benchmarks.collection.filling import Filler
from fdrd.alignment.aligner import Aligner
from fdrd.bundling.ready import bundle_ready
from fdrd.bundling.ready_adapter import ReadyAdapter
from fdrd.bundling.ready_fit import Stored
from fdrd.collection.collection import Collection
from fdrd.collection.verdicts import Verdict
from fdrd.core import layout
from fdrd.core.manifest import Manifest, Rows
from fdrd.core.params import read_params
from fdrd.evaluation.vectors import Floats
from fdrd.inference.bundle import read_card
from fdrd.inference.ready import label_of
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


@dataclass(frozen=True)
class Half:
    """Half of the people, under the model whose adapter was fitted on the others."""

    manifest: Manifest
    rows: Rows
    features: Floats  # of every picture
    told: Rows  # every picture's modality, as the model tells it
    bundle: Path

    @classmethod
    def of(cls, people: str, fitted_on: str, model: str, scratch: Path) -> Self:
        stored = Stored(read_params()["experts"]["joined"], Aligner.load(layout.DETECTOR).likely)
        adapter = layout.READY / f"{fitted_on}.safetensors"
        if model not in label_of(adapter)["models"]:
            raise SystemExit(f"{adapter} has no model {model}: put its experts in experts.joined")
        (bundle := scratch / people).mkdir()
        bundle_ready(bundle, model, adapter)
        features, told = stored.adapted(ReadyAdapter.load(adapter), model)
        return cls(stored.manifest, stored.rows(people), features, told, bundle)

    def cartoons(self) -> grouping.Cartoons:
        rows, drawings = self.rows[self.manifest.modality[self.rows] == 0], self.manifest.modalities[0]
        strangers = read_card(self.bundle).thresholds[drawings][drawings].picture
        return self.features[rows], self.manifest.person[rows], strangers

    def collection(self, seed: int) -> tuple[Collection, Truth]:
        """With every cartoon, and a few of each person's photos as portraits."""
        manifest, rows = self.manifest, np.random.default_rng(seed).permutation(self.rows)
        cartoons, photos = (rows[manifest.modality[rows] == modality] for modality in (0, 1))
        owners = manifest.person[photos]
        portraits = [row for person in np.unique(owners) for row in photos[owners == person][:PORTRAITS]]
        faces = {row: [(manifest.modalities[self.told[row]], self.features[row])] for row in rows}

        (gallery := self.bundle.with_suffix(".gallery")).unlink(missing_ok=True)
        filler = Filler(collection := Collection(gallery, self.bundle, model=self.bundle))
        filler.add("portraits", ((manifest.identities[row], faces[row]) for row in portraits))
        ids = filler.add("scans", ((None, faces[row]) for row in cartoons))
        collection.suggestions.refresh_all()
        return collection, {face: manifest.identities[row] for face, row in zip(ids, cartoons, strict=True)}


def measure(scratch: Path, model: str) -> dict[str, Any]:
    os.environ["FDRD_MODELS"] = str(scratch / "kept")
    dev, half = Half.of("dev", "other", model, scratch), Half.of("other", "dev", model, scratch)
    _, person, _ = cartoons = half.cartoons()
    return {
        "cartoons": len(person),
        "people": len(set(person)),
        "draws": DRAWS,
        "review": [row for way in WAYS for row in reviews(half, way)],
        "groups": grouping.figures(cartoons),
        "groups_on_dev": grouping.sweep(dev.cartoons()),
    }


def reviews(half: Half, way: str) -> list[dict[str, Any]]:
    runs = [_review(*half.collection(seed), WAYS[way]) for seed in range(DRAWS)]
    return [{"way": way, "keys": keys, **_shares([run[keys] for run in runs])} for keys in KEYS]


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
