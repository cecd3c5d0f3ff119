"""What this machine has."""

import os
import platform
import re
from pathlib import Path


def cores() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def describe_cpu() -> str:
    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    name = re.search(r"model name\s*: (.+)", text)
    extra = ", bfloat16 instructions" if re.search(r"bf16\b", text) else ""
    return f"{name[1] if name else platform.machine()}, {cores()} cores{extra}"
