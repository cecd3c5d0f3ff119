"""One pass over the folders. It saves as it goes, so the next one starts where a killed one stopped."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from fdrd.collection import planning
from fdrd.collection.folders import Entry, Walk
from fdrd.collection.planning import Task
from fdrd.collection.reading import ReadPage, read_page
from fdrd.collection.saving import Saver, mark_missing, note_problem
from fdrd.collection.store import Store
from fdrd.collection.suggestions import Suggestions
from fdrd.collection.views import Progress, Watch
from fdrd.core.threads import in_order
from fdrd.inference.choosing import Faces
from fdrd.inference.recognizer import gathered
from fdrd.inference.records import recentre

SAVED_TOGETHER = 20  # pages. While they are written, a verdict waits


@dataclass
class Indexed:
    unchanged: int = 0  # files
    new_or_changed: int = 0
    pages_read: int = 0
    gone: int = 0


def index(store: Store, suggestions: Suggestions, watch: Watch) -> Indexed:
    watch(Progress("Looking for new files"))
    walk = store.folders.walk(store.path)
    changed = planning.changed(store, walk.entries)
    portraits = planning.portrait_ends(store, [entry for entry in changed if entry.name is not None])
    scans = [entry for entry in changed if entry.name is None]
    tally = Indexed(len(walk.entries) - len(changed), len(portraits) + len(scans))
    if tally.new_or_changed:
        _read(store, suggestions, portraits, scans, tally, watch)
    erased = {x.name for x in changed if x.name} - {x.entry.name for x in portraits}
    walk.forget_folders(erased)
    tally.gone = _sweep(store, walk)
    return tally


def forget_problems(store: Store) -> None:
    """So that the next pass reads skipped files again, though they have not changed."""
    with store.writing() as db:
        db.execute("UPDATE file SET stamp = NULL WHERE problem NOT NULL")
        for role in ("scan", "portrait"):
            problem = f"{role}_problem"
            db.execute(f"UPDATE content SET as_{role} = 0, {problem} = NULL WHERE {problem} NOT NULL")


def _read(
    store: Store,
    suggestions: Suggestions,
    portraits: list[Task],
    scans: list[Entry],
    tally: Indexed,
    watch: Watch,
) -> None:
    watch(Progress("Preparing the model"))
    model, done = store.model(), 0

    def tasks() -> Iterator[Task]:
        for task in planning.tasks_of(store, portraits, scans):
            if task.job:
                model.engine()  # loading it stops every thread, and so must not meet one in a transaction
            yield task

    def work(task: Task) -> tuple[Task, ReadPage | None]:
        faces: Faces = "all" if task.entry.name is None else "clear"
        return task, read_page(model.engine(), task.job, faces, task.drawn) if task.job else None

    watch(Progress("Reading files", done, tally.new_or_changed))
    for batch in gathered(in_order(work, tasks()), SAVED_TOGETHER):
        done += sum(read is None for _, read in batch)
        tally.pages_read += sum(read is not None for _, read in batch)
        steady = [(task, read) for task, read in batch if _is_unchanged(task.entry)]
        with store.writing(model) as db:
            saver = Saver(db, model.card)
            for task, read in steady:
                if read:
                    saver.page(task, read)
                else:
                    saver.end(task)
            if any(saver.people):
                recentre(db, saver.people, model.card.centres)
            if saver.faces:
                db.execute("UPDATE about SET suggested = NULL")
        suggestions.refresh(saver.faces)
        watch(Progress("Reading files", done, tally.new_or_changed))


def _is_unchanged(entry: Entry) -> bool:
    """A file that is still being copied is left to the next pass."""
    with suppress(OSError):
        return Entry.of(entry.path, entry.name) == entry
    return False


def _sweep(store: Store, walk: Walk) -> int:
    """Note what could not be listed, and what is gone. Returns the number of files that are."""
    seen = {os.fsencode(path) for path in (*(entry.path for entry in walk.entries), *walk.problems)}
    with store.reading() as db:
        rows = db.execute("SELECT path, content FROM file WHERE NOT is_missing").fetchall()
    here = {content for path, content in rows if path in seen}
    gone = [
        (path, content)
        for path, content in rows
        if path not in seen
        and (store.folders.hold(path) or content in here)  # a whole folder may have been moved
        and not os.path.isfile(path)
    ]
    with store.writing() as db:
        for path, problem in walk.problems.items():
            note_problem(db, path, problem)
        db.executemany("UPDATE file SET is_missing = 1, problem = NULL WHERE path = ?", [x[:1] for x in gone])
        replaced = [(path,) for path, content in gone if content is None or content in here]
        db.executemany("DELETE FROM file WHERE path = ?", replaced)
        mark_missing(db, [content for _, content in gone])
    return len(gone) - len(replaced)
