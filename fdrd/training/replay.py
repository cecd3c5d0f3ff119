"""A step's forward and backward passes as one CUDA graph.

The backbone is a thousand small kernels, which Python launches more slowly than a GPU runs them.
"""

from collections.abc import Callable, Hashable
from dataclasses import replace

import torch
from torch import Tensor

from fdrd.training.batches import Batch

WARM_UP = 2  # ordinary steps, in which cuDNN chooses its kernels


class Replay:
    def __init__(self, passes: Callable[[Batch], Tensor]) -> None:
        """`passes` drops the gradients, computes new ones and returns the losses."""
        self._passes = passes
        self._kind: Hashable = None
        self._alike = 0
        self._recorded: tuple[torch.cuda.CUDAGraph, Batch, Tensor] | None = None

    def __call__(self, batch: Batch, kind: Hashable) -> Tensor:
        """Steps of one `kind` run the same kernels. One of kind None is never replayed."""
        if kind != self._kind:
            self._kind, self._alike, self._recorded = kind, 0, None
        self._alike += 1
        if kind is None or self._alike <= WARM_UP:
            return self._passes(batch)
        self._recorded = self._recorded or self._record(batch)
        graph, recorded, losses = self._recorded
        for name, tensor in _tensors(batch).items():
            getattr(recorded, name).copy_(tensor)
        graph.replay()
        return losses.clone()

    def _record(self, batch: Batch) -> tuple[torch.cuda.CUDAGraph, Batch, Tensor]:
        graph = torch.cuda.CUDAGraph()
        recorded = replace(batch, **{name: x.clone() for name, x in _tensors(batch).items()})  # type: ignore[arg-type]
        with torch.cuda.graph(graph):
            losses = self._passes(recorded)
        return graph, recorded, losses


def _tensors(batch: Batch) -> dict[str, Tensor]:
    return {name: x for name, x in vars(batch).items() if isinstance(x, Tensor)}
