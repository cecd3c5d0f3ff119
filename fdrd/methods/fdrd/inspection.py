"""The features behind the paper's Figures 3 to 7, for ten people of one round."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from fdrd.core.manifest import Rows
from fdrd.methods.fdrd.objective import Fdrd
from fdrd.methods.fdrd.params import LossParams, ModelParams
from fdrd.model.network_files import restore
from fdrd.networks.backbone import pool
from fdrd.networks.expert import Features
from fdrd.protocols.folds import Fold
from fdrd.training.data import TrainingData
from fdrd.training.parts import extract
from fdrd.training.task import Task

PEOPLE, PICTURES = 10, 8


def tsne_features(data: TrainingData, fold: Fold, params: dict[str, Any], weights: list[Path]) -> Features:
    """`weights` are those after each stage. As in the paper, the people's photos did not train."""
    manifest, device = data.manifest, data.device
    people = fold.probe.get(manifest.modalities[1]) or next(iter(fold.probe.values()), manifest.people)
    rows = np.concatenate([manifest.rows(m, [name])[:PICTURES] for name in people[:PEOPLE] for m in (0, 1)])
    found = {"rows": torch.from_numpy(rows), "untuned": data.backbone.head(data.pooled[rows]).detach()}
    model, loss, mix = ModelParams.parse(params), LossParams.parse(params), params["stage1"]["lambda"]
    objective = Fdrd(Task(data, fold, params), model, loss, False, mix).eval().to(device.place)

    def extractor(block: Rows) -> Features:
        modality = torch.from_numpy(manifest.modality[block]).to(device.place)
        inputs = data.inputs(objective.network).views(block, mirror=False)
        return {name: pool(maps) for name, maps in _maps(objective, inputs, modality).items()}

    for stage, file in enumerate(weights, 1):
        restore(objective, file)
        found |= {f"{name}{stage}": x.float() for name, x in extract(extractor, rows, device).items()}
    return found


def _maps(objective: Fdrd, inputs: Tensor, modality: Tensor) -> Features:
    network, head, model = objective.network, objective.network.head, objective.model
    maps = network.body(network.run_trunk(inputs, network.cached)[0])
    identity, rest = head.split(head.reduce(maps), modality, head.offsets)
    if model.structure == "none":
        return {"identity": identity}
    drawn = {"drawn": objective.cvae(rest, modality)[0]} if model.cvae else {}
    restored = objective.fusion(identity + objective.mix * drawn.get("drawn", rest))
    return {"identity": identity, "modality": rest, "basic": maps, "restored": restored} | drawn
