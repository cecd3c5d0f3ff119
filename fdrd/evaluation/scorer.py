"""Scoring any method's features of a round, always beside the two baselines."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fdrd.core import layout
from fdrd.core.manifest import Manifest
from fdrd.evaluation.rounds import EvaluateParams, FoldScores, fit_post, score_fold
from fdrd.evaluation.vectors import Floats, unit
from fdrd.evaluation.whitening import PostParams, merge_views
from fdrd.protocols.folds import Fold, direction

RoundScores = dict[str, FoldScores]  # model, closed_form or untuned -> direction -> figure


class Scorer:
    def __init__(self, params: dict[str, Any], root: Path = Path()) -> None:
        self.post, self.centres = PostParams.parse(params), EvaluateParams.parse(params).centres
        self.manifest = Manifest.load(root / layout.LABELS)
        self.directions = [direction(self.manifest, modality) for modality in (0, 1)]
        files = (root / layout.UNTUNED / f"{name}.npy" for name in ("pooled", "detail"))
        self._closed = [merge_views(np.load(file, mmap_mode="r"), self.post.mirror) for file in files]
        self.untuned = unit(np.load(root / layout.UNTUNED / "embedding.npy"))

    def parts(self, views: NDArray[Any]) -> list[Floats]:
        """Identity features and detail, from (picture, plain or mirrored, the two side by side)."""
        return np.split(merge_views(views, self.post.mirror), [-self._closed[1].shape[1]], axis=1)

    def processed(self, parts: list[Floats], fold: Fold) -> Floats:
        return fit_post(parts, fold, self.manifest, self.post)(parts, self.manifest.modality)

    def score(self, processed: Floats, fold: Fold) -> FoldScores:
        return score_fold(processed, fold, self.manifest, self.centres)

    def round(self, processed: Floats, fold: Fold) -> RoundScores:
        """The closed form is not narrowed, which would cost it a little accuracy and much time."""
        post = fit_post(self._closed, fold, self.manifest, self.post.model_copy(update={"width": 0}))
        rows = {
            "model": processed,
            "closed_form": post(self._closed, self.manifest.modality),
            "untuned": self.untuned,
        }
        return {row: self.score(features, fold) for row, features in rows.items()}

    def record(self, rounds: dict[str, RoundScores], folds: list[Fold]) -> dict[str, Any]:
        """What a scores file holds."""
        splits = {fold.name: fold.fingerprint(self.manifest) for fold in folds}
        return {"directions": self.directions, "splits": splits, "rounds": rounds}
