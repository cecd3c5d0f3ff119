"""A fold says whose pictures train and whose are probes, by name, so that others can use it."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from fdrd.core.files import digest, read_json, write_json
from fdrd.core.manifest import Manifest, Rows

Lists = dict[str, dict[str, list[str]]]  # the probes' modality -> "probes" or "gallery" -> paths
Pairs = Literal["all"] | list[list[str]]


@dataclass(frozen=True)
class Trial:
    """One direction of a fold: pictures of one modality, to be found among those of the other."""

    name: str
    probes: Rows
    gallery: Rows


@dataclass(frozen=True)
class Fold:
    """The last three fields are for protocols that name pictures, and not only people."""

    name: str
    train: dict[str, list[str]]  # modality -> the people whose pictures in it train
    probe: dict[str, list[str]]  # modality -> the people whose pictures in it are probes
    groups: list[list[str]] | None = None  # the pictures that train, one list for each label
    lists: Lists | None = None
    pairs: Pairs | None = None  # of pictures, to verify; otherwise probes are verified against people

    @property
    def number(self) -> int:
        return int(self.name.removeprefix("round-"))

    def training_rows(self, manifest: Manifest) -> Rows:
        if self.groups is not None:
            return manifest.rows_at(path for group in self.groups for path in group)
        rows = [manifest.rows(m, self.train[name]) for m, name in enumerate(manifest.modalities)]
        return np.concatenate(rows)

    def training_labels(self, manifest: Manifest) -> Rows:
        """For each training row, a number from 0. It is all that training may know of who is who."""
        if self.groups is not None:
            return np.repeat(np.arange(len(self.groups)), list(map(len, self.groups)))
        return np.unique(manifest.person[self.training_rows(manifest)], return_inverse=True)[1]

    def trials(self, manifest: Manifest) -> list[Trial]:
        """Unless it is listed, a trial's gallery is the other modality of the people who are probed."""
        trials = []
        for m, name in enumerate(manifest.modalities):
            if people := self.probe.get(name):
                if self.lists:
                    sides = [manifest.rows_at(self.lists[name][side]) for side in ("probes", "gallery")]
                else:
                    sides = [manifest.rows(m, people), manifest.rows(1 - m, people)]
                trials.append(Trial(direction(manifest, m), *sides))
        return trials

    def fingerprint(self, manifest: Manifest) -> str:
        """The same only for folds that train and test on the same pictures, with the same labels."""
        sides = [rows for trial in self.trials(manifest) for rows in (trial.probes, trial.gallery)]
        content = [
            sorted((manifest.digests[row], manifest.identities[row]) for row in rows.tolist())
            for rows in (self.training_rows(manifest), *sides)
        ]
        return digest(content, self.pairs)[:16]


def direction(manifest: Manifest, probe_modality: int) -> str:
    return f"{manifest.modalities[probe_modality]}_to_{manifest.modalities[1 - probe_modality]}"


def save_folds(path: Path, folds: list[Fold]) -> None:
    write_json(path, [{key: x for key, x in asdict(fold).items() if x is not None} for fold in folds])


def load_folds(path: Path) -> list[Fold]:
    return [Fold(**fold) for fold in read_json(path)]


def tested_folds(path: Path) -> list[Fold]:
    """With too few people in both modalities, a fold has no probes."""
    return [fold for fold in load_folds(path) if fold.probe]
