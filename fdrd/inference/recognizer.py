"""The Python interface to a bundle."""

from pathlib import Path
from typing import TypeVar

import numpy as np

from fdrd.alignment.faces import Box
from fdrd.alignment.images import BadPicture, Picture
from fdrd.core.errors import UserError
from fdrd.core.files import write_bytes
from fdrd.inference.bundle import GRAPH_FILE, open_bundle
from fdrd.inference.engine import Engine, Faces
from fdrd.inference.gallery import Gallery, count_repeat
from fdrd.inference.inputs import Input, People, Pictures, expand, labelled, named
from fdrd.inference.results import Embedding, Enrolment, Failure, Identification, Report, Verification

Value = TypeVar("Value")
Pair = tuple[Value | None, Value | None]


class Recognizer:
    """A picture is a path, a file's bytes, a PIL image, or a uint8 array in RGB order.

    Options that several methods share:

    - `modality`: one of `card.modalities`. By default the model tells for itself.
    - `box`: left, top, right and bottom of the face, in pixels, where the detector misses it.
    - `cropped`: the whole picture is the face.
    - `fallback`: crop as the pipeline does, using the whole picture if it finds no face.
    - `far`: the accepted rate of false matches, as a fraction.
    """

    def __init__(self, model: str | Path, *, demo: bool = False) -> None:
        self.folder = Path(model)
        self.card = open_bundle(self.folder)
        if self.card.demo and not demo:
            raise UserError(
                f"{model} is the demo's bundle, which knows no real faces. Train on real data, or pass "
                "--demo (demo=True) to try it on drawn ones."
            )
        self._engine = Engine(self.folder, self.card)
        self._gallery: Gallery | None = None

    def embed(
        self,
        pictures: Pictures,
        *,
        modality: str | None = None,
        box: Box | None = None,
        cropped: bool = False,
        fallback: bool = False,
        all_faces: bool = False,
    ) -> Report[Embedding]:
        """The features of each picture's main face, or of all its faces. Folders are searched."""
        inputs = [Input(source, picture, modality, box) for source, picture in expand(pictures)]
        if box is not None and len(inputs) > 1:
            raise UserError(f"a box describes one picture, but {len(inputs)} were given.")
        report: Report[Embedding] = Report()
        for outcome in self._engine.run(inputs, _faces(cropped, fallback, all_faces)):
            if isinstance(outcome, Failure):
                report.failures.append(outcome)
            else:
                report.results += outcome
        return report

    def verify(
        self,
        a: Picture,
        b: Picture,
        *,
        modalities: Pair[str] = (None, None),
        boxes: Pair[Box] = (None, None),
        cropped: bool = False,
        far: float = 0.01,
    ) -> Verification:
        """Whether the main faces of two pictures are one person. Raises UserError if either has none."""
        _check_rate(far)
        inputs = [Input(named(x, n + 1), x, modalities[n], boxes[n]) for n, x in enumerate((a, b))]
        outcomes = list(self._engine.run(inputs, _faces(cropped)))
        if problems := [f"{x.source}: {x.reason}" for x in outcomes if isinstance(x, Failure)]:
            raise BadPicture("; ".join(problems))
        first, second = (outcome[0] for outcome in outcomes if isinstance(outcome, list))
        score = float(np.clip(first.features @ second.features, -1, 1))
        threshold = self.card.thresholds[first.modality][second.modality].picture.at(far)
        return Verification(score > threshold, score, threshold)

    def enroll(
        self,
        people: People,
        gallery: str | Path,
        *,
        modality: str | None = None,
        cropped: bool = False,
        fallback: bool = False,
    ) -> Enrolment:
        """Add to a gallery, from a folder with a subfolder per person, a CSV, or {name: pictures}."""
        inputs, failures = labelled(people, modality)
        store, tally = Gallery(gallery), Enrolment(failures=failures)
        owners, new = store.owners(self.card.model_id), []
        for given in inputs:
            try:
                digest = given.digest()
            except (OSError, BadPicture) as problem:
                tally.failures.append(
                    Failure(given.source, getattr(problem, "strerror", None) or str(problem))
                )
                continue
            if digest in owners:
                count_repeat(tally, given.source, given.identity, owners[digest])
            else:
                new.append((given, digest))
        faces = []
        outcomes = self._engine.run([given for given, _ in new], _faces(cropped, fallback))
        for (given, digest), outcome in zip(new, outcomes, strict=True):
            if isinstance(outcome, Failure):
                tally.failures.append(outcome)
            else:
                faces.append((given.identity, digest, outcome[0]))
        if faces:
            store.add(self.card.model_id, self.card.centres, faces, tally)
        return tally

    def identify(
        self,
        pictures: Pictures,
        gallery: str | Path,
        *,
        top: int = 5,
        far: float = 0.01,
        modality: str | None = None,
        box: Box | None = None,
        cropped: bool = False,
        fallback: bool = False,
    ) -> Report[Identification]:
        """The best matches for every face found. `far` is how often a stranger may be given a name."""
        _check_rate(far)
        if top < 1:
            raise UserError(f"top is {top}, but must be 1 or more.")
        store = self._gallery
        if store is None or store.path != Path(gallery):
            store = self._gallery = Gallery(gallery)
        index = store.index(self.card.model_id)
        faces = self.embed(
            pictures, modality=modality, box=box, cropped=cropped, fallback=fallback, all_faces=True
        )
        thresholds = {
            probe: max(against[other].for_search(far, len(index.names)) for other in index.modalities)
            for probe, against in self.card.thresholds.items()
        }
        matches = index.search(np.array([face.features for face in faces.results]), top)
        results = [
            Identification(face, best, thresholds[face.modality])
            for face, best in zip(faces.results, matches, strict=True)
        ]
        return Report(results, faces.failures)

    def export(self, onnx: str | Path) -> None:
        """Write the recogniser as one ONNX graph. The card describes its inputs."""
        write_bytes(Path(onnx), (self.folder / GRAPH_FILE).read_bytes())


def _faces(cropped: bool, fallback: bool = False, every: bool = False) -> Faces:
    return "whole" if cropped else "fallback" if fallback else "all" if every else "main"


def _check_rate(far: float) -> None:
    if not 1e-9 <= far <= 0.5:
        raise UserError(f"far is {far}, but must be a fraction from 1e-9 to 0.5, such as 0.01 for 1%.")
