"""Where and in what precision a network runs. Both come from the machine, never from params."""

import ctypes
import os
import platform
from dataclasses import dataclass

import torch

from fdrd.core.machine import describe_cpu


@dataclass(frozen=True)
class Device:
    place: torch.device
    dtype: torch.dtype

    @classmethod
    def best(cls) -> "Device":
        _keep_freed_memory()
        if torch.cuda.is_available():
            index = int(os.environ.get("LOCAL_RANK", 0)) % torch.cuda.device_count()
            torch.cuda.set_device(index)
            torch.backends.cudnn.benchmark = True
            place, native = torch.device("cuda", index), torch.cuda.is_bf16_supported(False)
        else:
            has = torch.cpu.get_capabilities()
            place, native = torch.device("cpu"), bool(has.get("avx512_bf16") or has.get("amx_bf16"))
        # Emulated bfloat16 is slower than float32.
        return cls(place, torch.bfloat16 if native else torch.float32)

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.place.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16)

    def describe(self) -> str:
        if self.place.type == "cuda":
            return torch.cuda.get_device_name(self.place)
        return describe_cpu()


def _keep_freed_memory() -> None:
    """glibc returns large blocks to the kernel, so that every batch would pay for fresh pages."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4  # from malloc.h
        libc = ctypes.CDLL("libc.so.6")
        libc.mallopt(mmap_max, 0)
        libc.mallopt(trim_threshold, -1)  # never
