"""Manifests with no pictures behind them."""

import numpy as np

from fdrd.core.manifest import Manifest


def manifest_of(counts):
    """`counts` gives each person's number of caricatures and of photos."""
    rows = [(f"p{person}", m) for person, both in enumerate(counts) for m in (0, 1) for _ in range(both[m])]
    names = [str(row) for row in range(len(rows))]
    identities, modality = zip(*rows, strict=True)
    return Manifest("test", ("caricature", "photo"), names, list(identities), np.array(modality), list(names))
