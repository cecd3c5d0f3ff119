"""What the pretrained backbone makes of every picture: computed once, used by every round."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field

from fdrd.core.arrays import write_rows
from fdrd.core.errors import UserError
from fdrd.core.params import Params
from fdrd.core.progress import progress
from fdrd.networks.backbone import Backbone, pool
from fdrd.training.batches import Crops, as_input
from fdrd.training.features import run_views


class TrunkParams(Params):
    section = "trunk"

    cached: int = Field(ge=0)


def write_untuned(folder: Path, backbone: Backbone, crops: Crops, cached: int) -> None:
    """Pooled maps, the backbone's own embedding, and the output of the `cached` first blocks."""
    count, size = crops.rows.shape[:2]
    if size < backbone.smallest_input:
        raise UserError(f"align.size is {size}, but this backbone needs {backbone.smallest_input} or more.")
    if cached > len(backbone.blocks):
        raise UserError(f"trunk.cached is {cached}, but this backbone has {len(backbone.blocks)} blocks.")
    blocks = backbone.fused().to(crops.device.place)
    trunk, rest = blocks[:cached], blocks[cached:]
    pooled = np.empty((count, 2, backbone.projection.in_features), np.float32)

    def trunk_maps() -> Iterator[torch.Tensor]:
        with progress("untuned", count, "pictures") as bar:
            done = 0
            for maps in run_views(lambda inputs, _: trunk(inputs), crops, np.arange(count)):
                with torch.no_grad():
                    views = [pool(rest(as_input(view, crops.device))) for view in maps.unbind(1)]
                pooled[done : done + len(maps)] = torch.stack(views, 1).cpu().numpy()
                done += len(maps)
                bar.update(len(maps))
                yield maps

    def stored(maps: torch.Tensor) -> NDArray[Any]:
        return maps.permute(0, 1, 3, 4, 2).half().cpu().numpy()

    if cached:
        write_rows(folder / "trunk.npy", count, map(stored, trunk_maps()))
    else:
        for _ in trunk_maps():
            pass
    np.save(folder / "pooled.npy", pooled)
    with torch.no_grad():
        np.save(folder / "embedding.npy", backbone.head(torch.from_numpy(pooled[:, 0])).numpy())
