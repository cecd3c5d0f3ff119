"""Every round's features of every picture, shared among the workers."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from fdrd.core import layout
from fdrd.core.arrays import blocks_of, write_rows
from fdrd.core.files import replacing
from fdrd.core.progress import progress
from fdrd.core.stage import RANK, Stage
from fdrd.protocols.folds import load_folds
from fdrd.training import workers
from fdrd.training.network import Network
from fdrd.training.saving import restored, weights_file
from fdrd.training.study import Study

PART = 512


def write_features(stage: Stage, study: Study, weights: Path, new: Callable[[], Network]) -> None:
    """Workers share out parts of the pictures, and a later attempt keeps the finished parts."""
    stage.hardware, views = study.device.describe(), 1 + stage.params["post"]["mirror"]
    folds, count = load_folds(layout.ROUNDS), len(study.manifest)
    networks = [restored(new(), weights_file(weights, fold)).to(study.device.place) for fold in folds]
    parts = {stage.scratch / f"part-{rows[0]}.npy": rows for rows in blocks_of(np.arange(count), PART)}
    with workers.together():
        wanted = [part for part in workers.my_share(list(parts)) if not part.exists()]
        with progress("embed", sum(len(parts[part]) for part in wanted), "pictures") as bar:
            for part in wanted:
                features = np.concatenate(list(study.embed(networks, parts[part], views)))
                with replacing(part) as file:
                    np.save(file, features.astype(np.float16))
                bar.update(len(features))
    if not RANK:
        for place, fold in enumerate(folds):
            blocks = (np.load(part, mmap_mode="r")[:, :, place] for part in parts)
            write_rows(stage.out(layout.FEATURES) / f"{fold.name}.npy", count, blocks)
