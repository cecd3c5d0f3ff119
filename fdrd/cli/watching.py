"""A collection's progress, as bars."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from fdrd.collection.views import Progress, Watch
from fdrd.core.progress import progress


@contextmanager
def watching() -> Iterator[Watch]:
    bars = {}
    with ExitStack() as current:

        def watch(now: Progress) -> None:
            if now.task not in bars:
                current.close()
                bars[now.task] = current.enter_context(progress(now.task.lower(), now.total, "done"))
            bars[now.task].update(now.done - bars[now.task].n)

        yield watch
