"""Running a network over many pictures."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor

from fdrd.core.arrays import blocks_of
from fdrd.core.manifest import Rows
from fdrd.training.batches import Crops

Network = Callable[[Tensor, Rows, int], Tensor]  # from a block's inputs, its rows and the view


def run_views(network: Network, inputs: Crops, rows: Rows, views: int = 2) -> Iterator[Tensor]:
    """Blocks of (picture, plain or mirrored, ...)."""
    device = inputs.device
    # On a CPU, a block's activations should stay in the cache; a tiny network's always do.
    per_row = inputs.rows.dtype.itemsize * int(torch.Size(inputs.rows.shape[1:]).numel())
    size = 256 if device.place.type == "cuda" else 128 if per_row < 20_000 else 32
    for block in blocks_of(rows, size):
        with torch.no_grad(), device.autocast():
            outputs = [network(inputs.view(block, bool(view)), block, view) for view in range(views)]
        yield torch.stack(outputs, 1)
