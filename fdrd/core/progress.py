"""Progress with time left, on standard error."""

import sys
from typing import Any

from tqdm import tqdm


def progress(label: str, total: int, unit: str, done: int = 0) -> "tqdm[Any]":
    """A bar for work that lasts. In a log file it is redrawn only every half minute."""
    interval = 0.2 if sys.stderr.isatty() else 30
    return tqdm(
        desc=label,
        total=total,
        initial=done,
        unit=f" {unit}",
        delay=max(1, interval),
        mininterval=interval,
        maxinterval=2 * interval,
        smoothing=0.05,
        dynamic_ncols=True,
    )


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)
