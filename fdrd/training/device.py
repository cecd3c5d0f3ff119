"""Where and in what precision a network runs. Both come from the machine, never from params."""

import ctypes
import os
import platform
from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor

from fdrd.core.errors import UserError
from fdrd.core.machine import cores, describe_cpu, keeps_to_cpu
from fdrd.core.progress import say
from fdrd.core.stage import RANK, WORKERS


@dataclass(frozen=True)
class Device:
    place: torch.device
    dtype: torch.dtype

    @classmethod
    @cache
    def best(cls) -> Device:
        _keep_freed_memory()
        torch.set_num_threads(min(torch.get_num_threads(), cores()))
        # torch counts GPUs even under a driver that is too old for it.
        if not keeps_to_cpu() and (gpus := torch.cuda.device_count()):
            place = _working(torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)) % gpus))
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        elif not keeps_to_cpu() and torch.backends.mps.is_available() and WORKERS == 1:  # gloo lacks it
            place, native = _working(torch.device("mps")), False
        else:
            has = torch.cpu.get_capabilities()
            place, native = torch.device("cpu"), bool(has.get("avx512_bf16") or has.get("amx_bf16"))
        # Emulated bfloat16 is slower than float32.
        device = cls(place, torch.bfloat16 if native else torch.float32)
        if not RANK:
            say(f"running in {str(device.dtype).removeprefix('torch.')} on {device.describe()}")
        return device

    @property
    def is_cuda(self) -> bool:
        return self.place.type == "cuda"

    def put(self, tensor: Tensor) -> Tensor:
        """From pinned memory, the copy does not wait for the GPU to finish the step before."""
        return (
            tensor.pin_memory().to(self.place, non_blocking=True) if self.is_cuda else tensor.to(self.place)
        )

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.place.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16)

    def describe(self) -> str:
        if self.is_cuda:
            return torch.cuda.get_device_name(self.place)
        return "Apple's GPU" if self.place.type == "mps" else describe_cpu()


def _working(place: torch.device) -> torch.device:
    try:
        if place.type == "cuda":
            torch.cuda.set_device(place)
        torch.ones(1, device=place).add(1).item()  # a card that is too old fails at its first kernel
    except RuntimeError as problem:
        raise UserError(
            f"torch {torch.__version__} cannot use this GPU: {str(problem).splitlines()[0].rstrip('.')}. "
            "Update the driver, or install the torch that pytorch.org lists for this card and driver. "
            "To run on the CPU, set FDRD_DEVICE=cpu."
        ) from None
    return place


def _keep_freed_memory() -> None:
    """glibc returns large blocks to the kernel, so that every batch would pay for fresh pages."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4  # from malloc.h
        libc = ctypes.CDLL("libc.so.6")
        libc.mallopt(mmap_max, 0)
        libc.mallopt(trim_threshold, -1)  # never
