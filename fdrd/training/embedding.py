"""Tuned networks' features of the crops. What a network leaves as it was is not computed again."""

from pathlib import Path

import torch

from fdrd.core import layout
from fdrd.core.manifest import Rows
from fdrd.core.stage import RANK, Stage
from fdrd.model.network import Network
from fdrd.model.network_files import load_network, weights_file
from fdrd.networks.expert import Features, by_view
from fdrd.networks.state import save_tensors
from fdrd.protocols.folds import load_folds
from fdrd.training.data import TrainingData
from fdrd.training.parts import Extractor, Parts


def extractor_of(networks: dict[str, Network], data: TrainingData, modality: Rows, mirror: bool) -> Extractor:
    """Each feature's name starts with its network's. The networks have one trunk, which runs once."""
    tuned = {prefix: network.to(data.device.place) for prefix, network in networks.items() if network.trains}

    def extractor(rows: Rows) -> Features:
        if not (first := next(iter(tuned.values()), None)):
            return {}
        frozen, _ = first.run_trunk(data.inputs(first).views(rows, mirror), first.cached)
        given = data.device.put(torch.from_numpy(modality[rows]).repeat(1 + mirror))
        found = {prefix: network(frozen, lambda _: given) for prefix, network in tuned.items()}
        return by_view({prefix + name: x for prefix in found for name, x in found[prefix].items()}, mirror)

    return extractor


def write_features(stage: Stage, folder: Path) -> None:
    """For every round whose weights are in `folder`."""
    data = TrainingData.of(stage.params)
    files = [weights_file(folder, fold.name) for fold in load_folds(layout.ROUNDS)]
    networks = {f"{x.stem}/": load_network(x, data.backbone, data.size, data.cached) for x in files}
    extractor = extractor_of(networks, data, data.manifest.modality, stage.params["post"]["mirror"])
    parts = Parts(stage, len(data.manifest), extractor, data.device)
    for file in files if not RANK else []:
        features = parts.joined(f"{file.stem}/")
        save_tensors(stage.out(layout.FEATURES) / file.name, features, weights=file.as_posix())
