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
    orders = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)
    with os.fdopen(os.dup(1), "w", buffering=1) as channel:
        os.dup2(2, 1)  # what libraries print must not pass for progress

        def watch(progress: Progress) -> None:
            print(json.dumps(asdict(progress)), file=channel)

        try:
            collection = Collection(
                orders["gallery"], orders["scans"], orders["portraits"], demo=orders["demo"]
            )
            if orders["read"]:
                collection.read(watch, orders["retry"])
            else:
                collection.catch_up(watch)
        except (UserError, OSError) as error:
            print(json.dumps({"error": str(error)}), file=channel)


def _end_with_parent() -> None:
    """Its pipe closes however it ends."""
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    main()
