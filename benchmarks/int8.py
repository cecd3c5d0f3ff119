"""`python -m benchmarks.int8 CAVI`: what `best` loses by its int8 graph, on people not for tuning.

CAVI is the data set's folder, which holds `Caricature` and `Real`.
"""

import os
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.naming.collection import asked_twice, percent
from fdrd import Recognizer
from fdrd.core.files import write_json
from fdrd.core.names import in_dev_half
from fdrd.evaluation.statistics import paired_difference
from fdrd.inference.ready import BEST
from fdrd.inference.results import Embedding

PORTRAITS, CARICATURES = 3, 12  # of each person
CASES = (("float32", "float32"), ("int8", "int8"), ("float32", "int8"))  # the gallery's graph, and the faces'


def drawn(folder: Path, count: int) -> list[Path]:
    files = sorted(folder.iterdir())
    return [files[place] for place in np.random.default_rng(0).permutation(len(files))[:count]]


def answers(recognizer: Recognizer, gallery: Path, faces: list[Embedding]) -> dict[str, list[bool]]:
    by_person, found = defaultdict(list), defaultdict(list)
    for face in faces:
        by_person[Path(face.source).parent.name].append(face)
    for person, own in by_person.items():
        for enrolled, stranger in asked_twice(recognizer, gallery, person, own):
            found["rank1"].append(first := enrolled.matches[0].identity == person)
            found["named_rightly"].append(first and enrolled.known)
            found["strangers_named"].append(stranger.known)
    return found


def main(cavi: Path, scratch: Path) -> None:
    drawn_people = (x.name for x in sorted(cavi.glob("Caricature/*")) if not in_dev_half(x.name))
    people = [name for name in drawn_people if (cavi / "Real" / name).is_dir()]
    portraits = {name: drawn(cavi / "Real" / name, PORTRAITS) for name in people}
    asked = [file for name in people for file in drawn(cavi / "Caricature" / name, CARICATURES)]
    faces = {}
    for graph in ("float32", "int8"):
        os.environ["FDRD_EXACT"] = str(int(graph == "float32"))
        (recognizer := Recognizer(BEST)).enroll(portraits, scratch / f"{graph}.gallery")
        faces[graph] = recognizer.embed(asked).results
    found = [answers(recognizer, scratch / f"{enrolled}.gallery", faces[graph]) for enrolled, graph in CASES]
    rows = [
        {"gallery": enrolled, "faces": graph}
        | {name: percent(truths) for name, truths in own.items()}
        | {"rank1_gain": paired_difference(*([100.0 * x for x in y["rank1"]] for y in (own, found[0])))}
        for (enrolled, graph), own in zip(CASES, found, strict=True)
    ]
    cosines = [a.features @ b.features for a, b in zip(*faces.values(), strict=True)]
    about = {"people": len(people), "faces": len(cosines), "cosine": round(float(np.mean(cosines)), 3)}
    write_json(Path("metrics/int8.json"), about | {"rows": rows})
    print(about, rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
