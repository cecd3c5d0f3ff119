"""Rounds that a data set's owners have laid down, picture by picture."""

from dataclasses import dataclass

from fdrd.core.errors import UserError
from fdrd.core.manifest import Manifest
from fdrd.protocols.folds import Fold, Lists, Pairs


@dataclass(frozen=True)
class Listed:
    """One round, by paths. See `Fold` for the fields."""

    groups: list[list[str]]
    lists: Lists
    pairs: Pairs | None = None


def official_rounds(manifest: Manifest, rounds: list[Listed], only: list[int]) -> tuple[list[Fold], set[str]]:
    """The folds, and the listed pictures that they leave out because cleaning did."""
    if not all(1 <= number <= len(rounds) for number in only):
        raise UserError(f"split.only is {only}, but this protocol's rounds are numbered 1 to {len(rounds)}.")
    absent: set[str] = set()

    def present(paths: list[str]) -> list[str]:
        absent.update(path for path in paths if path not in manifest.places)
        return [path for path in paths if path in manifest.places]

    def person(path: str) -> str:
        return manifest.identities[manifest.places[path]]

    folds = []
    for number in sorted(set(only)) or range(1, len(rounds) + 1):
        listed, lists, name = rounds[number - 1], {}, f"round-{number:02d}"
        groups = [group for group in map(present, listed.groups) if group]
        for modality, sides in listed.lists.items():
            gallery = present(sides["gallery"])
            enrolled = set(map(person, gallery))
            probes = [path for path in present(sides["probes"]) if person(path) in enrolled]
            if len(enrolled) < 2 or not probes:
                raise UserError(
                    f"the pictures that {name} tests on are missing. Name a whole copy in data.source."
                )
            lists[modality] = {"probes": probes, "gallery": gallery}
        pairs = listed.pairs
        if isinstance(pairs, list):
            pairs = [pair for pair in pairs if len(present(pair)) == 2]
        rows = manifest.rows_at(path for group in groups for path in group)
        train = {
            modality: sorted({manifest.identities[row] for row in rows[manifest.modality[rows] == m]})
            for m, modality in enumerate(manifest.modalities)
        }
        if not all(train.values()):
            raise UserError(
                f"the pictures that {name} trains on are missing. Name a whole copy in data.source."
            )
        probe = {modality: sorted(set(map(person, sides["probes"]))) for modality, sides in lists.items()}
        folds.append(Fold(name, train, probe, groups, lists, pairs))
    return folds, absent
