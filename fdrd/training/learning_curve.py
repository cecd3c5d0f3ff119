"""Rank-1 in the course of training. It is only recorded: the last epoch's weights are the ones kept."""

import numpy as np

from fdrd.evaluation.matching import Centres
from fdrd.evaluation.vectors import unit
from fdrd.model.network import Network
from fdrd.protocols.folds import Fold
from fdrd.training.data import TrainingData
from fdrd.training.embedding import extractor_of
from fdrd.training.parts import extract

CENTRES = 3  # the paper's


def rank1_now(network: Network, data: TrainingData, fold: Fold) -> dict[str, float]:
    """By direction, of the identity features alone: no mirror image, adapter or other expert."""
    manifest, found = data.manifest, {}
    extractor = extractor_of({"": network}, data, manifest.modality, mirror=False)
    for trial in fold.trials(manifest):
        gallery, probes = (
            unit(extract(extractor, rows, data.device)["identity"][:, 0].float().numpy())
            for rows in (trial.gallery, trial.probes)
        )
        centres = Centres.of(gallery, manifest.person[trial.gallery], CENTRES)
        named = centres.people[centres.scores(probes).argmax(1)]
        found[trial.name] = round(100 * float(np.mean(named == manifest.person[trial.probes])), 2)
    return found
