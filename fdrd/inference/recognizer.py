"""The Python interface to a bundle."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from fdrd.alignment.faces import Box
from fdrd.alignment.images import BadPicture, Picture
from fdrd.core.errors import UserError
from fdrd.core.files import write_bytes
from fdrd.core.outputs import claim
from fdrd.inference.bundle import GRAPH, GRAPH_FILE, open_bundle
from fdrd.inference.choosing import Faces
from fdrd.inference.engine import Engine
from fdrd.inference.enrolling import enrol
from fdrd.inference.gallery import GALLERY, Gallery
from fdrd.inference.inputs import Batch, Input, Pictures, check_one_picture, named
from fdrd.inference.people import People, labelled
from fdrd.inference.results import Embedding, Enrolment, Failure, Identification, Report, Verification

GATHER = 0.5  # seconds
Value = TypeVar("Value")
Pair = tuple[Value | None, Value | None]


class Recognizer:
    """A picture is a path, a file's bytes, a PIL image, or a uint8 array in RGB order.

    Options that several methods share:

    - `modality`: one of `card.modalities`. By default the model tells for itself.
    - `box`: left, top, right and bottom of the face, in pixels, where the detector misses it.
    - `page`: one page of a PDF, TIFF or HEIC file, from 1. `embed` and `identify` read all by default.
    - `cropped`: the whole picture is the face.
    - `fallback`: crop as the pipeline does, using the whole picture if it finds no face.
    - `far`: the accepted rate of false matches, as a fraction.
    - `watch`: called with the report as it grows, so that its results are at hand if the batch is
      interrupted.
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
        page: int | None = None,
        watch: Callable[[Report[Embedding]], None] | None = None,
    ) -> Report[Embedding]:
        """The features of each page's main face, or of all its faces. Folders are searched."""
        batch = _batch(pictures, modality, box, page)
        return self._report(batch, _faces(cropped, fallback, "all" if all_faces else "main"), list, watch)

    def _report(
        self,
        batch: Batch,
        faces: Faces,
        results_of: Callable[[list[Embedding]], list[Value]],
        watch: Callable[[Report[Value]], None] | None,
    ) -> Report[Value]:
        pending = deque(given.source for given in batch.inputs)
        report: Report[Value] = Report([], batch.failures, batch.passed_over, pending)
        if watch:
            watch(report)
        for done in _gathered(self._engine.run(batch.inputs, faces, every_page=True)):
            report.results += results_of([x for _, found in done if isinstance(found, list) for x in found])
            for job, outcome in done:
                if isinstance(outcome, Failure):
                    report.failures.append(outcome)
                if job.is_last:
                    pending.popleft()
            if watch:
                watch(report)
        return report

    def verify(
        self,
        a: Picture,
        b: Picture,
        *,
        modalities: Pair[str] = (None, None),
        boxes: Pair[Box] = (None, None),
        pages: Pair[int] = (None, None),
        cropped: bool = False,
        far: float = 0.01,
    ) -> Verification:
        """Whether the main faces of two pictures are one person. Raises UserError if either has none."""
        _check_rate(far)
        inputs = [Input(*named(x, n + 1), modalities[n], boxes[n], pages[n]) for n, x in enumerate((a, b))]
        outcomes = [x for _, x in self._engine.run(inputs, _faces(cropped, False, "main"), every_page=False)]
        if problems := [str(x) for x in outcomes if isinstance(x, Failure)]:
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
        box: Box | None = None,
        page: int | None = None,
    ) -> Enrolment:
        """Add to a gallery, from a folder with a subfolder per person, a CSV, or {name: pictures}.

        A picture of several people is reported and not enrolled, unless one is clearly its subject.
        """
        claim([(Path(gallery), GALLERY)])
        batch = labelled(people, modality)
        check_one_picture(box, len(batch.inputs))
        batch.inputs = [
            replace(x, box=x.box if box is None else box, page=x.page or page) for x in batch.inputs
        ]
        return enrol(batch, Gallery(gallery), self._engine, self.card, _faces(cropped, fallback, "clear"))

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
        page: int | None = None,
        watch: Callable[[Report[Identification]], None] | None = None,
    ) -> Report[Identification]:
        """The best matches for every face found. `far` is how often a stranger may be given a name."""
        _check_rate(far)
        if top < 1:
            raise UserError(f"top is {top}, but must be 1 or more.")
        store = self._gallery
        if store is None or store.path != Path(gallery):
            store = self._gallery = Gallery(gallery)
        index = store.index(self.card.model_id)
        thresholds = {
            probe: max(against[other].for_search(far, len(index.names)) for other in index.modalities)
            for probe, against in self.card.thresholds.items()
        }

        def identified(faces: list[Embedding]) -> list[Identification]:
            matches = index.search(np.array([face.features for face in faces]), top)
            return [
                Identification(x, best, thresholds[x.modality])
                for x, best in zip(faces, matches, strict=True)
            ]

        batch = _batch(pictures, modality, box, page)
        return self._report(batch, _faces(cropped, fallback, "all"), identified, watch)

    def export(self, onnx: str | Path) -> None:
        """Write the recogniser as one ONNX graph. The card describes its inputs."""
        claim([(Path(onnx), GRAPH)], self.folder.iterdir())
        write_bytes(Path(onnx), (self.folder / GRAPH_FILE).read_bytes())


def _gathered(outcomes: Iterable[Value]) -> Iterator[list[Value]]:
    """A moment's worth at a time, since a large gallery is searched far faster for many faces at once."""
    done, due = [], time.monotonic() + GATHER
    for outcome in outcomes:
        done.append(outcome)
        if time.monotonic() > due:
            yield done
            done, due = [], time.monotonic() + GATHER
    yield done


def _batch(pictures: Pictures, modality: str | None, box: Box | None, page: int | None) -> Batch:
    batch = Batch()
    batch.inputs = [Input(*found, modality, box, page) for found in batch.expand(pictures)]
    if batch.failures and not batch.inputs:
        raise UserError("; ".join(map(str, batch.failures[:5])))
    check_one_picture(box, len(batch.inputs))
    return batch


def _faces(cropped: bool, fallback: bool, otherwise: Faces) -> Faces:
    return "whole" if cropped else "fallback" if fallback else otherwise


def _check_rate(far: float) -> None:
    if not 1e-9 <= far <= 0.5:
        raise UserError(f"far is {far}, but must be a fraction from 1e-9 to 0.5, such as 0.01 for 1%.")
