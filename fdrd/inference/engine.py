"""From pictures to features, on every core."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from fdrd.alignment.aligner import Aligner
from fdrd.alignment.faces import Box, Face, resize
from fdrd.alignment.images import BadPicture, count_pages, reading
from fdrd.core.arrays import Pixels
from fdrd.core.errors import UserError
from fdrd.core.names import name_key
from fdrd.core.onnx_session import open_on_best_device
from fdrd.core.progress import progress
from fdrd.core.threads import in_order
from fdrd.inference.bundle import Card
from fdrd.inference.choosing import Faces, box_of, choose
from fdrd.inference.inputs import Input
from fdrd.inference.quality import Flaw, flaw_of
from fdrd.inference.results import Embedding, Failure

Outcome = list[Embedding] | Failure

THUMBNAIL = 96


@dataclass(frozen=True)
class Job:
    """One page of one input."""

    given: Input
    page: int | None  # None if the file has several, and one should have been named
    page_count: int
    is_last: bool = True  # of its input

    def failure(self, reason: str) -> Failure:
        return Failure(self.given.source, reason, self.page if self.page_count > 1 else None)


@dataclass(frozen=True)
class Cut:
    """What is taken from the page of one face."""

    box: Box
    crops: dict[str, Pixels]
    flaw: Flaw | None
    turns: int = 0  # that make it upright


class Engine:
    def __init__(self, folder: Path, card: Card) -> None:
        self._modalities = card.modalities
        self._aligner = Aligner(card.alignment, folder)
        self._graph, self._crops = open_on_best_device(folder / card.graph), card.crops

    def run(self, inputs: list[Input], faces: Faces, every_page: bool) -> Iterator[tuple[Job, Outcome]]:
        """In order. Without `every_page`, each input has one outcome, and must say which page it means."""
        for modality in {given.modality for given in inputs}:
            self._place(modality)
        with progress("faces", len(inputs), "pages") as bar:

            def jobs() -> Iterator[Job]:
                for given in inputs:
                    found = jobs_of(given, every_page)
                    bar.total += len(found) - 1
                    yield from found

            for outcome in in_order(lambda job: (job, self._outcome(job, faces)), jobs()):
                bar.update()
                yield outcome

    def _place(self, modality: str | None) -> int:
        if modality is None or len(self._modalities) == 1:
            return -1
        known = list(map(name_key, self._modalities))
        if name_key(modality) not in known:
            raise UserError(
                f"this model knows the modalities {' and '.join(self._modalities)}, not {modality!r}."
            )
        return known.index(name_key(modality))

    def _outcome(self, job: Job, faces: Faces) -> Outcome:
        try:
            with searching(job) as pixels:
                cuts = self.cuts(pixels, job.given, faces)
        except BadPicture as problem:
            return job.failure(str(problem))
        return [self.embed(job, cut) for cut in cuts]

    def cuts(self, pixels: Pixels, given: Input, faces: Faces) -> list[Cut]:
        def cut(box: Box, face: Face | None) -> Cut:
            crops = {name: crop.of(pixels, face) for name, crop in self._crops.items()}
            return Cut(box, crops, flaw_of(pixels, face), face.turns if face else 0)

        if boxed := given.given_face(pixels):
            return [cut(box_of(boxed, pixels), self._aligner.straightened(pixels, boxed))]
        if faces == "whole":
            return [Cut(box_of(None, pixels), self._whole(pixels), flaw_of(pixels, None))]
        return [cut(box_of(face, pixels), face) for face in choose(self._aligner, pixels, faces)]

    def embed(self, job: Job, cut: Cut) -> Embedding:
        """One face at a time. The maps of several would not stay in a core's cache."""
        feed = {name: crop[None] for name, crop in cut.crops.items()}
        modality = np.array([self._place(job.given.modality)], np.int64)
        (features,), (place,) = self._graph.run(None, feed | {"modality": modality})
        about = job.given.source, cut.box, self._modalities[place], features
        thumbnail = jpeg(resize(cut.crops["crops"], THUMBNAIL, THUMBNAIL))
        return Embedding(*about, thumbnail, job.page or 1, job.page_count, cut.flaw)

    def _whole(self, pixels: Pixels) -> dict[str, Pixels]:
        """A picture that is all face is its own box crop. A template still needs the landmarks."""
        pixels, crops = self._aligner.upright(pixels), self._crops
        face = self._aligner.main_face(pixels) if any(crop.template for crop in crops.values()) else None
        return {name: crop.of(pixels, face if crop.template else None) for name, crop in crops.items()}


@contextmanager
def searching(job: Job) -> Iterator[Pixels]:
    """The job's page. Whatever goes wrong with it is a BadPicture."""
    if job.page is None:
        raise BadPicture(f"it has {job.page_count} pages; say which one is meant")
    try:
        with reading(job.given.picture, job.page) as pixels:
            yield pixels
    except (MemoryError, cv2.error) as error:
        raise BadPicture(f"it could not be searched ({type(error).__name__}); scale it down") from None


def jobs_of(given: Input, every_page: bool) -> list[Job]:
    count = 1
    with suppress(BadPicture):  # reading it will tell why
        count = count_pages(given.picture)
    if given.page is not None:
        return [Job(given, given.page, count)]
    if count > 1 and (given.box is not None or not every_page):
        return [Job(given, None, count)]
    return [Job(given, page, count, is_last=page >= count) for page in range(1, max(count, 1) + 1)]


def jpeg(pixels: Pixels, quality: int = 80) -> bytes:
    encoded = io.BytesIO()
    Image.fromarray(pixels).save(encoded, "JPEG", quality=quality)
    return encoded.getvalue()
