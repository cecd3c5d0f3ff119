"""The t-SNE views of the paper's Figures 3 to 7."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.manifold import TSNE

from fdrd.core.manifest import Manifest
from fdrd.evaluation.vectors import unit
from fdrd.reporting.charts import cloud

# file name -> title, features, and for two sets in one view the names of the two
VIEWS: dict[str, tuple[str, list[str], tuple[str, str] | None]] = {
    "figure-3a": ("3a. Identity features, untuned", ["untuned"], None),
    "figure-3b": ("3b. Identity features, trained", ["identity2"], None),
    "figure-4a": ("4a. Modality features", ["modality2"], None),
    "figure-4b": ("4b. Modality features from the CVAE", ["drawn2"], None),
    "figure-5": ("5. Both; a shape is a modality", ["modality2", "drawn2"], ("original", "from the CVAE")),
    "figure-6": ("6. Modality features after stage 1", ["modality1"], None),
    "figure-7": (
        "7. Restoration; a shape is a modality",
        ["basic1", "restored1"],
        ("backbone's", "restored"),
    ),
}


def tsne_views(folder: Path, manifest: Manifest) -> dict[str, bytes]:
    """Those that the trained structure has features for."""
    charts = {}
    for name, (title, parts, kinds) in VIEWS.items():
        if all((folder / f"{part}.npy").exists() for part in parts):
            rows = np.load(folder / "rows.npy")
            features = np.concatenate([np.load(folder / f"{x}.npy") for x in parts])
            points = _flattened(unit(features) if name.startswith("figure-3") else features)
            modality = manifest.modality[rows]
            if kinds:
                charts[name] = cloud(
                    title, points, np.tile(modality, 2), np.arange(len(points)) >= len(rows), kinds
                )
            else:
                charts[name] = cloud(title, points, manifest.person[rows], modality == 1, manifest.modalities)
    return charts


def _flattened(features: NDArray[Any]) -> NDArray[Any]:
    tsne = TSNE(
        perplexity=min(15, len(features) / 3), max_iter=400, init="random", random_state=0, method="exact"
    )
    return np.asarray(tsne.fit_transform(features))
