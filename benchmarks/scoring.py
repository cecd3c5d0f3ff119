"""Scoring, in rounds a second, on generated features of CaVI's size."""

import numpy as np

from benchmarks.measure import median_seconds
from fdrd.core.manifest import Manifest
from fdrd.evaluation.matching import Centres
from fdrd.evaluation.rounds import score_fold
from fdrd.evaluation.vectors import Floats, unit
from fdrd.inference.gallery import Index
from fdrd.inference.naming import Naming
from fdrd.inference.ranking import Templates
from fdrd.inference.ready import ADAPTER, FAST, label_of
from fdrd.inference.results import Embedding
from fdrd.inference.search import Searcher
from fdrd.protocols.drawn import SplitParams, drawn_rounds
from fdrd.protocols.folds import Fold

PEOPLE, CARICATURES, PHOTOS, WIDTH = 204, 4789, 6549, 768


def _study() -> tuple[Floats, Manifest, list[Fold]]:
    random, count = np.random.default_rng(0), CARICATURES + PHOTOS
    identities, names = [str(row % PEOPLE) for row in range(count)], list(map(str, range(count)))
    manifest = Manifest("made", ("a", "b"), names, identities, (np.arange(count) >= CARICATURES) * 1, names)
    features = random.normal(size=(PEOPLE, WIDTH))[manifest.person] + 3 * random.normal(size=(count, WIDTH))
    return (
        unit(features.astype(np.float32)),
        manifest,
        drawn_rounds(manifest, SplitParams(rounds=10, seed=0, only=[])),
    )


def evaluate() -> float:
    features, manifest, folds = _study()
    return len(folds) / median_seconds(
        lambda: [score_fold(features, fold, manifest, 3) for fold in folds], 0, 3
    )


def evaluate_baseline() -> float:
    from sklearn.cluster import KMeans
    from sklearn.metrics import auc, roc_curve

    features, manifest, folds = _study()

    def work() -> None:
        for trial in (trial for fold in folds for trial in fold.trials(manifest)):
            gallery, labels = features[trial.gallery], manifest.person[trial.gallery]
            people = np.unique(labels)
            centres = [KMeans(3, random_state=0).fit(gallery[labels == p]).cluster_centers_ for p in people]
            scores = (
                (features[trial.probes] @ unit(np.concatenate(centres)).T).reshape(-1, len(people), 3).max(2)
            )
            same = manifest.person[trial.probes, None] == people
            np.take_along_axis(same, np.argsort(-scores), 1).cumsum(1).mean(0)
            auc(*roc_curve(same.ravel(), scores.ravel())[:2])

    return len(folds) / median_seconds(work, 0, 1)


def search() -> float:
    """One probe among 100,000 people with three centres each."""
    people = np.arange(100_000)
    vectors = unit(np.random.default_rng(0).standard_normal((3 * len(people), WIDTH), np.float32))
    templates = Templates(unit(vectors.reshape(-1, 3, WIDTH).sum(1)), np.tile([0, 3], (len(people), 1)))
    index = Index("", list(map(str, people)), Centres(vectors, 3 * people, people), templates)
    naming = Naming(**label_of(ADAPTER)["models"][FAST]["naming"])
    searcher, face = Searcher(index, naming, "photo"), Embedding("", (0, 0, 1, 1), "photo", vectors[0], b"")
    return median_seconds(lambda: searcher.identify([face], 5, 0.01, by_score=False), 2, 15)
