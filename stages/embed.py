"""Each round's features of every picture, before post-processing."""

import numpy as np

from fdrd.core import layout
from fdrd.core.arrays import blocks_of, write_rows
from fdrd.core.files import replacing
from fdrd.core.progress import progress
from fdrd.core.stage import RANK, Stage, run
from fdrd.methods.fdrd.params import ModelParams
from fdrd.methods.fdrd.study import Study, weights_file
from fdrd.protocols.folds import load_folds
from fdrd.training import workers
from fdrd.training.device import Device
from fdrd.training.untuned import TrunkParams

PART = 512


def embed(stage: Stage) -> None:
    model, device = ModelParams.parse(stage.params), Device.best()
    stage.hardware = device.describe()
    study = Study.open(TrunkParams.parse(stage.params).cached, device)
    folds, views = load_folds(layout.ROUNDS), 2 if stage.params["post"]["mirror"] else 1
    networks = [study.network(model, weights_file(layout.STAGE2, fold)) for fold in folds]
    # Workers share out parts of the pictures, and a later attempt keeps the finished parts.
    count = len(study.manifest)
    parts = {stage.scratch / f"part-{rows[0]}.npy": rows for rows in blocks_of(np.arange(count), PART)}
    with workers.together():
        wanted = [part for part in workers.my_share(list(parts)) if not part.exists()]
        with progress("embed", sum(len(parts[part]) for part in wanted), "pictures") as bar:
            for part in wanted:
                features = np.concatenate(list(study.embed(networks, parts[part], views)))
                with replacing(part) as file:
                    np.save(file, features)
                bar.update(len(features))
    if not RANK:
        for place, fold in enumerate(folds):
            blocks = (np.load(part, mmap_mode="r")[:, place] for part in parts)
            write_rows(stage.out(layout.FEATURES) / f"{fold.name}.npy", count, blocks)


if __name__ == "__main__":
    run("embed", embed, resumable=True)
