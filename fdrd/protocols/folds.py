"""A fold says whose pictures train and whose are probes, by name, so that others can use it."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from fdrd.core.files import read_json, write_json
from fdrd.core.manifest import Manifest, Rows


@dataclass(frozen=True)
class Trial:
    """One direction of a fold: pictures of one modality, to be found among those of the other."""

    name: str
    probes: Rows
    gallery: Rows


@dataclass(frozen=True)
class Fold:
    name: str
    train: dict[str, list[str]]  # modality -> the people whose pictures in it train
    probe: dict[str, list[str]]  # modality -> the people whose pictures in it are probes

    def training_rows(self, manifest: Manifest) -> Rows:
        rows = [manifest.rows(m, self.train[name]) for m, name in enumerate(manifest.modalities)]
        return np.concatenate(rows)

    def trials(self, manifest: Manifest) -> list[Trial]:
        """A trial's gallery is the other modality of the people who are probed."""
        return [
            Trial(direction(manifest, m), manifest.rows(m, people), manifest.rows(1 - m, people))
            for m, name in enumerate(manifest.modalities)
            if (people := self.probe.get(name))
        ]


def direction(manifest: Manifest, probe_modality: int) -> str:
    return f"{manifest.modalities[probe_modality]}_to_{manifest.modalities[1 - probe_modality]}"


def save_folds(path: Path, folds: list[Fold]) -> None:
    write_json(path, [asdict(fold) for fold in folds])


def load_folds(path: Path) -> list[Fold]:
    return [Fold(**fold) for fold in read_json(path)]
