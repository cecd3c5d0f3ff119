"""What the pretrained backbone makes of every picture: computed once, used by every round."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field

from fdrd.core.arrays import write_rows
from fdrd.core.manifest import Rows
from fdrd.core.params import Params
from fdrd.core.progress import progress
from fdrd.networks.backbone import Backbone, pool
from fdrd.training.batches import Crops
from fdrd.training.features import run_views


class TrunkParams(Params):
    section = "trunk"

    cached: int = Field(ge=0)


def write_untuned(folder: Path, backbone: Backbone, crops: Crops, cached: int) -> None:
    """Pooled maps, detail, the backbone's own embedding, and the output of the `cached` first blocks."""
    count, size = crops.rows.shape[:2]
    blocks = backbone.fused().to(crops.device.place)
    with torch.no_grad():
        widths = blocks[: backbone.detail_blocks](torch.zeros(1, 3, size, size, device=crops.device.place))
    detail = np.empty((count, 2, widths.shape[1]), np.float32)
    pooled = np.empty((count, 2, backbone.projection.in_features), np.float32)

    def one_view(maps: torch.Tensor, rows: Rows, view: int) -> torch.Tensor:
        trunk = maps[:, :0]
        for done, block in enumerate(blocks, 1):
            maps = block(maps)
            if done == cached:
                trunk = maps
            if done == backbone.detail_blocks:
                detail[rows, view] = pool(maps).cpu().numpy()
        pooled[rows, view] = pool(maps).cpu().numpy()
        return trunk

    def trunk_maps() -> Iterator[NDArray[Any]]:
        with progress("untuned", count, "pictures") as bar:
            for maps in run_views(one_view, crops, np.arange(count)):
                bar.update(len(maps))
                yield maps.permute(0, 1, 3, 4, 2).half().cpu().numpy()

    if cached:
        write_rows(folder / "trunk.npy", count, trunk_maps())
    else:
        for _ in trunk_maps():
            pass
    np.save(folder / "pooled.npy", pooled)
    np.save(folder / "detail.npy", detail)
    with torch.no_grad():
        np.save(folder / "embedding.npy", backbone.head(torch.from_numpy(pooled[:, 0])).numpy())
