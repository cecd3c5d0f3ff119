"""`python -m benchmarks.collection review`, after `fdrd preset cavi ready && dvc repro ready`.

`python -m benchmarks.collection scale PICTURES` indexes some of the JPEGs in that folder while it measures.
"""

import json
import sys
import tempfile
from pathlib import Path

from fdrd.core import layout
from fdrd.core.files import write_json
from fdrd.core.machine import describe_cpu

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        match sys.argv[1:]:
            case ["review"]:
                from benchmarks.collection import review

                measured = review.measure(Path(temporary))
            case ["scale", pictures]:
                from benchmarks.collection import scale

                measured = scale.measure(Path(temporary), Path(pictures))
            case _:
                sys.exit(__doc__)
    print(json.dumps(measured))
    write_json(layout.METRICS / f"collection-{sys.argv[1]}.json", {"hardware": describe_cpu(), **measured})
