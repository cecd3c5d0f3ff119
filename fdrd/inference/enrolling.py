"""Adding named faces to a gallery, a few seconds' work at a time."""

import time
from collections import defaultdict
from pathlib import Path

from fdrd.alignment.faces import Face
from fdrd.alignment.images import BadPicture
from fdrd.core.names import name_key
from fdrd.inference.bundle import Card
from fdrd.inference.choosing import Faces
from fdrd.inference.engine import Engine, Job, Outcome
from fdrd.inference.gallery import Gallery, Origin, count_repeat
from fdrd.inference.inputs import Batch, Input, picture_digest
from fdrd.inference.records import enrolment_digest
from fdrd.inference.results import Embedding, Enrolment, Failure

SAVE_EVERY = 2  # seconds


def enrol(
    batch: Batch, store: Gallery, engine: Engine, card: Card, faces: Faces, flawed_too: bool
) -> Enrolment:
    """What is done stays if it is interrupted, and is skipped by the next attempt."""
    tally = Enrolment(failures=batch.failures, passed_over=batch.passed_over)
    (owners, placed), new, repeats = store.owners(card.model_id), {}, []
    for given, origin in _uncontested(batch.inputs, tally.failures).items():
        if origin.digest in placed and name_key(owners[origin.digest]) == name_key(given.identity):
            repeats.append(origin)
        else:  # a face is read again if the gallery lacks its place, or its features under this model
            new[given] = origin
    if repeats:
        tally.skipped += len(repeats)
        store.locate(repeats)
    done: list[tuple[str, Origin, Embedding]] = []
    saved = time.monotonic()
    try:
        for job, outcome in engine.run(list(new), faces, every_page=False):
            given, face = job.given, judged(job, outcome, flawed_too)
            if isinstance(face, Embedding):
                done.append((given.identity, new[given], face))
            elif owner := owners.get(new[given].digest):
                count_repeat(tally, given.source, given.identity, owner)
            else:
                tally.failures.append(face)
            if done and time.monotonic() - saved > SAVE_EVERY:
                store.add(card.model_id, card.centres, done, tally)
                done, saved = [], time.monotonic()
    finally:
        if done:
            store.add(card.model_id, card.centres, done, tally)
    return tally


def judged(job: Job, outcome: Outcome, flawed_too: bool = False) -> Embedding | Failure:
    """The face to enrol, or why there is none."""
    if isinstance(outcome, Failure):
        return outcome
    face = outcome[0]
    return (
        job.failure(f"the face is {face.flaw}, and cannot be judged")
        if face.flaw and not flawed_too
        else face
    )


def _uncontested(inputs: list[Input], failures: list[Failure]) -> dict[Input, Origin]:
    """A face that comes under two names gets neither."""
    files: dict[str | Path, str] = {}
    on_page: dict[tuple[str, int], list[Input]] = defaultdict(list)
    for given in inputs:
        try:
            if not isinstance(given.picture, str | Path):
                content = picture_digest(given.picture)
            elif not (content := files.get(given.picture, "")):
                content = files[given.picture] = picture_digest(given.picture)
            on_page[content, given.page or 1].append(given)
        except (OSError, BadPicture) as problem:
            failures.append(Failure(given.source, getattr(problem, "strerror", None) or str(problem)))
    origins = {}
    for (content, page), group in on_page.items():
        for given in group:
            if rival := next((other for other in group if _contests(other, given)), None):
                reason = f"the same picture is also given as {rival.identity}; give each person's own box"
                failures.append(Failure(given.source, reason, given.page))
            else:
                path = Path(given.picture).resolve() if isinstance(given.picture, str | Path) else None
                origins[given] = Origin(enrolment_digest(content, page, given.box), content, path)
    return origins


def _contests(other: Input, given: Input) -> bool:
    if name_key(other.identity) == name_key(given.identity):
        return False
    if given.box is None or other.box is None:
        return given.box is None
    return Face(given.box, 1).coincides(Face(other.box, 1))
