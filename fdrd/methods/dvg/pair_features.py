"""The tuned recogniser's features of generated pairs, from which the adapter learns how modalities differ."""

from functools import partial
from pathlib import Path

import numpy as np
import torch

from fdrd.core.manifest import Rows
from fdrd.core.stage import Stage
from fdrd.methods.dvg.autoencoder import as_backbone_input
from fdrd.methods.dvg.pairs import Pairs
from fdrd.methods.dvg.recogniser import RecogniserParams
from fdrd.model.features import pairs_file
from fdrd.model.network import Network
from fdrd.model.network_files import load_network, weights_file
from fdrd.networks.expert import Features, by_view, with_mirror
from fdrd.networks.state import save_tensors
from fdrd.protocols.folds import Fold
from fdrd.training.data import TrainingData
from fdrd.training.driver import Step
from fdrd.training.loop import Log
from fdrd.training.parts import extract


def features_of_pairs(network: Network, pairs: Pairs, own: RecogniserParams, data: TrainingData) -> Features:
    """Each is (pair and then modality, plain or mirrored, feature)."""
    device, network = data.device, network.to(data.device.place)

    def extractor(rows: Rows) -> Features:
        pixels = with_mirror(device.put(pairs[rows].transpose(0, 1).flatten(0, 1)), mirror=True)
        inputs = as_backbone_input(pixels.permute(0, 3, 1, 2) / 255, data.size).to(device.dtype)
        frozen, early = network.run_trunk(inputs, done=0)
        modality = torch.arange(len(inputs), device=device.place) % 2
        return by_view(early | network(frozen, lambda _: modality), mirror=True)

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
            found = features_of_pairs(network, Pairs(generated / fold.name), own, data)
        save_tensors(pairs_file(recognisers, fold.name), found)

    return Step("pairs", partial(pairs_file, recognisers), embed)
