"""Adding named faces to a gallery, a few seconds' work at a time."""

import time
from collections import defaultdict
from pathlib import Path

from fdrd.alignment.faces import Face
from fdrd.alignment.images import BadPicture
from fdrd.core.files import digest
from fdrd.core.names import name_key
from fdrd.inference.bundle import Card
from fdrd.inference.choosing import Faces
from fdrd.inference.engine import Engine, Job, Outcome
from fdrd.inference.gallery import Gallery, count_repeat
from fdrd.inference.inputs import Batch, Input, picture_digest
from fdrd.inference.results import Embedding, Enrolment, Failure

SAVE_EVERY = 2  # seconds


def enrol(
    batch: Batch, store: Gallery, engine: Engine, card: Card, faces: Faces, flawed_too: bool
) -> Enrolment:
    """What is done stays if it is interrupted, and is skipped by the next attempt."""
    tally = Enrolment(failures=batch.failures, passed_over=batch.passed_over)
    owners, new = store.owners(card.model_id), {}
    for given, key in _uncontested(batch.inputs, tally.failures).items():
        if key in owners:
            count_repeat(tally, given.source, given.identity, owners[key])
        else:
            new[given] = key
    done: list[tuple[str, str, Embedding]] = []
    saved = time.monotonic()
    try:
        for job, outcome in engine.run(list(new), faces, every_page=False):
            if isinstance(face := judged(job, outcome, flawed_too), Failure):
                tally.failures.append(face)
            else:
                done.append((job.given.identity, new[job.given], face))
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


def _uncontested(inputs: list[Input], failures: list[Failure]) -> dict[Input, str]:
    """Each input's key in a gallery. A face that comes under two names gets neither."""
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
    keys = {}
    for (content, page), group in on_page.items():
        for given in group:
            if rival := next((other for other in group if _contests(other, given)), None):
                reason = f"the same picture is also given as {rival.identity}; give each person's own box"
                failures.append(Failure(given.source, reason, given.page))
            elif given.box is None and page == 1:
                keys[given] = content
            else:
                keys[given] = digest(content, page, given.box and list(map(float, given.box)))
    return keys


def _contests(other: Input, given: Input) -> bool:
    if name_key(other.identity) == name_key(given.identity):
        return False
    if given.box is None or other.box is None:
        return given.box is None
    return Face(given.box, 1).coincides(Face(other.box, 1))
