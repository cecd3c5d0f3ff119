"""`make bench`. Name rows, `steps` or `waits` as arguments to run only those."""

import sys
import tempfile
from pathlib import Path

from benchmarks.measure import isolated
from benchmarks.project import prepare, prepare_offline
from benchmarks.rows import OF_NETWORKS, ROWS, compare
from benchmarks.waits import waits
from fdrd.core.files import write_json


def main() -> None:
    chosen = sys.argv[1:] or [*ROWS, "steps", "waits"]
    if unknown := set(chosen) - {*ROWS, "steps", "waits"}:
        sys.exit(f"unknown: {', '.join(unknown)}. Choose from {', '.join(ROWS)}, steps and waits.")
    with tempfile.TemporaryDirectory() as scratch:
        offline = set(chosen) <= {*OF_NETWORKS, "steps"}
        project, data = (prepare_offline if offline else prepare)(Path(scratch))
        for name in (name for name in chosen if name in ROWS):
            compare(project, data, name)
        if "steps" in chosen:
            write_json(Path("metrics/steps.json"), isolated(project, "methods.steps")[0])
        if "waits" in chosen:
            waits(Path(scratch))


if __name__ == "__main__":
    main()
