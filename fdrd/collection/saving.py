"""Writing pages that have been read into the gallery, within one transaction."""

import os
from pathlib import Path

from fdrd.alignment.faces import Face
from fdrd.collection.planning import Task
from fdrd.collection.reading import ReadPage
from fdrd.inference import records
from fdrd.inference.bundle import Card
from fdrd.inference.database import AMONG, Database, listed, value
from fdrd.inference.gallery import Origin, enrol_face
from fdrd.inference.index import unpacked
from fdrd.inference.results import Embedding, Enrolment

SAME_FACE = 0.85  # a cosine that only the same drawing reaches, saved or scanned again
LONGEST_PROBLEM = 1000  # characters, for a file of many damaged pages


class Saver:
    def __init__(self, db: Database, card: Card) -> None:
        self._db, self._card, self._names = db, card, records.Names(db)
        self.faces: list[int] = []  # of scans, which need suggestions
        self.people: list[int | None] = []  # whose pictures have changed

    def page(self, task: Task, read: ReadPage) -> None:
        assert task.content
        assert task.job
        db, name, number = self._db, task.entry.name, task.job.page
        content = records.content_id(db, task.content)
        records.locate(db, task.entry.path, content)
        if read.size:
            page = value(
                db,
                "INSERT INTO page (content, number, width, height, is_searched) VALUES (?, ?, ?, ?, ?)"
                " ON CONFLICT DO UPDATE SET is_searched = is_searched OR excluded.is_searched RETURNING id",
                *(content, number, *read.size, name is None),
            )
            db.execute("REPLACE INTO preview VALUES (?, ?)", [page, read.preview])
        earlier = value(db, "SELECT earlier FROM file WHERE path = ?", os.fsencode(task.entry.path))
        problem = read.problem
        for place, found in enumerate(read.found):
            carried = self._carry(earlier, content, found)
            if name is None:
                self.faces.append(carried or self._scanned(task.content, content, found, is_main=not place))
            elif found.flaw and not carried:
                problem = f"the face is {found.flaw}, and cannot be judged"
            elif not carried:
                origin = Origin(task.content, task.content, None)
                model = self._card.model_id
                self.people.append(enrol_face(db, self._names, model, name, origin, found, Enrolment()))
        self.faces += filter(None, (self._carry(earlier, content, found) for found in read.boxed.values()))
        if problem:
            where = f"page {number}: " if number and task.job.page_count > 1 else ""
            self._note(content, task.entry.role, where + problem)

    def end(self, task: Task) -> None:
        db, entry = self._db, task.entry
        if task.problem or not task.content:
            note_problem(db, entry.path, task.problem)
            return
        content = records.content_id(db, task.content)
        records.locate(db, entry.path, content)
        earlier = value(db, "SELECT earlier FROM file WHERE path = ?", os.fsencode(entry.path))
        db.execute(f"UPDATE content SET as_{entry.role} = 1 WHERE id = ?", [content])
        problem = value(db, f"SELECT {entry.role}_problem FROM content WHERE id = ?", content)
        db.execute(
            "UPDATE file SET stamp = ?, earlier = NULL, problem = ? WHERE path = ?",
            [entry.mark, problem, os.fsencode(entry.path)],
        )
        if entry.name is not None:
            db.execute("UPDATE content SET is_erased = 0 WHERE id = ?", [content])
            if self._is_anothers(content, entry.name):
                note_problem(db, entry.path, "the same picture is already another person's")
        mark_missing(db, [content, earlier])

    def _is_anothers(self, content: int, name: str) -> bool:
        owners = {
            row[0] for row in self._db.execute("SELECT person FROM picture WHERE content = ?", [content])
        }
        return bool(owners) and self._names.find_or_former(name) not in owners

    def _scanned(self, digest: str, content: int, found: Embedding, is_main: bool) -> int:
        """A face that was enrolled before, even into format 1, is the same face."""
        db, face = self._db, records.face_at(self._db, content, found.page, found.box)
        for box in (found.box, None)[: 1 + is_main]:
            enrolled_by = records.enrolment_digest(digest, found.page, box)
            face = face or value(db, "SELECT id FROM face WHERE digest = ? AND content IS NULL", enrolled_by)
        if face is None:
            return records.add_face(db, self._card.model_id, content, found)
        if value(db, "SELECT digest FROM face WHERE id = ?", face):
            records.place_face(db, face, content, found)
        if found.modality != self._card.modalities[-1]:
            db.execute("UPDATE face SET is_portrait = 0 WHERE id = ? AND verdict = 'confirmed'", [face])
        return face

    def _carry(self, earlier: int | None, content: int, found: Embedding) -> int | None:
        """A file changes whenever a program tags it. Its faces are still the same, with their verdicts."""
        db, model = self._db, self._card.model_id
        if earlier in (None, content) or records.face_at(db, content, found.page, found.box):
            return None
        rows = db.execute(
            "SELECT face.id, person, vector, x0, y0, x1, y1 FROM face JOIN features ON face = face.id"
            " WHERE content = ? AND model = ?",
            [earlier, model],
        ).fetchall()
        if found.flaw:  # such faces all look alike
            rows = [row for row in rows if Face(row[3:], 1).coincides(Face(found.box, 1))]
        if not rows or (cosines := unpacked([row[2] for row in rows]) @ found.features).max() < SAME_FACE:
            return None
        face, person = rows[int(cosines.argmax())][:2]
        db.execute("DELETE FROM features WHERE face = ?", [face])
        db.execute("UPDATE face SET digest = NULL WHERE id = ?", [face])
        records.place_face(db, face, content, found)
        records.set_features(db, face, model, found)
        self.people.append(person)
        # A copy of the earlier content has lost this face, and must be read again.
        db.execute("UPDATE page SET is_searched = 0 WHERE content = ?", [earlier])
        db.execute("UPDATE content SET as_scan = 0, as_portrait = 0 WHERE id = ?", [earlier])
        db.execute("UPDATE file SET stamp = NULL WHERE content = ?", [earlier])
        return int(face)

    def _note(self, content: int, role: str, problem: str) -> None:
        before = value(self._db, f"SELECT {role}_problem FROM content WHERE id = ?", content) or ""
        if problem not in before and len(before) < LONGEST_PROBLEM:
            problems = "; ".join(filter(None, (before, problem)))
            self._db.execute(f"UPDATE content SET {role}_problem = ? WHERE id = ?", [problems, content])


def note_problem(db: Database, path: Path, problem: str | None) -> None:
    """Such a file is tried again in every pass."""
    db.execute(
        "INSERT INTO file (path, problem) VALUES (?, ?)"
        " ON CONFLICT DO UPDATE SET problem = excluded.problem, stamp = NULL, is_missing = 0",
        [os.fsencode(path), problem],
    )


def mark_missing(db: Database, contents: list[int | None]) -> None:
    """Faces whose files are all gone leave the review, and keep their verdicts."""
    is_there = "EXISTS (SELECT 1 FROM file WHERE file.content = face.content AND NOT file.is_missing)"
    flipped = db.execute(
        "UPDATE face SET is_missing = NOT is_missing, suggestion = NULL, probability = 0"
        f" WHERE content {AMONG} AND is_missing = {is_there}",
        [listed(contents)],
    )
    if flipped.rowcount:
        db.execute("UPDATE about SET suggested = NULL")
