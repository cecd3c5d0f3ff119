"""`python -m benchmarks.naming`, after `fdrd preset cavi ready && dvc repro ready`.

FDRD_SHARED names the folder that has the CUFS students. insightface is measured if it is installed.
"""

import json
import os
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from benchmarks.naming import collection, false_names, poor_faces, reliability
from benchmarks.naming.peer import Insightface
from fdrd import Recognizer
from fdrd.bundling.ready import bundle_ready
from fdrd.core import layout
from fdrd.core.files import write_json
from fdrd.core.machine import describe_cpu
from fdrd.inference.ready import READY, ready_id


def measure(scratch: Path) -> dict[str, Any]:
    os.environ["FDRD_MODELS"] = str(scratch / "kept")
    halves = collection.halves(scratch)
    models: dict[str, Any] = {}
    if find_spec("insightface"):
        models["insightface"] = {"collection": Insightface(scratch).figures(halves)}
    for name in READY:
        answers = []
        for half in halves:
            (folder := scratch / f"{name}-{half.name}").mkdir()
            bundle_ready(folder, name, layout.READY / f"{half.opposite}.safetensors")
            recognizer = Recognizer(folder)
            answers += collection.answers_of(recognizer, half, folder.with_suffix(".gallery"))
        models[name] = {
            "shipped": ready_id(name),
            "collection": collection.figures(answers),
            "reliability": reliability.curve(answers),
            "poor_faces": poor_faces.figures(recognizer, halves[-1]),
            **false_names.on_cavi(name),
            "students": false_names.on_students(Recognizer(name), Path(os.environ["FDRD_SHARED"])),
        }
        print(json.dumps(models), flush=True)
    return {"hardware": describe_cpu(), "people": sum(len(x.people) for x in halves), "models": models}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        measured = measure(Path(temporary))
    write_json(layout.METRICS / "naming.json", measured)
    reliability.draw({x: measured["models"][x]["reliability"] for x in READY}, Path("docs/reliability.svg"))
