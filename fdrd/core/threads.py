"""Work on pictures, side by side. Decoders, OpenCV and ONNX Runtime all let other threads run."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from fdrd.core.machine import cores

MOST_THREADS = 16  # each has a network's working memory


def thread_count() -> int:
    return min(cores(), MOST_THREADS)


def in_order[Item, Result](work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Items are taken only a little ahead, and a caller that stops does not wait for them."""
    pool, started = ThreadPoolExecutor(thread_count()), deque[Future[Result]]()
    try:
        for item in items:
            started.append(pool.submit(work, item))
            while started and (started[0].done() or len(started) >= 4 * thread_count()):
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
