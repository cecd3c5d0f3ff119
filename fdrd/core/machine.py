"""What this machine has."""

import os
import platform
import re
from functools import cache
from pathlib import Path


@cache
def cores() -> int:
    """The cores that this process may use, by its affinity and its container's quota."""
    from joblib import cpu_count  # slow to import, and `fdrd --help` does not need it

    return int(cpu_count())


def keeps_to_cpu() -> bool:
    return os.environ.get("FDRD_DEVICE", "").lower() == "cpu"


def describe_cpu() -> str:
    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    name = re.search(r"model name\s*: (.+)", text)
    extra = ", bfloat16 instructions" if re.search(r"bf16\b", text) else ""
    return f"{name[1] if name else platform.machine()}, {cores()} cores{extra}"
