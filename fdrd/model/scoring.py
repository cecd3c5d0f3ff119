"""Scoring a round's features, with an adapter that is fitted on its training pictures."""

from typing import Any

import torch

from fdrd.core import layout
from fdrd.core.files import read_json
from fdrd.core.manifest import Manifest
from fdrd.evaluation.rounds import EvaluateParams, FoldScores, score_fold
from fdrd.evaluation.vectors import Floats
from fdrd.model.adapter import Adapter, PostParams
from fdrd.networks.expert import Features
from fdrd.protocols.folds import Fold, direction


class Scorer:
    def __init__(self, params: dict[str, Any], manifest: Manifest) -> None:
        self.post, self.centres = PostParams.parse(params), EvaluateParams.parse(params).centres
        self.manifest, self.modality = manifest, torch.from_numpy(manifest.modality)
        self.directions = [direction(manifest, modality) for modality in (0, 1)]

    def adapter(self, features: Features, fold: Fold, pairs: Features | None = None) -> Adapter:
        rows, labels = fold.training_rows(self.manifest), fold.training_labels(self.manifest)
        training = {name: x[rows] for name, x in features.items()}
        return Adapter.fit(training, torch.from_numpy(labels), self.modality[rows], self.post, pairs)

    def adapted(self, features: Features, fold: Fold, pairs: Features | None = None) -> Floats:
        return self.adapter(features, fold, pairs).in_blocks(features, self.modality).numpy()

    def score(self, unit_features: Floats, fold: Fold) -> FoldScores:
        return score_fold(unit_features, fold, self.manifest, self.centres)

    def record(self, scores: dict[str, FoldScores], folds: list[Fold]) -> dict[str, Any]:
        """What a scores file holds: in each round, the model's figures beside the baselines'."""
        baselines = read_json(layout.BASELINES)
        return {
            "directions": self.directions,
            "splits": {fold.name: fold.fingerprint(self.manifest) for fold in folds},
            "rounds": {fold.name: {"model": scores[fold.name], **baselines[fold.name]} for fold in folds},
        }
