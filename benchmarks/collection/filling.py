"""A collection filled from features, through the code that saves what indexing has read."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from fdrd.collection.collection import Collection
from fdrd.collection.folders import Entry
from fdrd.collection.planning import Task, input_of
from fdrd.collection.reading import ReadPage
from fdrd.collection.saving import Saver
from fdrd.core.files import digest
from fdrd.evaluation.vectors import Floats
from fdrd.inference.engine import Job
from fdrd.inference.records import recentre
from fdrd.inference.results import Embedding

SIDE = 400  # of a face's box


@dataclass(frozen=True)
class Filler:
    collection: Collection
    thumbnail: bytes = b"-"
    preview: bytes = b"-"

    def add(self, folder: str, pages: Iterable[tuple[str | None, list[tuple[str, Floats]]]]) -> list[int]:
        """Each page is a portrait's name or None, and its faces' modalities and features.

        Returns the ids of the scans' faces.
        """
        store = self.collection.store
        model = store.model()
        with store.writing(model) as db:
            saver = Saver(db, model.card)
            for number, (name, faces) in zip(count(), pages):
                path = Path("/archive", folder, f"{number}.tif")
                found = [
                    Embedding(str(path), (x * SIDE, 0, (x + 1) * SIDE, SIDE), *face, self.thumbnail)
                    for x, face in enumerate(faces)
                ]
                task = Task(Entry(path, "", name), digest(path), Job(input_of(path), 1, 1))
                saver.page(task, ReadPage((len(faces) * SIDE, 6 * SIDE), self.preview, found))
                saver.end(task)
            recentre(db, saver.people, model.card.centres)
        return saver.faces
