"""The process that `Background` starts: one round of work, with its progress as lines of JSON."""

import json
import os
import sys
import threading
from dataclasses import asdict

from fdrd.collection.collection import Collection
from fdrd.collection.views import Progress
from fdrd.core.errors import UserError


def main() -> None:
    if not (line := sys.stdin.readline()):  # the parent was killed as it started this one
        return
    orders = json.loads(line)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)
    with os.fdopen(os.dup(1), "w", buffering=1) as channel:
        os.dup2(2, 1)  # what libraries print must not pass for progress

        def tell(news: dict[str, object]) -> None:
            try:
                print(json.dumps(news), file=channel)
            except BrokenPipeError:  # the parent is gone
                os._exit(0)

        def watch(progress: Progress) -> None:
            tell(asdict(progress))

        try:
            collection = Collection(
                orders["gallery"], orders["scans"], orders["portraits"], demo=orders["demo"]
            )
            if orders["read"]:
                collection.read(watch, orders["retry"])
            else:
                collection.catch_up(watch)
        except (UserError, OSError) as error:
            tell({"error": str(error)})


def _end_with_parent() -> None:
    """Its pipe closes however it ends."""
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    main()
