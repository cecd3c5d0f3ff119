"""Changing a collection's model. Names, boxes and verdicts stay, and features are made anew.

The old model serves until the new features are all there, so the change can be interrupted at any point.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from fdrd.collection.planning import input_of
from fdrd.collection.reading import read_page
from fdrd.collection.store import Store
from fdrd.collection.views import Edges, ModelState, Progress, Watch, unwatched
from fdrd.core.errors import UserError
from fdrd.core.threads import in_order
from fdrd.inference.database import AMONG, Database, column, listed, value
from fdrd.inference.engine import Job
from fdrd.inference.loaded import Loaded
from fdrd.inference.models import is_ready
from fdrd.inference.ready import ready_id
from fdrd.inference.recognizer import gathered
from fdrd.inference.records import recentre, set_features
from fdrd.inference.results import Embedding

BLOCK = 500  # old features that are deleted in one transaction
_WANTED = "(SELECT coalesce(next_model, model) FROM about)"
_HAS_WANTED = f"EXISTS (SELECT 1 FROM features WHERE face = face.id AND model = {_WANTED})"
_Page = tuple[int, int, str | None]  # content, number, and the modality of these faces on it


def identity_of(model: str | Path, demo: bool) -> str:
    """A bundle is kept under it. A ready model is built only when it is first used."""
    if is_ready(model):
        return ready_id(str(model))
    loaded = Loaded(Path(model), demo)
    loaded.keep()
    return loaded.card.model_id


class Models:
    def __init__(self, store: Store) -> None:
        self._store = store

    def state(self) -> ModelState:
        with self._store.reading() as db:
            model, next_model = db.execute("SELECT model, next_model FROM about").fetchone()
            done = value(db, f"SELECT count(*) FROM features WHERE model = {_WANTED}")
            waiting = value(db, "SELECT count(*) FROM face") - done
            return ModelState(model, next_model, waiting, _held_back_by(db) if next_model else [])

    def begin(self, model: str | Path) -> None:
        """`finish` does the work. Naming the present model calls a change off."""
        wanted = identity_of(model, self._store.demo)
        with self._store.writing() as db:
            if not value(db, "SELECT 1 FROM face"):
                db.execute("UPDATE about SET model = ?", [wanted])
            db.execute("UPDATE about SET next_model = nullif(?, model)", [wanted])

    def finish(self, watch: Watch = unwatched) -> None:
        """Embed every face whose original is at hand. Then switch, unless that would leave someone out."""
        with self._store.reading() as db:
            wanted = value(db, f"SELECT {_WANTED}")
            rows = db.execute(
                "SELECT id, content, page, (SELECT modality FROM features WHERE face = face.id),"
                f" x0, y0, x1, y1 FROM face WHERE NOT {_HAS_WANTED} AND content NOT NULL AND NOT is_missing"
            ).fetchall()
        if rows:
            watch(Progress("Preparing the model"))
            self._embed(self._store.load(wanted), rows, watch)
        state = self.state()
        if state.next_model == wanted and not state.people_awaiting:
            self.switch()

    def switch(self) -> None:
        """At once. Whoever has no picture under the new model is not sought until an original is given."""
        with self._store.reading() as db:
            if not (wanted := value(db, "SELECT next_model FROM about")):
                return
        centres = self._store.load(wanted).card.centres
        with self._store.writing() as db:
            db.execute("UPDATE about SET model = ?, next_model = NULL, grouped = 0", [wanted])
            db.execute("UPDATE face SET suggestion = NULL, probability = 0 WHERE suggestion NOT NULL")
            recentre(db, column(db, "SELECT id FROM person"), centres)
            renewed = "SELECT face FROM features WHERE model = ?1"
            old = column(db, f"SELECT id FROM features WHERE model != ?1 AND face IN ({renewed})", wanted)
        for start in range(0, len(old), BLOCK):
            with self._store.writing() as db:
                db.execute(f"DELETE FROM features WHERE id {AMONG}", [listed(old[start : start + BLOCK])])

    def _embed(
        self, model: Loaded, rows: list[tuple[int, int, int, str, int, int, int, int]], watch: Watch
    ) -> None:
        engine = model.engine()
        pages: dict[_Page, dict[int, Edges]] = defaultdict(dict)
        for face, content, number, modality, left, top, right, bottom in rows:
            known = modality if modality in model.card.modalities else None
            pages[content, number, known][face] = left, top, right, bottom

        def jobs() -> Iterator[tuple[Job, dict[int, Edges]]]:
            for (content, number, modality), boxes in pages.items():
                with suppress(UserError):  # it waits for its original
                    yield Job(input_of(self._store.original(content), modality), number, number), boxes

        def work(todo: tuple[Job, dict[int, Edges]]) -> list[tuple[int, Embedding]]:
            job, boxes = todo
            found = read_page(engine, job, None, tuple(boxes.values())).boxed
            return [(face, found[box]) for face, box in boxes.items() if box in found]

        done = 0
        for batch in gathered(in_order(work, jobs())):
            faces = dict(pair for page in batch for pair in page)
            with self._store.writing() as db:
                still_there = f"SELECT id, person FROM face WHERE id {AMONG}"
                people = dict(db.execute(still_there, [listed(faces)]))
                for face in people:
                    set_features(db, face, model.card.model_id, faces[face])
                if value(db, "SELECT model FROM about") == model.card.model_id:
                    recentre(db, people.values(), model.card.centres)
            done += len(faces)
            watch(Progress("Changing the model", done, len(rows)))


def _held_back_by(db: Database) -> list[str]:
    judged = "SELECT 1 FROM face WHERE person = person.id AND verdict = 'confirmed' AND flaw IS NULL"
    return column(
        db,
        f"SELECT name FROM person WHERE id IN (SELECT person FROM centres)"
        f" AND NOT EXISTS ({judged} AND {_HAS_WANTED}) ORDER BY key",
    )
