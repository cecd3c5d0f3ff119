"""Which pages of the folders' files are still to be read."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from fdrd.alignment.faces import Box
from fdrd.alignment.sheets import is_sheet
from fdrd.collection.folders import Entry
from fdrd.collection.store import Store
from fdrd.core.files import sha256
from fdrd.core.names import name_key, text_of
from fdrd.inference.database import column, is_gallery, value
from fdrd.inference.engine import Job, jobs_of
from fdrd.inference.inputs import Input
from fdrd.inference.records import Names


@dataclass(frozen=True)
class Task:
    """One page to read or, with no `job`, the end of a file."""

    entry: Entry
    content: str | None = None
    job: Job | None = None
    drawn: tuple[Box, ...] = ()  # faces that were drawn on this page before the file changed
    problem: str | None = None  # why the file is skipped


def changed(store: Store, entries: list[Entry]) -> list[Entry]:
    with store.reading() as db:
        stamps = dict(db.execute("SELECT path, stamp FROM file WHERE NOT is_missing"))
    return [entry for entry in entries if stamps.get(os.fsencode(entry.path)) != entry.mark]


def portrait_ends(store: Store, entries: list[Entry]) -> list[Task]:
    """Less those of erased people. A picture that comes under two names gets neither."""
    ends = list(map(_hashed, entries))
    names: dict[str | None, set[str]] = defaultdict(set)
    with store.reading() as db:
        find = cache(Names(db).find_or_former)
        erased = set(column(db, "SELECT digest FROM content WHERE is_erased"))
        gone = {x.entry.name for x in ends if x.content in erased and not find(x.entry.name or "")}
    ends = [end for end in ends if end.entry.name not in gone]
    for end in ends:
        names[end.content].add(name_key(end.entry.name or ""))
    contested = "the same picture lies in another person's folder"
    return [replace(x, problem=contested) if x.content and len(names[x.content]) > 1 else x for x in ends]


def tasks_of(store: Store, portraits: list[Task], scans: list[Entry]) -> Iterator[Task]:
    """Scans are hashed only when their turn comes."""
    for end in portraits:
        yield from _with_pages(store, end)
    for entry in scans:
        yield from _with_pages(store, _hashed(entry))


def _hashed(entry: Entry) -> Task:
    try:
        if is_sheet(entry.path) or is_gallery(entry.path):
            return Task(entry, problem="one of fdrd's own outputs")
        return Task(entry, sha256(entry.path))
    except OSError as error:
        return Task(entry, problem=error.strerror or str(error))


def _with_pages(store: Store, end: Task) -> Iterator[Task]:
    path, is_scan = end.entry.path, end.entry.name is None
    with store.reading() as db:
        is_read = value(db, f"SELECT as_{end.entry.role} FROM content WHERE digest = ?", end.content)
        searched = column(
            db,
            "SELECT number FROM page JOIN content ON content = content.id WHERE digest = ? AND is_searched",
            end.content,
        )
        drawn = db.execute(
            "SELECT page, x0, y0, x1, y1 FROM file"
            " JOIN face ON face.content = coalesce(earlier, file.content) WHERE path = ? AND is_drawn",
            [os.fsencode(path)],
        ).fetchall()
    if not (end.problem or is_read):
        for job in jobs_of(input_of(path), every_page=is_scan):
            if not (is_scan and job.page in searched):
                yield replace(end, job=job, drawn=tuple(row[1:] for row in drawn if row[0] == job.page))
    yield end


def input_of(path: Path, modality: str | None = None) -> Input:
    return Input(text_of(path), path, modality)
