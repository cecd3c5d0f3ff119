"""The Python interface to a bundle."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from fdrd.alignment.faces import Box
from fdrd.alignment.images import BadPicture, Picture
from fdrd.core.errors import UserError
from fdrd.core.files import write_bytes
from fdrd.core.outputs import claim
from fdrd.inference.bundle import GRAPH, GRAPH_FILE, Card, open_bundle, read_card
from fdrd.inference.choosing import Faces
from fdrd.inference.database import GALLERY
from fdrd.inference.engine import Engine
from fdrd.inference.enrolling import enrol
from fdrd.inference.gallery import Gallery
from fdrd.inference.inputs import Batch, Input, Pictures, check_one_picture, named
from fdrd.inference.loaded import Loaded
from fdrd.inference.models import default_model, model_of, named_model
from fdrd.inference.people import People, labelled
from fdrd.inference.results import Embedding, Enrolment, Failure, Identification, Report, Verification
from fdrd.inference.search import Searcher

GATHER = 0.5  # seconds
type Pair[Value] = tuple[Value | None, Value | None]


class Recognizer:
    """A picture is a path, a file's bytes, a PIL image, or a uint8 array in RGB order.

    Options that several methods share:

    - `modality`: one of `card.modalities`. By default the model tells for itself.
    - `box`: left, top, right and bottom of the face, in pixels, where the detector misses it.
    - `page`: one page of a PDF, TIFF or HEIC file, from 1. `embed` and `identify` read all by default.
    - `cropped`: the whole picture is the face.
    - `fallback`: take every picture, as the pipeline does: a flawed face too, and the whole picture if it
      shows none.
    - `far`: the accepted rate of false matches, as a fraction.
    - `watch`: called with the report as it grows, so that its results are at hand if the batch is
      interrupted.
    """

    def __init__(self, model: str | Path | None = None, *, demo: bool = False) -> None:
        """`model` is a bundle's folder, "fast" or "best".

        With none, a gallery's own model is used, and otherwise `models/final`, or failing that "best".
        """
        self._demo = demo
        self._named = None if model is None else Loaded(named_model(model), demo)
        self._by_id: dict[str, Loaded] = {}
        if self._named:
            self._named.engine()

    @classmethod
    def of(cls, model: Loaded) -> Recognizer:
        recognizer = cls()
        recognizer._named = model
        return recognizer

    @cached_property
    def _model(self) -> Loaded:
        return self._named or self._loaded(named_model(default_model(self._demo)))

    def _loaded(self, folder: Path) -> Loaded:
        if (model_id := read_card(folder).model_id) not in self._by_id:
            self._by_id[model_id] = Loaded(folder, self._demo)
        return self._by_id[model_id]

    def _model_of(self, gallery: Path, may_be_new: bool = False) -> Loaded:
        if self._named or not (model_id := Gallery(gallery).model(may_be_new)):
            return self._model
        return self._by_id.get(model_id) or self._loaded(model_of(gallery, model_id))

    @property
    def card(self) -> Card:
        return self._model.card

    @property
    def folder(self) -> Path:
        return self._model.folder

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
        faces = _faces(cropped, fallback, "all" if all_faces else "main")
        return _report(self._model.engine(), batch, faces, list, watch)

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
        faces = _faces(cropped, False, "main")
        outcomes = [x for _, x in self._model.engine().run(inputs, faces, every_page=False)]
        if problems := [str(x) for x in outcomes if isinstance(x, Failure)]:
            raise BadPicture("; ".join(problems))
        first, second = (outcome[0] for outcome in outcomes if isinstance(outcome, list))
        score = float(np.clip(first.features @ second.features, -1, 1))
        if any(flaws := (first.flaw, second.flaw)):
            return Verification(False, score, 1.0, flaws)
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
        model, faces = self._model_of(Path(gallery), may_be_new=True), _faces(cropped, fallback, "clear")
        engine = model.engine()
        model.keep()
        return enrol(batch, Gallery(gallery), engine, model.card, faces, flawed_too=fallback)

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
        _check_search(top, far)
        model, searcher = self._searcher(Path(gallery))
        by_score = fallback and str(model.card.training.get("fold")).startswith("round-")
        identified = partial(searcher.identify, top=top, far=far, by_score=by_score)
        batch = _batch(pictures, modality, box, page)
        return _report(model.engine(), batch, _faces(cropped, fallback, "all"), identified, watch)

    def match(
        self, faces: list[Embedding], gallery: str | Path, *, top: int = 5, far: float = 0.01
    ) -> list[Identification]:
        """As `identify`, for faces that the gallery's model has embedded already."""
        _check_search(top, far)
        searcher = self._searcher(Path(gallery))[1]
        if any(len(face.features) != searcher.index.templates.vectors.shape[1] for face in faces):
            raise UserError(f"these faces were not embedded by the model of {gallery}.")
        return searcher.identify(faces, top, far, by_score=False)

    def _searcher(self, gallery: Path) -> tuple[Loaded, Searcher]:
        model = self._model_of(gallery)
        return model, model.searcher(gallery)

    def export(self, onnx: str | Path) -> None:
        """Write the recogniser as one ONNX graph. The card describes its inputs."""
        claim([(Path(onnx), GRAPH)], self.folder.iterdir())
        open_bundle(self.folder)
        write_bytes(Path(onnx), (self.folder / GRAPH_FILE).read_bytes())


def _report[Value](
    engine: Engine,
    batch: Batch,
    faces: Faces,
    results_of: Callable[[list[Embedding]], list[Value]],
    watch: Callable[[Report[Value]], None] | None,
) -> Report[Value]:
    pending = deque(given.source for given in batch.inputs)
    report: Report[Value] = Report([], batch.failures, batch.passed_over, pending)
    if watch:
        watch(report)
    for done in gathered(engine.run(batch.inputs, faces, every_page=True)):
        report.results += results_of([x for _, found in done if isinstance(found, list) for x in found])
        for job, outcome in done:
            if isinstance(outcome, Failure):
                report.failures.append(outcome)
            if job.is_last:
                pending.popleft()
        if watch:
            watch(report)
    return report


def gathered[Value](outcomes: Iterable[Value], most: float = math.inf) -> Iterator[list[Value]]:
    """A moment's worth at a time, since a large gallery is searched far faster for many faces at once."""
    done, due = [], time.monotonic() + GATHER
    for outcome in outcomes:
        done.append(outcome)
        if time.monotonic() > due or len(done) >= most:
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


def _check_search(top: int, far: float) -> None:
    _check_rate(far)
    if top < 1:
        raise UserError(f"top is {top}, but must be 1 or more.")


def _check_rate(far: float) -> None:
    if not 1e-9 <= far <= 0.5:
        raise UserError(f"far is {far}, but must be a fraction from 1e-9 to 0.5, such as 0.01 for 1%.")
