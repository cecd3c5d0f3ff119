"""Rounds drawn at random, and the final model's fold."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from fdrd.core.errors import UserError
from fdrd.core.files import digest
from fdrd.core.manifest import Manifest
from fdrd.core.names import name_key
from fdrd.core.params import Params
from fdrd.protocols.folds import Fold

FEWEST_PAIRED = 4  # two people in each gallery


class SplitParams(Params):
    section = "split"

    protocol: Literal["unpaired", "paired"] = "unpaired"
    official: str = "none"
    rounds: int = Field(ge=1, le=99)
    seed: int = Field(ge=0)
    only: list[int]
    train_people: int = Field(default=0, ge=0)
    test_people: int = Field(default=0, ge=0)
    gallery_pictures: int = Field(default=0, ge=0)
    verify: Literal["people", "pictures"] = "people"

    def conflicts(self) -> Iterator[str]:
        if self.official == "none" and not all(1 <= number <= self.rounds for number in self.only):
            yield f"`only` is {self.only}, but rounds are numbered 1 to {self.rounds}"
        if self.protocol == "unpaired" and (self.train_people or self.test_people):
            yield "`train_people` and `test_people` need `protocol` to be paired"


def drawn_rounds(manifest: Manifest, params: SplitParams, tested: set[str] | None = None) -> list[Fold]:
    """Each round divides the people who have both modalities. The others always train.

    `tested` are the people of a second data set: they never train, and they alone are probed.
    With too few people to test, there is one round in which everything trains.
    """
    first, second = manifest.modalities
    have = [set(manifest.people_with(modality)) for modality in (0, 1)]
    strangers = have[0] & have[1] & (tested or set())
    if tested is not None and len(strangers) < 2:
        raise UserError("fewer than two people of data.test_source have both modalities. Add more.")
    have = [people - (tested or set()) for people in have]
    paired = have[0] & have[1]
    if len(paired) < FEWEST_PAIRED and not strangers:
        return [Fold("round-01", {first: sorted(have[0]), second: sorted(have[1])}, {})]
    folds = []
    for number in sorted(set(params.only)) or range(1, params.rounds + 1):
        order = _shuffled(paired, params.seed, number)
        if params.protocol == "unpaired":  # the paper's: nobody trains in both modalities
            a, b = set(order[: len(order) // 2]), set(order[len(order) // 2 :])
            train, probe = [have[0] - b, have[1] - a], [b, a]
        else:
            count = _training_count(len(order), params, bool(strangers))
            train = [people - set(order[count:]) for people in have]
            probe = [set(order[count:][: params.test_people or None])] * 2
        if min(map(len, train)) < 2:
            raise UserError("fewer than two people are left to train in each modality. Add people.")
        fold = Fold(
            f"round-{number:02d}",
            {first: sorted(train[0]), second: sorted(train[1])},
            {first: sorted(strangers or probe[0]), second: sorted(strangers or probe[1])},
            pairs="all" if params.verify == "pictures" else None,
        )
        folds.append(_with_small_galleries(fold, manifest, params.gallery_pictures))
    return folds


def _training_count(paired: int, params: SplitParams, tested_elsewhere: bool) -> int:
    count = params.train_people or (paired if tested_elsewhere else paired // 2)
    needed = count + (0 if tested_elsewhere else max(params.test_people, 2))
    if needed > paired or params.test_people == 1:
        raise UserError(
            f"split.train_people and split.test_people need {needed} people with both modalities, two or "
            f"more of them to test, but there are {paired}. Change them."
        )
    return count


def _with_small_galleries(fold: Fold, manifest: Manifest, most: int) -> Fold:
    """A gallery keeps the first pictures of each person, in the order of their paths."""
    if not most:
        return fold
    lists = {}
    for name, trial in zip(manifest.modalities, fold.trials(manifest), strict=True):
        whose = manifest.person[trial.gallery]
        kept = (sorted(manifest.paths[r] for r in trial.gallery[whose == p])[:most] for p in np.unique(whose))
        probes = [manifest.paths[row] for row in trial.probes]
        lists[name] = {"probes": probes, "gallery": [path for paths in kept for path in paths]}
    return replace(fold, lists=lists)


def final_fold(manifest: Manifest, seed: int, tested: set[str] | None = None) -> Fold:
    """Everything trains but a fifth of the people, who are left to set the decision thresholds."""
    have = [set(manifest.people_with(modality)) - (tested or set()) for modality in (0, 1)]
    paired = have[0] & have[1]
    held: set[str] = set()
    # A fifth of each kind, so that both modalities are there even in unpaired data.
    for kind in (paired, have[0] - paired, have[1] - paired):
        held |= set(_shuffled(kind, seed, "final")[: round(len(kind) / 5)])
    probed = sorted(held & paired) if len(held & paired) >= 2 else []
    return Fold(
        "final",
        train={name: sorted(have[m] - held) for m, name in enumerate(manifest.modalities)},
        probe=dict.fromkeys(manifest.modalities, probed),
    )


def _shuffled(people: set[str], *seed: object) -> list[str]:
    """Ordered by hash, which unlike a library's shuffle can never change with its version."""
    return sorted(people, key=lambda name: digest(*seed, name_key(name)))
