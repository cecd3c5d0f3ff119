"""Several processes under torchrun. With one process, all of this does nothing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

import torch
from torch import Tensor, distributed

from fdrd.core.stage import RANK, WORKERS

Item = TypeVar("Item")


@contextmanager
def together() -> Iterator[None]:
    """Workers enter this block at once, and leave it at once."""
    if WORKERS > 1:
        # One worker may wait for another's last round. A dead one closes its socket, which fails at once.
        # NCCL refuses two workers on one GPU.
        backend = "cpu:gloo,cuda:nccl" if torch.cuda.device_count() >= WORKERS else "gloo"
        distributed.init_process_group(backend, timeout=timedelta(days=30))
    wait_for_all()
    yield
    wait_for_all()
    if WORKERS > 1:
        distributed.destroy_process_group()


def wait_for_all() -> None:
    add_up([torch.zeros(1)])


def my_share(items: Sequence[Item]) -> Sequence[Item]:
    return items[RANK::WORKERS]


def add_up(tensors: list[Tensor]) -> None:
    """Replace each tensor by its sum over the workers, in one exchange."""
    if WORKERS > 1:
        flat = torch.cat([tensor.flatten() for tensor in tensors])
        distributed.all_reduce(flat)
        for tensor, total in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):
            tensor.copy_(total.view(tensor.shape))
