"""One allowance of decoded pixels for all threads, so that memory does not grow with the cores."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

ALLOWANCE = 120_000_000  # pixels. A larger page is decoded alone

_changed = threading.Condition()
_held = 0


@contextmanager
def room_for(pixel_count: int) -> Iterator[None]:
    global _held
    with _changed:
        _changed.wait_for(lambda: not _held or _held + pixel_count <= ALLOWANCE)
        _held += pixel_count
    try:
        yield
    finally:
        with _changed:
            _held -= pixel_count
            _changed.notify_all()
