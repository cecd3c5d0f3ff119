"""The tuned recogniser's features of generated pairs, from which the adapter learns how modalities differ."""

from functools import partial
from pathlib import Path

import numpy as np
import torch

from fdrd.core.manifest import Rows
from fdrd.core.stage import Stage
from fdrd.methods.dvg.pair_inputs import PairInputs
from fdrd.methods.dvg.recogniser import RecogniserParams
from fdrd.model.features import pairs_file
from fdrd.model.network import Network
from fdrd.model.network_files import load_network, weights_file
from fdrd.networks.expert import Features, by_view
from fdrd.networks.state import save_tensors
from fdrd.protocols.folds import Fold
from fdrd.training.data import TrainingData
from fdrd.training.driver import Step
from fdrd.training.loop import Log
from fdrd.training.parts import extract


def features_of_pairs(
    network: Network, pairs: PairInputs, own: RecogniserParams, data: TrainingData
) -> Features:
    """A pair's two pictures follow one another."""
    device, network = data.device, network.to(data.device.place)

    def extractor(rows: Rows) -> Features:
        frozen, early = network.run_trunk(pairs[rows].flatten(0, 1), network.cached)
        early |= {name: x.flatten(0, 1) for name, x in pairs.cached_features(rows).items()}
        modality = torch.arange(len(frozen), device=device.place) % 2
        return by_view(early | network(frozen, lambda _: modality), mirror=False)

    found = extract(extractor, np.arange(min(own.whitened, len(pairs))), device)
    for features in found.values() if own.shuffle else ():
        features[1::2] = features[1::2].roll(1, 0)
    return found


def embedding_pairs(generated: Path, recognisers: Path) -> Step:
    """The features lie beside each recogniser's weights."""

    def embed(stage: Stage, data: TrainingData, fold: Fold, log: Log) -> None:
        own, found = RecogniserParams.parse(stage.params), {}
        if own.whitened:
            network = load_network(
                weights_file(recognisers, fold.name), data.backbone, data.size, data.cached
            )
            found = features_of_pairs(network, PairInputs(generated / fold.name, data), own, data)
        save_tensors(pairs_file(recognisers, fold.name), found)

    return Step("pairs", partial(pairs_file, recognisers), embed)
