"""Enrolled people, in one SQLite file."""

from dataclasses import dataclass, replace
from pathlib import Path

from fdrd.core.errors import UserError
from fdrd.core.names import name_key
from fdrd.evaluation.vectors import Floats
from fdrd.inference import records
from fdrd.inference.database import Database, is_unmade, transaction, value
from fdrd.inference.erasing import erase
from fdrd.inference.index import Index, IndexReader, Nobody, unpacked
from fdrd.inference.records import Names
from fdrd.inference.results import Embedding, Enrolment, Failure

__all__ = ["Gallery", "Index", "Origin", "count_repeat", "enrol_face"]


@dataclass(frozen=True)
class Origin:
    """Where an enrolled face comes from."""

    digest: str  # of the content, page and box
    content: str
    path: Path | None


class Gallery:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self._reader = IndexReader()

    def people(self) -> dict[str, int]:
        """Each person's number of pictures."""
        with transaction(self.path) as db:
            pictures = "SELECT count(*) FROM picture WHERE picture.person = person.id"
            return dict(db.execute(f"SELECT name, ({pictures}) FROM person ORDER BY key"))

    def remove(self, *names: str) -> int:
        """Erase people and their pictures: all of them or, if one is not there, none.

        Returns how many scans still have one of the names in their paths.
        """
        with transaction(self.path, write=True) as db:
            people = dict(zip(names, map(Names(db).find, names), strict=True))
            for name, person in people.items():
                if person is None:
                    raise UserError(f"{self.path} has nobody called {name!r}. Nobody was removed.")
            return erase(db, list(filter(None, people.values())))

    def owners(self, model: str) -> tuple[dict[str, str], set[str]]:
        """The name under which each picture's digest is enrolled, and the digests that need no reading."""
        if is_unmade(self.path):
            return {}, set()
        with transaction(self.path, model) as db:
            rows = db.execute(
                "SELECT digest, name, content NOT NULL AND features NOT NULL"
                " FROM picture JOIN person ON person = person.id WHERE digest NOT NULL"
            ).fetchall()
        return {row[0]: row[1] for row in rows}, {digest for digest, _, is_whole in rows if is_whole}

    def add(
        self, model: str, centres: int, faces: list[tuple[str, Origin, Embedding]], tally: Enrolment
    ) -> None:
        """Add (name, origin, face) in one transaction, and count them in `tally`."""
        is_new = is_unmade(self.path)
        with transaction(self.path, model, write=True, create=True) as db:
            names = Names(db)
            people = [enrol_face(db, names, model, *face, tally) for face in faces]
            records.recentre(db, people, centres)
        tally.created |= is_new

    def locate(self, origins: list[Origin]) -> None:
        """Note where enrolled pictures lie now."""
        with transaction(self.path, write=True) as db:
            for origin in origins:
                _content_of(db, origin)

    def model(self, may_be_new: bool) -> str | None:
        """The identity of the model that made its features, unless it is still to be made."""
        if may_be_new and is_unmade(self.path):
            return None
        with transaction(self.path) as db:
            return str(value(db, "SELECT model FROM about"))

    def index(self, model: str, photos: str) -> Index:
        """Read once, and again only after a change. `photos` is what the model calls their modality."""
        if not (index := self._reader.read(lambda: transaction(self.path, model), photos)):
            raise Nobody(f"{self.path} has nobody in it. Add people with `fdrd enroll`.")
        return index

    def likest_thumbnail(self, name: str, features: Floats) -> bytes | None:
        """Of one person's pictures, the one nearest to `features`. None if they have been removed."""
        with transaction(self.path) as db:
            rows = db.execute(
                "SELECT features, thumbnail FROM picture WHERE person = ? AND features NOT NULL",
                [Names(db).find(name)],
            ).fetchall()
            if not rows:
                return None
            return bytes(rows[int((unpacked([row[0] for row in rows]) @ features).argmax())][1])


def enrol_face(
    db: Database, names: Names, model: str, name: str, origin: Origin, found: Embedding, tally: Enrolment
) -> int | None:
    """Returns the person whose features have changed. A face that a scan has already shown is named."""
    content = _content_of(db, origin)
    face = value(db, "SELECT id FROM face WHERE digest = ?", origin.digest)
    if face and value(db, "SELECT content FROM face WHERE id = ?", face) is None:
        records.place_face(db, face, content, found)
    face = face or records.face_at(db, content, found.page, found.box)
    # After a change of model that did not wait for this original, the face has only the earlier features.
    is_outdated = not value(db, "SELECT 1 FROM features WHERE face = ? AND model = ?", face, model)
    if face and is_outdated:
        records.place_face(db, face, content, found)
        records.set_features(db, face, model, found)
    person = names.find_or_former(name)
    owner = db.execute(
        "SELECT person, name FROM picture JOIN person ON person = person.id WHERE picture.id = ?", [face]
    ).fetchone()
    if owner:
        count_repeat(tally, found.place, owner[1] if owner[0] == person else name, owner[1])
        return owner[0] if is_outdated else None
    if face is None:
        face = records.add_face(db, model, content, replace(found, flaw=None))  # it was asked for, if flawed
        db.execute("UPDATE face SET is_portrait = 1, digest = ? WHERE id = ?", [origin.digest, face])
    person = person or names.add(name)
    records.name_face(db, face, person)
    tally.added += 1
    return person


def _content_of(db: Database, origin: Origin) -> int:
    content = records.content_id(db, origin.content)
    if origin.path:
        records.locate(db, origin.path, content)
    return content


def count_repeat(tally: Enrolment, source: str, name: str, owner: str) -> None:
    """A picture that is there already is skipped, unless it now comes under another name."""
    if name_key(name) == name_key(owner):
        tally.skipped += 1
    else:
        tally.failures.append(Failure(source, f"the same picture is enrolled as {owner}"))
