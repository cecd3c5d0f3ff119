"""What a reviewer says of faces. Each verdict is on disk when it returns, and can be undone."""

from collections.abc import Iterable
from typing import Literal, get_args

from fdrd.collection.people import checked_name, person_id
from fdrd.collection.store import Store
from fdrd.collection.suggestions import Suggestions
from fdrd.collection.views import Action, NotFound, Who
from fdrd.core.errors import UserError
from fdrd.inference.database import AMONG, Database, column, listed, value
from fdrd.inference.records import Names, recentre, set_verdict

Verdict = Literal["confirm", "reject", "allow", "unknown", "not-a-face", "reopen"]
ABOUT_A_PERSON = ("confirm", "reject", "allow")
MOST_FACES = 10_000  # of one verdict


class Verdicts:
    def __init__(self, store: Store, suggestions: Suggestions) -> None:
        self._store, self._suggestions = store, suggestions

    def give(self, verdict: Verdict, faces: Iterable[int], who: Who | None = None) -> Action:
        """For all the faces, or none.

        - `confirm`: it is this person, who is added if the name is new.
        - `reject`: it is not, and they are never offered for it again. `allow` takes that back.
        - `unknown`: a face, but nobody that the reviewer knows. It leaves the queue, and stays in its group.
        - `not-a-face`, and `reopen`, which puts it back in the queue.

        A portrait that loses its name is removed from its person.
        """
        faces = list(dict.fromkeys(faces))
        _check(verdict, faces, who)
        model = self._store.model()
        with self._store.writing(model) as db:
            if absent := set(faces) - set(column(db, f"SELECT id FROM face WHERE id {AMONG}", listed(faces))):
                raise NotFound(f"there is no face {min(absent)}. Nothing was changed.")
            person, is_new = _person(db, verdict, who)
            action, owners = record(db, faces, person, is_new), _owners(db, faces)
            _apply(db, verdict, faces, person)
            people_changed = _recentre(db, owners, faces, model.card.centres)
            done = _action(db, action)
        self._suggest_anew(faces, people_changed)
        return done

    def undo(self, action: int | None = None) -> Action:
        """By default the latest verdict that has not been undone."""
        model = self._store.model()
        with self._store.writing(model) as db:
            done = _action(db, value(db, "SELECT max(id) FROM action") if action is None else action)
            if value(
                db, f"SELECT 1 FROM history WHERE face {AMONG} AND action > ?", listed(done.faces), done.id
            ):
                raise UserError("one of those faces has had a later verdict. Undo that one first.")
            owners = _owners(db, done.faces)
            history = "DELETE FROM history WHERE action = ? RETURNING face, verdict, person, was_rejected"
            for face, verdict, person, was_rejected in db.execute(history, [done.id]).fetchall():
                set_verdict(db, [face], verdict, person)
                _set_rejected(db, [face], done.person, was_rejected)
            people_changed = _recentre(db, owners, done.faces, model.card.centres)
            if value(db, "DELETE FROM action WHERE id = ? RETURNING made_person", done.id):
                _forget_if_unused(db, done.person)
        self._suggest_anew(done.faces, people_changed)
        return done

    def _suggest_anew(self, faces: list[int], people_changed: bool) -> None:
        if people_changed:
            self._suggestions.follow(faces)
        else:
            self._suggestions.refresh(faces)


def record(db: Database, faces: list[int], person: int | None = None, is_new: bool = False) -> int:
    """A new action, with what its faces are now."""
    action = value(db, "INSERT INTO action (person, made_person) VALUES (?, ?) RETURNING id", person, is_new)
    db.execute(
        "INSERT INTO history SELECT ?, id, verdict, person,"
        " EXISTS (SELECT 1 FROM rejection WHERE face = face.id AND rejection.person = ?)"
        f" FROM face WHERE id {AMONG}",
        [action, person, listed(faces)],
    )
    return int(action)


def _check(verdict: str, faces: list[int], who: Who | None) -> None:
    if verdict not in get_args(Verdict):
        raise UserError(f"a verdict is one of {', '.join(get_args(Verdict))}, not {verdict!r}.")
    if not 0 < len(faces) <= MOST_FACES:
        raise UserError(f"a verdict takes 1 to {MOST_FACES:,} faces, not {len(faces):,}.")
    if (who is None) == (verdict in ABOUT_A_PERSON):
        raise UserError(f"{verdict} needs a person." if who is None else f"{verdict} takes no person.")


def _person(db: Database, verdict: Verdict, who: Who | None) -> tuple[int | None, bool]:
    """And whether they are new."""
    if verdict == "confirm" and isinstance(who, str):
        names, name = Names(db), checked_name(who)
        known = names.find(name)
        return known or names.add(name), not known
    return None if who is None else person_id(db, who), False


def _apply(db: Database, verdict: Verdict, faces: list[int], person: int | None) -> None:
    if verdict in ABOUT_A_PERSON:
        _set_rejected(db, faces, person, verdict == "reject")
    if verdict == "confirm":
        set_verdict(db, faces, "confirmed", person)
    elif verdict == "reject":
        theirs = f"SELECT id FROM face WHERE id {AMONG} AND person = ? AND verdict = 'confirmed'"
        _unname(db, column(db, theirs, listed(faces), person), "open")
        unoffered = f"UPDATE face SET suggestion = NULL, probability = 0 WHERE id {AMONG} AND suggestion = ?"
        db.execute(unoffered, [listed(faces), person])
    elif verdict != "allow":
        _unname(db, faces, "open" if verdict == "reopen" else verdict)


def _unname(db: Database, faces: list[int], state: str) -> None:
    """A removed portrait keeps its person, so that erasing them finds it."""
    portraits = column(
        db,
        f"UPDATE face SET verdict = 'removed' WHERE id {AMONG} AND is_portrait RETURNING id",
        listed(faces),
    )
    set_verdict(db, set(faces) - set(portraits), state, None)


def _set_rejected(db: Database, faces: list[int], person: int | None, is_rejected: bool) -> None:
    change = "INSERT OR IGNORE INTO rejection VALUES (?, ?)"
    if not is_rejected:
        change = "DELETE FROM rejection WHERE face = ? AND person = ?"
    db.executemany(change, [(face, person) for face in faces])


def _owners(db: Database, faces: list[int]) -> set[tuple[int, int]]:
    query = f"SELECT id, person FROM face NOT INDEXED WHERE id {AMONG} AND verdict = 'confirmed'"
    return set(db.execute(query, [listed(faces)]))


def _recentre(db: Database, owners_before: set[tuple[int, int]], faces: list[int], centres: int) -> bool:
    """Returns whether anyone has gained or lost a picture."""
    if changed := owners_before ^ _owners(db, faces):
        recentre(db, [person for _, person in changed], centres)
    return bool(changed)


def _action(db: Database, action: int | None) -> Action:
    row = db.execute(
        "SELECT person, name FROM action LEFT JOIN person ON person = person.id WHERE action.id = ?", [action]
    ).fetchone()
    if action is None or row is None:
        raise NotFound("there is no such verdict to undo.")
    return Action(action, column(db, "SELECT face FROM history WHERE action = ?", action), *row)


def _forget_if_unused(db: Database, person: int | None) -> None:
    """A mistyped name goes with the verdict that brought it."""
    uses = (f"SELECT 1 FROM {table} WHERE person = ?" for table in ("face", "action", "history"))
    if not any(value(db, use, person) for use in uses):
        db.execute("UPDATE face SET suggestion = NULL, probability = 0 WHERE suggestion = ?", [person])
        db.execute("DELETE FROM alias WHERE person = ?", [person])
        db.execute("DELETE FROM person WHERE id = ?", [person])
