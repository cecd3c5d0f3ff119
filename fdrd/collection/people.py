"""A collection's people."""

import re
import unicodedata
from functools import lru_cache

from fdrd.collection.store import Store
from fdrd.collection.suggestions import Suggestions
from fdrd.collection.views import Candidate, NotFound, Part, Person, Who
from fdrd.core.errors import UserError
from fdrd.core.names import UNKNOWN, name_key, text_of
from fdrd.inference.database import AMONG, Database, column, listed, revise, value
from fdrd.inference.erasing import erase
from fdrd.inference.records import Names, recentre
from fdrd.inference.results import LIKELY
from fdrd.inference.search import Candidates

ENOUGH_PORTRAITS = 3  # more add little: see docs/naming.md
LONGEST = 200  # characters of a name, or of an authority ID
SHOWN = 3  # pictures of a candidate
_WIKIDATA = re.compile(
    r"(?:https?://(?:www\.|m\.)?wikidata\.org/(?:wiki|entity)/|wd:)?(Q[1-9]\d*)", re.IGNORECASE
)

_NAMED = "FROM face INDEXED BY face_person WHERE face.person = person.id AND verdict = 'confirmed'"
_PORTRAITS = f"(SELECT count(*) {_NAMED} AND is_portrait = 1)"
_SUGGESTED = f"(SELECT count(*) FROM face WHERE suggestion = person.id AND probability >= {LIKELY})"
_PERSON = f"""
    SELECT id, name, authority, {_PORTRAITS}, (SELECT count(*) {_NAMED} AND is_portrait = 0), {_SUGGESTED},
        (SELECT face.id {_NAMED} ORDER BY is_portrait DESC, face.id LIMIT 1)
    FROM person
"""


class People:
    def __init__(self, store: Store, suggestions: Suggestions) -> None:
        self._store, self._suggestions = store, suggestions

    def find(
        self, text: str = "", *, needing_portraits: bool = False, offset: int = 0, limit: int = 100
    ) -> Part[Person]:
        """Those whose name or authority ID has every word of `text`, whatever the case and accents."""
        words, where = (
            _plain(text).split(),
            f"{_PORTRAITS} < {ENOUGH_PORTRAITS}" if needing_portraits else "1",
        )
        with self._store.reading() as db:
            rows = db.execute(f"SELECT id, name || ' ' || coalesce(authority, '') FROM person WHERE {where}")
            found = sorted((_plain(label), person) for person, label in rows)
            ids = [person for label, person in found if all(word in label for word in words)]
            return Part(_people(db, ids[offset : offset + limit]), len(ids))

    def most_suggested(self, offset: int = 0, limit: int = 100) -> Part[Person]:
        """Those who are likely in unnamed faces, in the order of how many."""
        with self._store.reading() as db:
            ids = column(
                db, f"SELECT id, {_SUGGESTED} AS faces FROM person WHERE faces ORDER BY faces DESC, id"
            )
            return Part(_people(db, ids[offset : offset + limit]), len(ids))

    def get(self, who: Who) -> Person:
        with self._store.reading() as db:
            return _people(db, [person_id(db, who)])[0]

    def rename(self, who: Who, name: str) -> Person:
        name = checked_name(name)
        with self._store.writing() as db:
            person = person_id(db, who)
            if Names(db).find(name) not in (None, person):
                raise UserError(f"there is already someone called {name}. If it is one person, merge them.")
            _keep_former_name(db, person, person)
            db.execute("UPDATE person SET key = ?, name = ? WHERE id = ?", [name_key(name), name, person])
            revise(db)
        return self.get(person)

    def link(self, who: Who, authority: str | None) -> Person:
        """Give an ID such as Wikidata's Q7259, or a URL. None or a blank takes it away."""
        authority = _one_line(authority or "", "an authority ID")
        if wikidata := _WIKIDATA.fullmatch(authority):
            authority = wikidata[1].upper()
        with self._store.writing() as db:
            person = person_id(db, who)
            if other := value(
                db, "SELECT name FROM person WHERE authority = ? AND id != ?", authority, person
            ):
                raise UserError(f"{authority} is already {other}'s. If it is one person, merge them.")
            db.execute("UPDATE person SET authority = ? WHERE id = ?", [authority or None, person])
        return self.get(person)

    def merge(self, who: Who, into: Who) -> Person:
        """`into` keeps its name, and gains the other's faces and rejections. This cannot be undone."""
        model = self._store.model()
        with self._store.writing(model) as db:
            both = {"gone": person_id(db, who), "kept": person_id(db, into)}
            if both["gone"] == both["kept"]:
                raise UserError("that is the same person. Name another one to merge with.")
            authorities = column(db, "SELECT authority FROM person WHERE id IN (?, ?)", *both.values())
            if all(authorities):
                raise UserError(f"they have the authority IDs {' and '.join(authorities)}. Clear one first.")
            _keep_former_name(db, *both.values())
            for table in ("face", "alias", "rejection", "action", "history"):
                db.execute(f"UPDATE OR REPLACE {table} SET person = :kept WHERE person = :gone", both)
            for statement in (
                "UPDATE person SET authority = (SELECT max(authority) FROM person WHERE id IN (:gone, :kept))"
                " WHERE id = :kept",
                "DELETE FROM rejection WHERE person = :kept"
                " AND face IN (SELECT id FROM picture WHERE person = :kept)",
                "UPDATE face SET suggestion = NULL, probability = 0 WHERE suggestion IN (:gone, :kept)",
                "DELETE FROM person WHERE id = :gone",
            ):
                db.execute(statement, both)
            recentre(db, both.values(), model.card.centres)
            faces = column(db, "SELECT id FROM picture WHERE person = ?", both["kept"])
        self._suggestions.follow(faces)
        return self.get(both["kept"])

    def erase(self, who: Who) -> int:
        """For good. Returns how many scans still have the name in their paths, which only you can change."""
        with self._store.writing() as db:
            still_named = erase(db, [person_id(db, who)])
        self._suggestions.follow([])
        return still_named


def person_id(db: Database, who: Who) -> int:
    if isinstance(who, str):
        person = Names(db).find(text_of(who).strip())
    else:
        person = value(db, "SELECT id FROM person WHERE id = ?", who)
    if person is None:
        raise NotFound(
            f"there is nobody called {who!r}." if isinstance(who, str) else f"there is no person {who}."
        )
    return person


def checked_name(name: str) -> str:
    if name_key(name := _one_line(name, "a name")) in ("", UNKNOWN):
        raise UserError(f"a name cannot be blank, or {UNKNOWN}.")
    return name


def described(db: Database, candidates: Candidates) -> list[Candidate]:
    """Less anyone who has been erased since the search."""
    pictures = (
        "SELECT id FROM face WHERE person = ? AND verdict = 'confirmed' ORDER BY is_portrait DESC, id LIMIT ?"
    )
    return [
        Candidate(person, name, probability, column(db, pictures, person, SHOWN))
        for person, probability in candidates
        if (name := value(db, "SELECT name FROM person WHERE id = ?", person))
    ]


def _people(db: Database, ids: list[int]) -> list[Person]:
    found = {}
    for person, name, authority, *counts, cover in db.execute(f"{_PERSON} WHERE id {AMONG}", [listed(ids)]):
        portraits, confirmed, suggested = counts
        about = person, name, authority, _url_of(authority or ""), portraits, confirmed, suggested
        found[person] = Person(*about, portraits < ENOUGH_PORTRAITS, cover)
    return [found[person] for person in ids]


def _keep_former_name(db: Database, former: int, person: int) -> None:
    name = value(db, "SELECT name FROM person WHERE id = ?", former)
    db.execute("REPLACE INTO alias VALUES (?, ?)", [name_key(name), person])


def _url_of(authority: str) -> str | None:
    if _WIKIDATA.fullmatch(authority):
        return f"https://www.wikidata.org/wiki/{authority}"
    return authority if re.fullmatch(r"https?://\S+", authority) else None


def _one_line(text: str, what: str) -> str:
    if len(text) > LONGEST:
        raise UserError(f"{what} may have {LONGEST} characters at most.")
    return " ".join(text_of(text).replace("\0", "").split())


@lru_cache(maxsize=100_000)
def _plain(text: str) -> str:
    return "".join(x for x in unicodedata.normalize("NFD", name_key(text)) if not unicodedata.combining(x))
