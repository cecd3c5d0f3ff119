"""The paper's protocol, in which nobody trains in both modalities, and the final model's fold."""

from typing import Self

from pydantic import Field, model_validator

from fdrd.core.files import digest
from fdrd.core.manifest import Manifest
from fdrd.core.names import name_key
from fdrd.core.params import Params
from fdrd.protocols.folds import Fold

FEWEST_PAIRED = 4  # two people in each gallery


class SplitParams(Params):
    section = "split"

    rounds: int = Field(ge=1, le=99)
    seed: int = Field(ge=0)
    only: list[int]

    @model_validator(mode="after")
    def _only_names_rounds(self) -> Self:
        if not all(1 <= number <= self.rounds for number in self.only):
            raise ValueError(f"`only` is {self.only}, but rounds are numbered 1 to {self.rounds}")
        return self


def unpaired_rounds(manifest: Manifest, params: SplitParams) -> list[Fold]:
    """Each round halves the people who have both modalities. The others always train.

    With too few people to test, there is one round in which everything trains.
    """
    first, second = manifest.modalities
    have = [set(manifest.people_with(modality)) for modality in (0, 1)]
    paired = have[0] & have[1]
    if len(paired) < FEWEST_PAIRED:
        return [Fold("round-01", {first: sorted(have[0]), second: sorted(have[1])}, {})]
    folds = []
    for number in sorted(set(params.only)) or range(1, params.rounds + 1):
        order = _shuffled(paired, params.seed, number)
        a, b = set(order[: len(order) // 2]), set(order[len(order) // 2 :])
        train = {first: sorted(have[0] - b), second: sorted(have[1] - a)}
        folds.append(Fold(f"round-{number:02d}", train, {first: sorted(b), second: sorted(a)}))
    return folds


def final_fold(manifest: Manifest, seed: int) -> Fold:
    """Everything trains but a fifth of the people, who are left to set the decision thresholds."""
    have = [set(manifest.people_with(modality)) for modality in (0, 1)]
    paired = have[0] & have[1]
    held: set[str] = set()
    # A fifth of each kind, so that both modalities are there even in unpaired data.
    for kind in (paired, have[0] - paired, have[1] - paired):
        held |= set(_shuffled(kind, seed, "final")[: round(len(kind) / 5)])
    tested = sorted(held & paired) if len(held & paired) >= 2 else []
    return Fold(
        "final",
        train={name: sorted(have[m] - held) for m, name in enumerate(manifest.modalities)},
        probe=dict.fromkeys(manifest.modalities, tested),
    )


def _shuffled(people: set[str], *seed: object) -> list[str]:
    """Ordered by hash, which unlike a library's shuffle can never change with its version."""
    return sorted(people, key=lambda name: digest(*seed, name_key(name)))
