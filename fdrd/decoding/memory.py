"""One allowance of decoded pixels for all threads, so that memory does not grow with the cores."""

import ctypes
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager

ALLOWANCE = 120_000_000  # pixels. A larger page is decoded alone
LARGE = 8_000_000

_changed = threading.Condition()
_queue = threading.Lock()  # so that small pages do not keep overtaking a large one
_held = 0


@contextmanager
def room_for(pixel_count: int) -> Iterator[None]:
    global _held
    with _queue, _changed:
        _changed.wait_for(lambda: not _held or _held + pixel_count <= ALLOWANCE)
        _held += pixel_count
    try:
        yield
    finally:
        if pixel_count > LARGE:
            give_back()
        with _changed:
            _held -= pixel_count
            _changed.notify_all()


def give_back() -> None:
    """Or each thread would keep the memory that it has freed."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL("libc.so.6").malloc_trim(0)
