"""Each command replaces its model's figures in metrics/collection.json.

`python -m benchmarks.collection review MODEL`, after `fdrd preset cavi ready && dvc repro ready`.
`python -m benchmarks.collection scale MODEL PICTURES` indexes some JPEGs of that folder while it measures.
"""

import json
import sys
import tempfile
from pathlib import Path

from threadpoolctl import threadpool_limits

from fdrd.core import layout
from fdrd.core.files import read_json, write_json
from fdrd.core.machine import describe_cpu
from fdrd.inference.ready import READY

FILE = layout.METRICS / "collection.json"

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        match sys.argv[1:]:
            case ["review" as kind, model] if model in READY:
                from benchmarks.collection import review

                measured = review.measure(Path(temporary), model)
            case ["scale" as kind, model, pictures] if model in READY:
                from benchmarks.collection import scale

                threadpool_limits(1)  # as in the server, for the search that is timed in this process
                measured = scale.measure(Path(temporary), model, Path(pictures))
            case _:
                sys.exit(__doc__)
    print(json.dumps(measured))
    saved = read_json(FILE) if FILE.exists() else {}
    saved.setdefault(kind, {})[model] = {"hardware": describe_cpu(), **measured}
    write_json(FILE, saved)
