"""From the `data` params to clean pictures with their labels."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from fdrd.core import plugins
from fdrd.core.files import digest
from fdrd.core.manifest import Manifest
from fdrd.core.names import in_dev_half, letters_and_digits, name_key
from fdrd.datasets.archives import as_folder
from fdrd.datasets.cleaning import clean
from fdrd.datasets.listing import Listing
from fdrd.datasets.request import DataParams, Request


@dataclass(frozen=True)
class Data:
    manifest: Manifest
    files: list[Path]
    listing: Listing  # for what was cleaned, the faces and the protocols
    terms: str
    tested: list[str] | None = None  # the people of the test set, if there is one


def load_data(params: DataParams, scratch: Path) -> Data:
    data = _load(params.name, params.source, "data.", params, scratch / "train")
    if params.test_name != "none":
        return _joined(
            data, _load(params.test_name, params.test_source, "data.test_", params, scratch / "test")
        )
    return data


def _load(name: str, source: Path | None, prefix: str, params: DataParams, scratch: Path) -> Data:
    module = plugins.load("fdrd.datasets.sets", name, f"{prefix}name")
    request = Request(source and as_folder(source, scratch), f"{prefix}source", params, scratch)
    listing: Listing = module.list_pictures(request)
    if params.subset == "dev":
        listing.entries = [entry for entry in listing.entries if in_dev_half(entry.identity)]
    if params.most_pictures:
        _thin(listing, params.most_pictures)
    if params.subset == "dev" or params.most_pictures:
        listing.official = {}
    manifest = clean(listing, name, params.photos if prefix == "data." or name == "folder" else "auto")
    listing.faces = {path: face for path, face in listing.faces.items() if path in manifest.places}
    return Data(manifest, [listing.root / path for path in manifest.paths], listing, module.TERMS)


def _thin(listing: Listing, most: int) -> None:
    """Keep `most` pictures of each person in each modality, chosen by a hash of their names."""
    seen: Counter[tuple[str, str | None]] = Counter()
    kept = set()
    for entry in sorted(listing.entries, key=lambda entry: digest(listing.name(entry.file))):
        seen[label := (name_key(entry.identity), entry.modality)] += 1
        if seen[label] <= most:
            kept.add(entry)
    listing.entries = [entry for entry in listing.entries if entry in kept]


def _joined(train: Data, test: Data) -> Data:
    """One manifest of both. Whoever or whatever is in the test set is taken out of the other."""
    first, second, listing = train.manifest, test.manifest, Listing(Path())
    people, pictures = set(map(letters_and_digits, second.people)), set(second.digests)
    shared = np.array(
        [
            letters_and_digits(a) in people or b in pictures
            for a, b in zip(first.identities, first.digests, strict=True)
        ]
    )
    for part, data in (("train", train), ("test", test)):
        listing.faces |= {f"{part}/{path}": face for path, face in data.listing.faces.items()}
        for what, paths in data.listing.cleaned.items():
            listing.cleaned.setdefault(what, []).extend(f"{part}/{path}" for path in paths)
    listing.cleaned["also_in_the_test_set"] = [f"train/{first.paths[row]}" for row in np.flatnonzero(shared)]

    def both(ours: Any, theirs: Any) -> list[Any]:
        return [*(ours[row] for row in np.flatnonzero(~shared)), *theirs]

    manifest = replace(
        first,
        dataset=f"{first.dataset}-to-{second.dataset}",
        paths=both([f"train/{path}" for path in first.paths], [f"test/{path}" for path in second.paths]),
        identities=both(first.identities, second.identities),
        modality=np.array(both(first.modality, second.modality)),
        digests=both(first.digests, second.digests),
    )
    listing.faces = {path: face for path, face in listing.faces.items() if path in manifest.places}
    return Data(
        manifest, both(train.files, test.files), listing, f"{train.terms} {test.terms}", second.people
    )
