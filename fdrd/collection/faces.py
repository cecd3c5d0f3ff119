"""Looking at a collection's faces, and drawing one that the detector missed."""

from collections.abc import Iterator
from typing import Any, Literal, get_args

from fdrd.alignment.faces import Box
from fdrd.collection.people import described, person_id
from fdrd.collection.planning import input_of
from fdrd.collection.reading import read_page
from fdrd.collection.store import Store, path_of, shown
from fdrd.collection.suggestions import Suggestions
from fdrd.collection.verdicts import record
from fdrd.collection.views import Action, Face, NotFound, Part, Review, Who
from fdrd.core.errors import UserError
from fdrd.inference import records
from fdrd.inference.database import AMONG, Database, column, listed, value
from fdrd.inference.engine import Job
from fdrd.inference.results import LIKELY

Which = Literal["open", "suggested", "confirmed", "portraits", "unknown", "not-a-face", "removed"]
CANDIDATES = 5
BLOCK = 500  # faces that are read in one transaction

_OF_SCANS = "is_missing = 0 AND is_portrait = 0"
# Each kind's condition, order, and the column that holds its person.
_KINDS: dict[str, tuple[str, str, str]] = {
    "open": (f"verdict = 'open' AND {_OF_SCANS}", "probability DESC, id", "suggestion"),
    "suggested": (f"suggestion NOT NULL AND probability >= {LIKELY}", "probability DESC, id", "suggestion"),
    "confirmed": ("verdict = 'confirmed' AND is_portrait = 0", "id DESC", "person"),
    "portraits": ("verdict = 'confirmed' AND is_portrait = 1", "id", "person"),
    "unknown": (f"verdict = 'unknown' AND {_OF_SCANS}", "probability DESC, id", "suggestion"),
    "not-a-face": ("verdict = 'not-a-face'", "id DESC", "person"),
    "removed": ("verdict = 'removed'", "id DESC", "person"),
}
_FACE = f"""
    SELECT face.id, {path_of("face.content")}, face.page, page.id, x0, y0, x1, y1,
        (SELECT modality FROM features WHERE face = face.id ORDER BY model = (SELECT model FROM about) DESC),
        flaw, verdict, named.id, named.name, named.authority, suggested.id, suggested.name, probability,
        cluster, is_portrait, is_missing,
        NOT EXISTS (SELECT 1 FROM features WHERE face = face.id AND model = (SELECT model FROM about))
    FROM face
    LEFT JOIN page ON page.content = face.content AND number = face.page
    LEFT JOIN person AS named ON named.id = person AND verdict = 'confirmed'
    LEFT JOIN person AS suggested ON suggested.id = suggestion
"""


class Faces:
    def __init__(self, store: Store, suggestions: Suggestions) -> None:
        self._store, self._suggestions = store, suggestions

    def find(
        self, which: Which = "open", who: Who | None = None, offset: int = 0, limit: int = 100
    ) -> Part[Face]:
        """Unnamed ones come the surest first. `suggested` ones are likely someone's."""
        if which not in _KINDS:
            raise UserError(f"faces are {', '.join(get_args(Which))}, not {which!r}.")
        where, order, owner = _KINDS[which]
        with self._store.reading() as db:
            faces = f"face WHERE {where}"
            if who is not None:
                faces = f"face INDEXED BY face_{owner} WHERE {where} AND {owner} = {person_id(db, who)}"
            ids = column(db, f"SELECT id FROM {faces} ORDER BY {order} LIMIT ? OFFSET ?", limit, offset)
            return Part(faces_of(db, ids), value(db, f"SELECT count(*) FROM {faces}"))

    def all(self) -> Iterator[Face]:
        last = 0
        while True:
            with self._store.reading() as db:
                faces = faces_of(
                    db, column(db, "SELECT id FROM face WHERE id > ? ORDER BY id LIMIT ?", last, BLOCK)
                )
            if not faces:
                return
            yield from faces
            last = faces[-1].id

    def on_page(self, page: int) -> list[Face]:
        with self._store.reading() as db:
            there = (
                "SELECT face.id FROM page JOIN face USING (content) WHERE page.id = ? AND number = face.page"
            )
            return faces_of(db, column(db, f"{there} ORDER BY face.id", page))

    def review(self, face: int) -> Review:
        """With its candidates as the gallery stands now, if it has no name."""
        with self._store.reading() as db:
            if not (found := faces_of(db, [face])):
                raise NotFound(f"there is no face {face}.")
        is_named = found[0].verdict == "confirmed"
        ranked = [] if is_named else self._suggestions.candidates([face], CANDIDATES).get(face, [])
        with self._store.reading() as db:
            rejected = db.execute(
                "SELECT id, name FROM rejection JOIN person ON person = id WHERE face = ?", [face]
            )
            return Review(found[0], described(db, ranked), dict(rejected))

    def thumbnail(self, face: int) -> bytes:
        """A JPEG."""
        with self._store.reading() as db:
            if not (jpeg := value(db, "SELECT jpeg FROM thumbnail WHERE face = ?", face)):
                raise NotFound(f"there is no face {face}.")
        return bytes(jpeg)

    def draw(self, page: int, box: Box) -> Action:
        """Add the face in `box`. Undoing that marks it as no face."""
        with self._store.reading() as db:
            if not (row := db.execute("SELECT content, number FROM page WHERE id = ?", [page]).fetchone()):
                raise NotFound(f"there is no page {page}.")
        (content, number), model = row, self._store.model()
        job = Job(input_of(self._store.original(content)), number, number)
        read = read_page(model.engine(), job, None, (box,))
        if not (found := read.boxed.get(box)):
            raise UserError(f"{read.problem}.")
        with self._store.writing(model) as db:
            face = records.face_at(db, content, number, found.box)
            if face and value(db, "SELECT verdict FROM face WHERE id = ?", face) != "not-a-face":
                raise UserError("there is already a face there. To redraw it, first mark it as not a face.")
            face = records.add_face(db, model.card.model_id, content, found)
            is_portrait = value(db, "SELECT NOT is_searched FROM page WHERE id = ?", page)
            db.execute(
                "UPDATE face SET is_drawn = 1, is_portrait = ?, verdict = 'not-a-face' WHERE id = ?",
                [is_portrait, face],
            )
            action = record(db, [face])
            records.set_verdict(db, [face], "open", None)
        self._suggestions.refresh([face])
        return Action(action, [face], None, None)


def faces_of(db: Database, ids: list[int]) -> list[Face]:
    """In that order, less those that are gone."""
    found = {row[0]: _face(row) for row in db.execute(f"{_FACE} WHERE face.id {AMONG}", [listed(ids)])}
    return [found[face] for face in ids if face in found]


def _face(row: tuple[Any, ...]) -> Face:
    box = None if row[4] is None else row[4:8]
    values: tuple[Any, ...]
    values = row[0], shown(row[1]), *row[2:4], box, *row[8:-3], *map(bool, row[-3:])
    return Face(*values)
