"""What FDRD's modules make of some pictures: the features behind the paper's Figures 3 to 7."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from fdrd.core.manifest import Rows
from fdrd.methods.fdrd.objective import Decomposing, Fdrd
from fdrd.methods.fdrd.phases import fdrd_objective
from fdrd.model.network_files import restore
from fdrd.networks.backbone import pool
from fdrd.networks.expert import Features
from fdrd.protocols.folds import Fold
from fdrd.training.batches import Batch
from fdrd.training.data import TrainingData
from fdrd.training.parts import extract

PEOPLE, PICTURES = 10, 8


def trained(number: int, weights: Path, data: TrainingData, fold: Fold, params: dict[str, Any]) -> Fdrd:
    """As stage `number` left it."""
    objective = fdrd_objective(number, data, fold, params)
    restore(objective, weights)
    return objective.eval().to(data.device.place)


def tsne_features(stages: list[Fdrd]) -> Features:
    """Of ten people, after each stage. As in the paper, their photos did not train."""
    data, fold = stages[0].task.data, stages[0].task.fold
    manifest = data.manifest
    people = fold.probe.get(manifest.modalities[1]) or next(iter(fold.probe.values()), manifest.people)
    rows = np.concatenate([manifest.rows(m, [name])[:PICTURES] for name in people[:PEOPLE] for m in (0, 1)])
    found = {"rows": torch.from_numpy(rows), "untuned": data.untuned("embedding")[rows]}
    for number, objective in enumerate(stages, 1):
        found |= {f"{name}{number}": x for name, x in inspected(objective, rows).items()}
    return found


def inspected(objective: Fdrd, rows: Rows, swap: bool = False) -> Features:
    """Pooled maps. With `swap`, the rows alternate between the modalities, and neighbours exchange them."""
    data, network = objective.task.data, objective.network

    def extractor(block: Rows) -> Features:
        modality = data.device.put(torch.from_numpy(data.manifest.modality[block]))
        batch = Batch(data.inputs(network).views(block, mirror=False), torch.arange(len(block)))
        seen = objective.forward_pass(batch, batch.samples, modality)
        if not isinstance(objective, Decomposing):
            return {"identity": seen.identity}
        identity, features = objective.decompose(seen)
        maps = {"modality": features, "basic": objective.basic(seen)}
        if objective.model.cvae:
            features = maps["drawn"] = objective.cvae(features, modality)[0]
        maps["restored"] = objective.restore(identity, objective.mix * features)
        found = {"identity": seen.identity}
        if swap:
            neighbours = features.unflatten(0, (-1, 2)).flip(1).flatten(0, 1)
            maps["last"] = seen.maps
            maps["swapped_basic"] = objective.restore(identity, objective.mix * neighbours)
            maps["swapped_last"] = objective.last_maps(maps["swapped_basic"])
            found["swapped_identity"] = network.identity(maps["swapped_last"], 1 - modality)["identity"]
        return found | {name: pool(x) for name, x in maps.items()}

    torch.manual_seed(0)  # for the CVAE's samples
    return {name: x.float() for name, x in extract(extractor, rows, data.device).items()}
