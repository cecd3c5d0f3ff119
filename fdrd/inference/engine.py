"""From pictures to features, on every core."""

import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal

import numpy as np
import onnxruntime
from PIL import Image

from fdrd.alignment.aligner import LIKELY, Aligner
from fdrd.alignment.faces import Box, Face, resize
from fdrd.alignment.images import BadPicture, Pixels, read_picture
from fdrd.core.errors import UserError
from fdrd.core.machine import cores
from fdrd.core.names import name_key
from fdrd.core.progress import progress
from fdrd.inference.bundle import GRAPH_FILE, Card
from fdrd.inference.inputs import Input
from fdrd.inference.results import Embedding, Failure

# Which crops a picture gives: every face; its main face; the whole picture; or, as in the
# pipeline, the main face however doubtful, and failing that the whole picture.
Faces = Literal["all", "main", "whole", "fallback"]
Outcome = list[Embedding] | Failure

BLOCK = 8
MOST_THREADS = 16  # each holds one decoded picture
THUMBNAIL = 96


class Engine:
    def __init__(self, folder: Path, card: Card) -> None:
        self._modalities = card.modalities
        self._aligner = Aligner(card.alignment, folder)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # blocks of pictures run side by side instead
        options.log_severity_level = 3
        self._graph = onnxruntime.InferenceSession(folder / GRAPH_FILE, options, ["CPUExecutionProvider"])

    def run(self, inputs: list[Input], faces: Faces) -> Iterator[Outcome]:
        """One outcome for each input, in order."""
        for modality in {given.modality for given in inputs}:
            self._place(modality)
        threads = min(cores(), MOST_THREADS)
        size = min(BLOCK, max(1, len(inputs) // threads))
        blocks = [inputs[start : start + size] for start in range(0, len(inputs), size)]
        with ThreadPoolExecutor(threads) as pool, progress("faces", len(inputs), "pictures") as bar:
            for outcomes in pool.map(lambda block: self._block(block, faces), blocks):
                bar.update(len(outcomes))
                yield from outcomes

    def _place(self, modality: str | None) -> int:
        if modality is None or len(self._modalities) == 1:
            return -1
        if name_key(modality) not in self._modalities:
            raise UserError(
                f"this model knows the modalities {' and '.join(self._modalities)}, not {modality!r}."
            )
        return self._modalities.index(name_key(modality))

    def _block(self, inputs: list[Input], faces: Faces) -> list[Outcome]:
        outcomes: list[Outcome] = []
        waiting = []
        for given in inputs:
            try:
                found: list[Embedding] = []
                waiting += [(found, given, box, crop) for box, crop in self._crops(given, faces)]
                outcomes.append(found)
            except BadPicture as problem:
                outcomes.append(Failure(given.source, str(problem)))
        for start in range(0, len(waiting), BLOCK):
            part = waiting[start : start + BLOCK]
            feed = {
                "crops": np.stack([crop for *_, crop in part]),
                "modality": np.array([self._place(given.modality) for _, given, *_ in part], np.int64),
            }
            for (found, given, box, crop), features, place in zip(
                part, *self._graph.run(None, feed), strict=True
            ):
                found.append(
                    Embedding(given.source, box, self._modalities[place], features, _thumbnail(crop))
                )
        return outcomes

    def _crops(self, given: Input, faces: Faces) -> list[tuple[Box, Pixels]]:
        pixels = read_picture(given.picture)
        found: list[Face | None]
        if face := given.given_face(pixels):
            found = [face]
        elif faces == "whole":
            found = [None]
        elif faces == "fallback":
            found = [self._aligner.main_face(pixels)]
        elif faces == "main":
            found = [face] if (face := self._aligner.main_face(pixels, LIKELY)) else []
        else:
            found = [*self._aligner.all_faces(pixels)]
        if not found:
            raise BadPicture("no face found; if there is one, give its box or say that it is cropped")
        height, width = pixels.shape[:2]
        boxes = (
            np.clip(face.box, 0, [width, height] * 2).round() if face else (0, 0, width, height)
            for face in found
        )
        return [
            ((int(left), int(top), int(right), int(bottom)), self._aligner.crop(pixels, face))
            for (left, top, right, bottom), face in zip(boxes, found, strict=True)
        ]


def _thumbnail(crop: Pixels) -> bytes:
    encoded = io.BytesIO()
    Image.fromarray(resize(crop, THUMBNAIL, THUMBNAIL)).save(encoded, "JPEG", quality=80)
    return encoded.getvalue()
