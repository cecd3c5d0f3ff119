"""A bundle from a model that the pipeline trained."""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from fdrd.bundling.assemble import assemble
from fdrd.bundling.embedder import Embedder
from fdrd.core import layout
from fdrd.core.files import read_json
from fdrd.core.manifest import Manifest, Rows
from fdrd.core.params import lookup
from fdrd.core.progress import progress
from fdrd.evaluation.rounds import FIGURES, NOT_MEASURED, EvaluateParams, fit_post, score_fold, summarise
from fdrd.evaluation.thresholds import PairThresholds, calibrate, cross_check
from fdrd.evaluation.vectors import Floats, unit
from fdrd.evaluation.whitening import PostParams
from fdrd.methods.fdrd.modules import Decomposition
from fdrd.methods.fdrd.params import ModelParams
from fdrd.pretraining.published import TERMS
from fdrd.protocols.folds import Fold, direction
from fdrd.training.device import Device
from fdrd.training.network import Head, Network, Reduction
from fdrd.training.saving import restored, weights_file
from fdrd.training.study import Study
from fdrd.training.untuned import TrunkParams


def bundle_fold(folder: Path, fold: Fold, weights: Path, params: dict[str, Any]) -> dict[str, Any]:
    """Write the bundle of the fold's model in the folder `weights`. Returns what was measured of it."""
    post, centres = PostParams.parse(params), EvaluateParams.parse(params).centres
    study = Study.open(TrunkParams.parse(params).cached, Device.best())
    head: Head = Reduction if lookup(params, "method.dvg") else Decomposition
    network = restored(study.network(ModelParams.parse(params), head), weights_file(weights, fold))
    manifest, (*raw, pooled) = study.manifest, _features(study, network, 1 + post.mirror)
    trained = fold.training_rows(manifest)
    unseen = np.flatnonzero(~np.isin(manifest.person, manifest.person[trained]))

    processing = fit_post(raw, fold, manifest, post)
    features = processing(raw, manifest.modality)
    embedder = Embedder(network.blocks, network.decomposition, network.identity, post.mirror)
    embedder.post_process(processing, network.detail_blocks)
    tell = embedder.fit_discriminant(pooled[trained], manifest.modality[trained])
    told = tell(pooled[unseen]) == manifest.modality[unseen]

    thresholds, calibration = _calibrate(features, manifest, unseen, trained, centres)
    accuracy = {
        "people_probed": len({name for names in fold.probe.values() for name in names}),
        **_figures(features, fold, manifest, centres),
        "untuned": _figures(unit(np.load(layout.UNTUNED / "embedding.npy")), fold, manifest, centres),
        "modality_told_right": round(100 * float(told.mean()), 2) if len(told) else NOT_MEASURED,
    }
    pretraining, demo = read_json(layout.METRICS / "pretrain.json"), manifest.dataset == "demo"
    terms = [read_json(layout.LABELS / "about.json")["terms"]]
    assemble(
        folder,
        embedder,
        layout.DETECTOR,
        demo=demo or pretraining["mode"] == "demo",
        modalities=list(manifest.modalities),
        centres=centres,
        training={
            "dataset": manifest.dataset,
            "fold": fold.name,
            "people": len(np.unique(manifest.person[trained])),
            "pictures": len(trained),
            "pretraining": pretraining,
        },
        terms=terms if demo else [*terms, TERMS],
        accuracy={"this_model": accuracy, "mean_of_rounds": read_json(layout.SUMMARY)},
        calibration=calibration,
        thresholds=thresholds,
    )
    return {"dataset": manifest.dataset, "accuracy": accuracy, "calibration": calibration}


def _figures(features: Floats, fold: Fold, manifest: Manifest, centres: int) -> dict[str, Any]:
    directions = [direction(manifest, modality) for modality in (0, 1)]
    summary = summarise([score_fold(features, fold, manifest, centres)], directions)
    return {way: {name: summary[way][name] for name in (*FIGURES, "probes")} for way in directions}


def _features(study: Study, network: Network, views: int) -> list[Floats]:
    """Every picture's identity features, detail and pooled last map."""
    rows, blocks = np.arange(len(study.manifest)), []
    with progress("bundle", len(rows), "pictures") as bar:
        for block in study.embed([network.to(study.device.place)], rows, views, with_pooled=True):
            blocks.append(block[:, :, 0].mean(1))
            bar.update(len(block))
    return np.split(np.concatenate(blocks), [network.params.width, -network.map_shape[0]], axis=1)


def _calibrate(
    features: Floats, manifest: Manifest, unseen: Rows, trained: Rows, centres: int
) -> tuple[dict[str, dict[str, PairThresholds]], dict[str, Any]]:
    """From people who did not train, or from those who did where the others are too few to pair."""
    names, person = manifest.modalities, manifest.person
    thresholds: dict[str, dict[str, PairThresholds]] = {name: {} for name in names}
    checks, independent = {}, True
    for a, b in product((0, 1), repeat=2):
        sides = [unseen[manifest.modality[unseen] == modality] for modality in (a, b)]
        checks[f"{names[a]}_to_{names[b]}"] = (
            cross_check(features, person, sides[0], sides[1], centres) or NOT_MEASURED
        )
        found = calibrate(features, person, sides[0], sides[1], centres)
        if found is None:
            independent, pooled = False, np.concatenate([unseen, trained])
            sides = [pooled[manifest.modality[pooled] == modality] for modality in (a, b)]
            found = calibrate(features, person, sides[0], sides[1], centres)
        assert found  # each modality has two people or more
        thresholds[names[a]][names[b]] = found
    people = len(np.unique(person[unseen]))
    return thresholds, {"people": people, "unseen_in_training": independent, "rates_on_other_people": checks}
