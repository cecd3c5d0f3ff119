"""A bundle with no training, for someone who has labelled portraits and nothing else."""

from pathlib import Path

import numpy as np

from fdrd.bundling.assemble import warn_if_rough
from fdrd.bundling.ready import OtherWeights, assemble_untrained, bundle_ready
from fdrd.bundling.ready_adapter import CENTRES
from fdrd.core.errors import UserError
from fdrd.core.manifest import Rows
from fdrd.core.names import name_key
from fdrd.core.progress import say
from fdrd.evaluation.rounds import NOT_MEASURED
from fdrd.evaluation.thresholds import Threshold, calibrate, cross_check, thinned
from fdrd.evaluation.vectors import Floats
from fdrd.inference.bundle import read_card, seal
from fdrd.inference.engine import Engine
from fdrd.inference.enrolling import judged
from fdrd.inference.inputs import Batch
from fdrd.inference.people import labelled
from fdrd.inference.ready import ADAPTER, BEST, label_of
from fdrd.inference.results import Failure
from fdrd.model.adapter import BACKBONE, Unadapted
from fdrd.model.model import Model
from fdrd.model.network import Untuned
from fdrd.networks.weights import pretrained

MOST_PORTRAITS = 1000


def bundle_portraits(
    folder: Path, people: Path, ready: str | None, weights: Path | None, detector: Path | None
) -> Batch:
    """A ready model, whose threshold between photos is raised if these people look more alike than most.

    `weights` mean the backbone alone. The batch names the portraits that could not be used.
    """
    batch = labelled(people)
    _require_two({name_key(given.identity) for given in batch.inputs}, people)
    try:
        bundle_ready(folder, BACKBONE if weights else ready or BEST, weights=weights, detector=detector)
    except OtherWeights:
        if not weights:
            raise
        say(f"no adapter was fitted for {weights}, so the bundle has none, and tells no modalities apart")
        _bundle_unadapted(folder, weights, detector)
    card = read_card(folder)
    features, person = _embedded(batch, Engine(folder, card))
    _require_two(set(person), people)
    rows, photos = np.arange(len(person)), card.modalities[-1]
    own = calibrate(features, person, rows, rows, CENTRES)
    assert own
    card.ready, checked = None, cross_check(features, person, rows, rows) or NOT_MEASURED
    portraits = {"people": len(set(person)), "unseen_in_training": True, "rates_on_other_people": checked}
    if card.thresholds:
        shipped = card.thresholds[photos][photos]
        shipped.picture, shipped.person = (
            _higher(shipped.picture, own.picture),
            _higher(shipped.person, own.person),
        )
        card.calibration["portraits"] = portraits
    else:
        card.thresholds, card.calibration = {photos: {photos: own}}, portraits
        warn_if_rough(portraits)
    seal(folder, card)
    return batch


def _require_two(names: set[str] | set[int], people: Path) -> None:
    if len(names) < 2:
        raise UserError(f"thresholds need faces of two or more people, and {people} has fewer. Add people.")


def _bundle_unadapted(folder: Path, weights: Path, detector: Path | None) -> None:
    """It has no thresholds yet."""
    label = label_of(ADAPTER)
    backbone = pretrained(label["backbone"], weights)
    assemble_untrained(
        folder,
        Model(Untuned(backbone, label["crop"]["size"]), {}, Unadapted(), classifier=None, mirror=False),
        label["crop"],
        detector,
        terms=[backbone.terms],
        modalities=["any"],
        training={"dataset": "none", "pretraining": {"weights_sha256": backbone.sha256}},
        calibration={},
        thresholds={},
    )


def _embedded(batch: Batch, engine: Engine) -> tuple[Floats, Rows]:
    """The faces that `enroll` would take, and their people."""
    features, names = [], []
    inputs = [batch.inputs[row] for row in thinned(np.arange(len(batch.inputs)), MOST_PORTRAITS)]
    for job, outcome in engine.run(inputs, "clear", every_page=False):
        if isinstance(face := judged(job, outcome), Failure):
            batch.failures.append(face)
        else:
            features.append(face.features)
            names.append(name_key(job.given.identity))
    return np.array(features), np.unique(names, return_inverse=True)[1]


def _higher(a: Threshold, b: Threshold) -> Threshold:
    return Threshold(far_1=max(a.far_1, b.far_1), far_01=max(a.far_01, b.far_01))
