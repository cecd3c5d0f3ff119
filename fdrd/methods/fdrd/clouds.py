"""The features behind the paper's Figures 3 to 7, for ten people of one round."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from fdrd.core.arrays import RowFile, blocks_of
from fdrd.core.manifest import Rows
from fdrd.methods.fdrd.objective import Fdrd
from fdrd.methods.fdrd.params import Recipe
from fdrd.methods.fdrd.phases import method_of
from fdrd.networks.backbone import pool
from fdrd.protocols.folds import Fold
from fdrd.training.study import Study

PEOPLE, PICTURES = 10, 8


def clouds(
    study: Study, fold: Fold, recipe: Recipe, weights: list[Path], mix: float
) -> dict[str, NDArray[Any]]:
    """`weights` are those after each stage. As in the paper, the people's photos did not train."""
    manifest, device = study.manifest, study.device
    people = fold.probe.get(manifest.modalities[1]) or next(iter(fold.probe.values()), manifest.people)
    rows = np.concatenate([manifest.rows(m, [name])[:PICTURES] for name in people[:PEOPLE] for m in (0, 1)])
    found = {"rows": rows, "untuned": RowFile(study.untuned / "embedding.npy")[rows]}
    for stage, file in enumerate(weights, 1):
        method = method_of(study, fold, recipe, file).eval().to(device.place)
        with torch.no_grad(), device.autocast():
            blocks = [_parts(method, study, block, mix) for block in blocks_of(rows, 32)]
        for name in blocks[0]:
            found[f"{name}{stage}"] = torch.cat([pool(block[name]) for block in blocks]).cpu().numpy()
    return found


def _parts(method: Fdrd, study: Study, rows: Rows, mix: float) -> dict[str, Tensor]:
    network, head, model = method.network, method.parts, method.recipe.model
    modality = torch.from_numpy(study.manifest.modality[rows]).to(study.device.place)
    maps = network.body(network.frozen(study.inputs(network).view(rows, mirrored=False)))
    identity, rest = head.split(head.reduce(maps), modality, head.offsets)
    if model.structure == "none":
        return {"identity": identity}
    drawn = {"drawn": method.cvae(rest, modality)[0]} if model.cvae else {}
    restored = method.fusion(identity + mix * drawn.get("drawn", rest))
    return {"identity": identity, "modality": rest, "basic": maps, "restored": restored} | drawn
