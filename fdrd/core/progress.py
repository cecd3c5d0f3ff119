"""Progress with time left, and messages, on standard error."""

import sys
from typing import Any

from tqdm import tqdm

from fdrd.core.errors import printable

LOG_DELAY, LOG_INTERVAL = 3, 10  # seconds


class _Lines:
    """A pipe's reader or a job's log shows nothing until a line ends, so each state of the bar gets one."""

    def write(self, text: str) -> None:
        if line := text.strip():
            print(line, file=sys.stderr, flush=True)

    def flush(self) -> None:
        pass


def progress(label: str, total: int, unit: str, done: int = 0) -> tqdm[Any]:
    """A bar for work that lasts."""
    options: dict[str, Any] = {"delay": 1, "mininterval": 0.2, "dynamic_ncols": True}
    if not sys.stderr.isatty():
        options = {"delay": LOG_DELAY, "mininterval": LOG_INTERVAL, "file": _Lines(), "ncols": 0}
    return tqdm(desc=label, total=total, initial=done, unit=f" {unit}", miniters=1, smoothing=0.05, **options)


def say(*lines: str) -> None:
    tqdm.write("\n".join(map(printable, lines)), file=sys.stderr)
