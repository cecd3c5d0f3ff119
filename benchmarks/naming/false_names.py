"""Strangers who get a name, and fairness, over many galleries that are drawn from features."""

import math
import re
import zipfile
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.naming.collection import percent
from fdrd import Recognizer
from fdrd.alignment.aligner import Aligner
from fdrd.bundling.ready_adapter import ReadyAdapter
from fdrd.bundling.ready_fit import Stored
from fdrd.bundling.searches import ASKED, STRANGER, Enrolled, Pool, evenly
from fdrd.core import layout
from fdrd.core.names import in_dev_half
from fdrd.core.params import read_params
from fdrd.datasets.sets import cufs
from fdrd.inference.naming import Naming
from fdrd.inference.ready import label_of

RATES, SEARCHES, EACH = (0.01, 0.05), 60, 8  # the last is faces of each stranger in each modality
KINDS = ("drawings", "photos")
MIXES: dict[str, Callable[[int], Enrolled]] = {  # from the number of pictures a person
    "photos": lambda count: evenly(0, count),
    "drawings": lambda count: evenly(count, 0),
    "photos, and drawings of half": lambda count: lambda place: (place % 2 * count, count),
}
GAINS = {"1 drawing": (1, 3), "10 drawings": (10, 3), "27 more photos": (0, 30)}  # beside three photos each
Pools = list[tuple[Pool, Naming]]


def on_cavi(name: str) -> dict[str, Any]:
    """Each half is asked about under the other half's adapter, whose people fill the largest galleries."""
    stored, pools = Stored(read_params()["experts"]["joined"], Aligner.load(layout.DETECTOR).likely), []
    rows, person, modality = stored.rows("all"), stored.manifest.person, stored.manifest.modality
    for asked, fitted in (("dev", "other"), ("other", "dev")):
        naming = Naming(**label_of(file := layout.READY / f"{fitted}.safetensors")["models"][name]["naming"])
        features, told = stored.adapted(ReadyAdapter.load(file), name)
        labels = person[rows], modality[rows], told[rows], np.unique(person[stored.rows(asked)])
        pools.append((Pool(features[rows], naming.widths, np.array(naming.levels), *labels), naming))
    return {"cases": cases(pools, (1, 30), (5, 20, 75, 200)), "fairness": fairness(pools)}


def on_students(recognizer: Recognizer, shared: Path) -> list[dict[str, Any]]:
    """From CUFS's files. Only those outside its dev half are asked about."""
    with zipfile.ZipFile(shared / "data/cuhk_sketches.zip") as archive:
        matched = {x: re.fullmatch(cufs.PATTERN, Path(x).name, re.IGNORECASE) for x in archive.namelist()}
        labels = {file: cufs._label(found) for file, found in sorted(matched.items()) if found}
        faces = recognizer.embed(list(map(archive.read, labels)), fallback=True).results
    people, person = np.unique([name for name, _ in labels.values()], return_inverse=True)
    modality = np.array([kind == "photo" for _, kind in labels.values()], np.int64)
    told = np.array([recognizer.card.modalities.index(face.modality) for face in faces])
    naming, asked = recognizer.card.naming, np.flatnonzero([not in_dev_half(x) for x in people])
    assert naming
    features = np.array([face.features for face in faces])
    pool = Pool(features, naming.widths, np.array(naming.levels), person, modality, told, asked)
    return cases([(pool, naming)], (1,), (5, 20, 75, 160))


def cases(pools: Pools, pictures: tuple[int, ...], sizes: tuple[int, ...]) -> list[dict[str, Any]]:
    rows, random = [], np.random.default_rng(0)
    for mix, count, size in product(MIXES, pictures, sizes):
        searches = [
            (pool.search(random, size, MIXES[mix](count), EACH), naming)
            for pool, naming in pools
            for _ in range(SEARCHES * math.ceil(ASKED / pool.strangers(size)))
        ]
        person = np.concatenate([x.pool.person[x.rows] for x, _ in searches])
        for far in RATES:
            named = np.concatenate([x.decide(naming.coefficients, far)[1] for x, naming in searches])
            for modality, asked in enumerate(KINDS):
                own = np.concatenate([x.strangers(modality) for x, _ in searches])
                case = {"enrolled": mix, "pictures": count, "people": size, "asked": asked, "far": far}
                figures = {"named": percent(named[own]), "interval": interval(named[own], person[own])}
                rows.append(case | figures)
    return rows


def interval(named: np.ndarray, person: np.ndarray) -> list[float]:
    """95%, bootstrapped over people."""
    person = np.unique(person, return_inverse=True)[1]
    hits, faces = np.bincount(person, named), np.bincount(person)
    drawn = np.random.default_rng(0).integers(len(faces), size=(2000, len(faces)))
    return list(np.percentile(100 * hits[drawn].sum(1) / faces[drawn].sum(1), [2.5, 97.5]).round(2).tolist())


def fairness(pools: Pools) -> dict[str, float]:
    """Rank-1 from drawings of the people who keep three photos, as the other half of 75 gains pictures."""

    def rank1(gained: tuple[int, int]) -> float:
        right = []
        for (pool, naming), seed in product(pools, range(SEARCHES)):
            search = pool.search(np.random.default_rng(seed), 75, lambda x: gained if x % 2 else (0, 3), EACH)
            kept = (search.places != STRANGER) & (search.places % 2 == 0) & (pool.modality[search.rows] == 0)
            right.append((search.decide(naming.coefficients, RATES[0])[0] == search.places)[kept])
        return percent(np.concatenate(right))

    return {label: rank1(gained) for label, gained in ({"nothing": (0, 3)} | GAINS).items()}
