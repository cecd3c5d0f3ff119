"""WebCaricature's protocol files. View 1 is for tuning, and the ten folds of View 2 for reporting."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, groupby
from pathlib import Path

import numpy as np
from scipy import sparse

from fdrd.core.errors import UserError
from fdrd.core.names import name_key
from fdrd.datasets.listing import Listing
from fdrd.protocols.folds import Lists
from fdrd.protocols.official import Listed

MODALITIES = {"C": "caricature", "P": "photo"}
Lines = list[list[str]]


def official_protocols(folder: Path, listing: Listing) -> dict[str, list[Listed]]:
    """C2P and P2C train on the same lists, so one run gives both."""
    reader, protocols = _Reader(listing), {}
    try:
        for suffix, folds in (("-dev", ["_dev"]), ("", list(map(str, range(1, 11))))):
            rounds = [reader.identification(folder / "FaceIdentification", fold) for fold in folds]
            protocols[f"identification{suffix}"] = rounds
        for name, make in (("Restricted", reader.restricted), ("UnRestricted", reader.unrestricted)):
            stem = folder / "FaceVerification" / name / name
            parts = (list(chain(*_blocks(Path(f"{stem}View1_Dev{part}.txt")))) for part in ("Train", "Test"))
            protocols[f"{name.lower()}-dev"] = [make(*parts)]
            blocks = _blocks(Path(f"{stem}View2.txt"))
            protocols[name.lower()] = [
                make([x for b in blocks if b is not test for x in b], test) for test in blocks
            ]
    except (ValueError, IndexError) as problem:
        raise UserError(
            f"a file under {folder.name}/ is not laid out as WebCaricature's are ({problem}). "
            "Unpack it afresh."
        ) from None
    return protocols


def _blocks(file: Path) -> list[Lines]:
    """Runs of tab-separated lines. Lines of numbers alone are counts, which not every copy has."""
    lines = [
        [cell.strip() for cell in line.split("\t") if cell.strip()]
        for line in file.read_text("utf-8-sig").splitlines()
    ]
    runs = groupby(filter(None, lines), key=lambda cells: "".join(cells).replace(" ", "").isdigit())
    return [list(run) for is_count, run in runs if not is_count]


class _Reader:
    def __init__(self, listing: Listing) -> None:
        self._pictures: dict[str, dict[str, str]] = defaultdict(dict)  # person -> picture's id -> path
        for entry in listing.entries:
            self._pictures[_person(entry.identity)][entry.file.stem.upper()] = listing.name(entry.file)

    def _path(self, name: str, picture: str) -> str:
        """A picture that is listed but absent keeps a name, so that it can be reported."""
        return self._pictures[_person(name)].get(Path(picture).stem.upper(), f"{name}/{picture}")

    def _everything_of(self, people: Lines) -> list[list[str]]:
        return [list(self._pictures[_person(name)].values()) or [name] for name, _, _ in people]

    def identification(self, folder: Path, fold: str) -> Listed:
        def pictures(way: str, side: str) -> list[str]:
            return [
                self._path(*line) for line in chain(*_blocks(folder / way / f"FR_{side}_{way}{fold}.txt"))
            ]

        lists = {
            MODALITIES[way[0]]: {"probes": pictures(way, "Probe"), "gallery": pictures(way, "Gallery")}
            for way in ("C2P", "P2C")
        }
        return Listed(self._everything_of(list(chain(*_blocks(folder / f"FR_Train{fold}.txt")))), lists)

    def unrestricted(self, train: Lines, test: Lines) -> Listed:
        return Listed(self._everything_of(train), _both_ways(chain(*self._everything_of(test))), "all")

    def restricted(self, train: Lines, test: Lines) -> Listed:
        """Names may not be used. Pictures share a label only if a chain of matched pairs joins them."""
        matched = [self._pair(line) for line in train if len(line) == 3]
        paths, ends = np.unique(matched, return_inverse=True)
        links = sparse.coo_array((np.ones(len(matched)), ends.reshape(-1, 2).T), (len(paths),) * 2)
        count, labels = sparse.csgraph.connected_components(links, directed=False)
        pairs = list(map(self._pair, test))
        return Listed([paths[labels == n].tolist() for n in range(count)], _both_ways(chain(*pairs)), pairs)

    def _pair(self, line: list[str]) -> list[str]:
        name, caricature, other, photo = line if len(line) == 4 else [*line[:2], line[0], *line[2:]]
        return [self._path(name, caricature), self._path(other, photo)]


def _both_ways(paths: Iterable[str]) -> Lists:
    tested = sorted(set(paths))
    drawn, photos = ([path for path in tested if Path(path).name[0].upper() == letter] for letter in "CP")
    return {"caricature": {"probes": drawn, "gallery": photos}, "photo": {"probes": photos, "gallery": drawn}}


def _person(name: str) -> str:
    return name_key(name.replace("_", " "))
