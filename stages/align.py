"""Crop every picture's main face into one packed file."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np

from fdrd.alignment.batch import align_all
from fdrd.alignment.faces import Face
from fdrd.alignment.landmarks import read_landmarks
from fdrd.alignment.sheets import contact_sheet, save_sheet
from fdrd.core import layout
from fdrd.core.arrays import Pixels, RowFile, write_rows
from fdrd.core.errors import UserError
from fdrd.core.files import read_json, write_json
from fdrd.core.manifest import Manifest
from fdrd.core.packed import Packed
from fdrd.core.params import AUTO
from fdrd.core.progress import say
from fdrd.core.stage import Stage, run

SHEET = 100


def given_faces(stage: Stage, manifest: Manifest) -> dict[int, Face]:
    """From the landmarks that ship with the data set, and those in align.landmarks, which prevail."""
    file, given = stage.params["align"]["landmarks"], {}
    if stage.params["align"]["detector"] == "landmarks":
        shipped = read_json(layout.LABELS / "faces.json")
        given = {path: Face.from_json(x) for path, x in shipped.items()}
        given |= read_landmarks(Path(file), manifest.paths) if file != AUTO else {}
        if not given:
            raise UserError("this data set ships no landmarks. Name a file of them in align.landmarks.")
        say(f"{manifest.dataset}: {len(given)} of {len(manifest)} pictures have landmarks")
    return {manifest.places[path]: face for path, face in given.items()}


def align(stage: Stage) -> None:
    manifest = Manifest.load(layout.LABELS)
    faces: list[Face | None] = []
    known = given_faces(stage, manifest)

    def crops() -> Iterator[Pixels]:
        for crop, face in align_all(Packed(layout.PICTURES), layout.DETECTOR, known):
            faces.append(face)
            yield crop[None]

    file = stage.out(layout.CROPS) / "crops.npy"
    write_rows(file, len(manifest), crops())
    found = dict(zip(manifest.paths, (face and asdict(face) for face in faces), strict=True))
    write_json(stage.out(layout.FACES) / "faces.json", found)

    scores = np.array([face.score if face else 0 for face in faces])
    doubtful = np.argsort(scores, kind="stable")[:SHEET]
    captions = (
        f"{scores[row]:.2f} {manifest.identities[row]}\n{manifest.paths[row][-28:]}" for row in doubtful
    )
    sheet = contact_sheet(list(zip(RowFile(file)[doubtful], captions, strict=True)))
    save_sheet(sheet, stage.out(layout.FACES) / "least_confident.jpg")

    counts: dict[str, object] = {"dataset": manifest.dataset}
    for modality, name in enumerate(manifest.modalities):
        missed = scores[manifest.modality == modality] == 0
        counts[name] = {
            "fallback_crops": int(missed.sum()),
            "found_percent": round(100 * (1 - missed.mean()), 2),
        }
        say(f"{manifest.dataset}: no face found in {missed.sum()} of {len(missed)} {name} pictures")
    for row in np.flatnonzero(scores == 0)[:SHEET]:
        say(f"  whole picture used: {manifest.paths[row]}")
    say(f"  see {layout.FACES}/faces.json and least_confident.jpg")
    write_json(stage.out(layout.METRICS / "align.json"), counts)


if __name__ == "__main__":
    run("align", align)
