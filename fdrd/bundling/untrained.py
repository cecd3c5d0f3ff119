"""A bundle from pretrained weights alone, for someone who has labelled portraits and nothing else."""

import tempfile
from pathlib import Path

import numpy as np
import torch

from fdrd.alignment.aligner import Aligner
from fdrd.alignment.images import BadPicture
from fdrd.alignment.install import AlignParams, install_detector
from fdrd.bundling.assemble import assemble
from fdrd.core.arrays import Pixels, blocks_of
from fdrd.core.errors import UserError
from fdrd.core.names import name_key
from fdrd.core.progress import progress
from fdrd.core.threads import in_order
from fdrd.evaluation.rounds import NOT_MEASURED
from fdrd.evaluation.thresholds import calibrate, cross_check, thinned
from fdrd.inference.engine import crops_of, jobs_of
from fdrd.inference.inputs import Batch, Input
from fdrd.inference.people import labelled
from fdrd.inference.results import Failure
from fdrd.model.adapter import Unadapted
from fdrd.model.model import Model
from fdrd.model.network import Untuned
from fdrd.networks.weights import pretrained
from fdrd.training.device import Device

CENTRES, SIZE = 3, 160


def bundle_pretrained(folder: Path, people: Path, weights: Path | None, detector: Path | None) -> Batch:
    """The portraits only set the thresholds. The batch names those that could not be used."""
    batch = labelled(people)
    backbone = pretrained("inception_resnet_v1", weights)
    model = Model(Untuned(backbone, SIZE), {}, Unadapted(), classifier=None, mirror=False)

    with tempfile.TemporaryDirectory() as name:
        installed = Path(name)
        install_detector(AlignParams(detector="scrfd", size=SIZE, margin=0.16, weights=detector), installed)
        crops, names = _named_crops(batch, Aligner.load(installed))
        if len(set(names)) < 2:
            raise UserError(
                f"thresholds need faces of two or more people, and {people} has fewer. Add people."
            )
        person, rows = np.unique(names, return_inverse=True)[1], np.arange(len(names))
        features = _embed(model, torch.from_numpy(np.stack(crops))).numpy()
        checked = cross_check(features, person, rows, rows, CENTRES) or NOT_MEASURED
        assemble(
            folder,
            model,
            installed,
            demo=False,
            modalities=["any"],
            centres=CENTRES,
            training={"dataset": "none", "pretraining": {"weights_sha256": backbone.sha256}},
            terms=[backbone.terms],
            accuracy={"this_model": NOT_MEASURED},
            calibration={
                "people": len(set(names)),
                "unseen_in_training": True,
                "rates_on_other_people": checked,
            },
            thresholds={"any": {"any": calibrate(features, person, rows, rows, CENTRES)}},
        )
    return batch


def _named_crops(batch: Batch, aligner: Aligner) -> tuple[list[Pixels], list[str]]:
    """The faces that `enroll` would take."""

    def crop_of(given: Input) -> Pixels | Failure:
        (job,) = jobs_of(given, every_page=False)
        try:
            return crops_of(aligner, {"crops": aligner.settings}, job, "clear")[0][1]["crops"]
        except BadPicture as problem:
            return job.failure(str(problem))

    inputs = [batch.inputs[row] for row in thinned(np.arange(len(batch.inputs)))]
    crops, names = [], []
    with progress("faces", len(inputs), "pictures") as bar:
        for given, found in zip(inputs, in_order(crop_of, inputs), strict=True):
            if isinstance(found, Failure):
                batch.failures.append(found)
            else:
                crops.append(found)
                names.append(name_key(given.identity))
            bar.update()
    return crops, names


@torch.no_grad()
def _embed(model: Model, crops: torch.Tensor) -> torch.Tensor:
    place = Device.best().place
    blocks = (crops[rows].to(place) for rows in blocks_of(np.arange(len(crops)), 32))
    return torch.cat(
        [model.to(place)(block, block.new_zeros(len(block)).long())[0].cpu() for block in blocks]
    )
