"""A bundle from a model that the pipeline trained."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import Field

from fdrd.bundling.assemble import assemble, warn_if_rough
from fdrd.bundling.calibration import error_rates, thresholds_of
from fdrd.core import layout
from fdrd.core.arrays import blocks_of
from fdrd.core.files import read_json
from fdrd.core.manifest import Rows
from fdrd.core.params import Params
from fdrd.core.progress import progress, say
from fdrd.evaluation.rounds import FIGURES, NOT_MEASURED, summarise
from fdrd.evaluation.vectors import Floats, unit
from fdrd.inference.ready import general_naming
from fdrd.model.adapter import BACKBONE, ModalityClassifier
from fdrd.model.features import as_they_come, merged, pair_features, untuned_features
from fdrd.model.model import Model
from fdrd.model.network import Network, Untuned
from fdrd.model.network_files import load_network
from fdrd.model.scoring import Scorer
from fdrd.networks.expert import Features
from fdrd.networks.joined import recorded_expert
from fdrd.protocols.folds import Fold
from fdrd.training.data import TrainingData
from fdrd.training.embedding import extractor_of
from fdrd.training.parts import PART, extract


class BundleParams(Params):
    section = "bundle"

    tuned_from: int = Field(ge=0)


class Candidate:
    """A network with its adapter, and its features as a user gets them: by the modality that it tells."""

    def __init__(
        self,
        network: Network,
        untuned: Features,
        data: TrainingData,
        scorer: Scorer,
        fold: Fold,
        pairs: Features,
    ):
        self.network, self._data, self._mirror = network, data, scorer.post.mirror
        manifest, trained = data.manifest, fold.training_rows(data.manifest)
        features = untuned | self._tuned(np.arange(len(manifest)), manifest.modality)
        self.adapter = scorer.adapter(features, fold, pairs)
        telling = {f"{BACKBONE}/detail", *(part.name for part in self.adapter.parts)}
        examples = {name: x[trained] for name, x in features.items() if name in telling}
        self.classifier = ModalityClassifier.fit(examples, scorer.modality[trained])
        self.told: Rows = self.classifier(features).numpy()
        if len(mistaken := np.flatnonzero(self.told != manifest.modality)):
            for name, again in self._tuned(mistaken, self.told).items():
                features[name][torch.from_numpy(mistaken)] = again
        self.features: Floats = self.adapter.in_blocks(features, torch.from_numpy(self.told)).numpy()

    def _tuned(self, rows: Rows, modality: Rows) -> Features:
        extractor, parts = extractor_of({"": self.network}, self._data, modality, self._mirror), []
        with progress("bundle", len(rows), "pictures") as bar:
            for part in blocks_of(rows, PART):
                parts.append(merged(BACKBONE, extract(extractor, part, self._data.device), self._mirror))
                bar.update(len(part))
        return {name: torch.cat([part[name] for part in parts]) for name in parts[0]}


def bundle_fold(
    folder: Path, fold: Fold, weights: Path, params: dict[str, Any], tuned_from: int
) -> dict[str, Any]:
    """Write the bundle of the fold's network in the file `weights`. Returns what was measured of it."""
    data, joined = TrainingData.of(params), params["experts"]["joined"]
    manifest, scorer = data.manifest, Scorer(params, data.manifest)
    trained, untuned = fold.training_rows(manifest), untuned_features(joined, scorer.post.mirror)
    unseen = np.flatnonzero(~np.isin(manifest.person, manifest.person[trained]))

    closed_form = Candidate(Untuned(data.backbone, data.size), untuned, data, scorer, fold, pairs={})
    network = load_network(weights, data.backbone, data.size, data.cached)
    tuned = Candidate(network, untuned, data, scorer, fold, pair_features(weights.parent, fold.name))
    chosen = tuned if len(trained) >= tuned_from else closed_form
    if chosen is closed_form:
        say(f"{len(trained)} pictures trained, fewer than bundle.tuned_from, so the closed form is bundled")

    def figures(features: Floats) -> dict[str, Any]:
        summary = summarise([scorer.score(features, fold)], scorer.directions)
        return {way: {name: x[name] for name in (*FIGURES, "probes")} for way, x in summary.items()}

    told = chosen.told[unseen] == manifest.modality[unseen]
    accuracy = {
        "people_probed": len({name for names in fold.probe.values() for name in names}),
        **figures(chosen.features),
        "tuned": figures(tuned.features),
        "closed_form": figures(closed_form.features),
        **{row: figures(unit(x.numpy())) for row, x in as_they_come(joined).items()},
        "modality_told_right": round(100 * float(told.mean()), 2) if len(told) else NOT_MEASURED,
    }
    thresholds, independent = thresholds_of(chosen.features, manifest, unseen, trained, scorer.centres)
    naming = general_naming(thresholds, list(manifest.modalities))
    calibration = {
        "people": len(np.unique(manifest.person[unseen])),
        "unseen_in_training": independent,
        "rates_on_other_people": error_rates(chosen.features, chosen.told, manifest, unseen, naming),
    }
    warn_if_rough(calibration)
    weighted = {part.name.partition("/")[0] for part in chosen.adapter.parts}
    experts = {x: recorded_expert(layout.EXPERTS / f"{x}.json") for x in joined if x in weighted}
    pretraining = read_json(layout.METRICS / "pretrain.json")
    assemble(
        folder,
        Model(chosen.network, experts, chosen.adapter, chosen.classifier, scorer.post.mirror),
        layout.DETECTOR,
        terms=[read_json(layout.LABELS / "about.json")["terms"], data.backbone.terms],
        demo=manifest.dataset == "demo" or pretraining["mode"] == "demo",
        modalities=list(manifest.modalities),
        centres=scorer.centres,
        training={
            "dataset": manifest.dataset,
            "fold": fold.name,
            "people": len(np.unique(manifest.person[trained])),
            "pictures": len(trained),
            "tuned": chosen.network.trains,
            "pretraining": pretraining,
        },
        accuracy={"this_model": accuracy, "mean_of_rounds": read_json(layout.SUMMARY)},
        calibration=calibration,
        thresholds=thresholds,
        naming=naming,
    )
    return {
        "dataset": manifest.dataset,
        "tuned": chosen.network.trains,
        "accuracy": accuracy,
        "calibration": calibration,
    }
