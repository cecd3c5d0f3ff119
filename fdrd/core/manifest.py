"""The labels of a data set: row i describes picture i in every packed file."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fdrd.core.files import read_json, write_json

Rows = NDArray[np.int64]


@dataclass(frozen=True)
class Manifest:
    dataset: str
    modalities: tuple[str, str]  # the second is the one that looks like the pretraining photos
    paths: list[str]
    identities: list[str]
    modality: Rows  # an index into `modalities`
    digests: list[str]

    def __len__(self) -> int:
        return len(self.paths)

    @cached_property
    def people(self) -> list[str]:
        return sorted(set(self.identities))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.people)}

    @cached_property
    def person(self) -> Rows:
        """For each picture, an index into `people`."""
        return np.array([self._numbers[name] for name in self.identities], dtype=np.int64)

    def people_with(self, modality: int) -> list[str]:
        return [self.people[number] for number in np.unique(self.person[self.modality == modality])]

    def rows(self, modality: int, names: Iterable[str]) -> Rows:
        wanted = np.isin(self.person, [self._numbers[name] for name in names])
        return np.flatnonzero(wanted & (self.modality == modality))

    @cached_property
    def places(self) -> dict[str, int]:
        return {path: row for row, path in enumerate(self.paths)}

    def rows_at(self, paths: Iterable[str]) -> Rows:
        return np.array([self.places[path] for path in paths], dtype=np.int64)

    def save(self, folder: Path) -> None:
        pictures = zip(self.paths, self.identities, self.modality.tolist(), self.digests, strict=True)
        content = {"dataset": self.dataset, "modalities": self.modalities, "pictures": list(pictures)}
        write_json(folder / "manifest.json", content)

    @classmethod
    def load(cls, folder: Path) -> Manifest:
        content = read_json(folder / "manifest.json")
        paths, identities, modality, digests = map(list, zip(*content["pictures"], strict=True))
        modalities = tuple(content["modalities"])
        return cls(content["dataset"], modalities, paths, identities, np.array(modality), digests)
