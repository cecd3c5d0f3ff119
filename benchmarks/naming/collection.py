"""The archivist's job, from files: people enrolled by their portraits, and their caricatures asked about."""

import shutil
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from benchmarks.detection import inked
from fdrd import Recognizer
from fdrd.alignment.images import read_picture
from fdrd.core import layout
from fdrd.core.manifest import Manifest
from fdrd.core.names import in_dev_half
from fdrd.core.packed import Packed
from fdrd.inference.gallery import Gallery
from fdrd.inference.results import Embedding, Identification

FAR, PORTRAITS, CARICATURES, LINE_ART = 0.02, 5, 4, 2  # the last three are pictures of each person
CASES = ((1, "caricatures"), (3, "caricatures"), (3, "line art"), (5, "caricatures"))  # by portraits
Case = tuple[int, str]


@dataclass(frozen=True)
class Half:
    name: str
    opposite: str  # the half on which its adapter was fitted
    people: dict[str, dict[str, list[Path]]]  # person -> portraits, caricatures or line art -> files


@dataclass(frozen=True)
class Answer:
    """About one picture. Both are None if it showed no face."""

    case: Case
    person: str
    enrolled: Identification | None = None
    as_stranger: Identification | None = None  # with that person out of the gallery

    @property
    def is_first(self) -> bool:
        return bool(self.enrolled and self.enrolled.matches[0].identity == self.person)


def halves(scratch: Path) -> list[Half]:
    """A seeded draw of each person's pictures, written out as files."""
    manifest, pictures = Manifest.load(layout.LABELS), Packed(layout.PICTURES)
    found, random = [Half("dev", "other", {}), Half("other", "dev", {})], np.random.default_rng(0)
    (folder := scratch / "pictures").mkdir()

    def drawn(person: str, modality: int, count: int) -> list[Path]:
        files = []
        for row in random.permutation(manifest.rows(modality, [person]))[:count]:
            files.append(folder / f"{row}{Path(manifest.paths[row]).suffix}")
            files[-1].write_bytes(pictures[row])
        return files

    for person in manifest.people:
        portraits, caricatures = drawn(person, 1, PORTRAITS), drawn(person, 0, CARICATURES)
        line_art = [file.with_name(f"inked-{file.stem}.png") for file in caricatures[:LINE_ART]]
        for source, target in zip(caricatures, line_art, strict=False):
            inked(Image.fromarray(read_picture(source))).save(target)
        own = {"portraits": portraits, "caricatures": caricatures, "line art": line_art}
        found[not in_dev_half(person)].people[person] = own
    return found


def answers_of(recognizer: Recognizer, half: Half, gallery: Path) -> list[Answer]:
    asked = [file for own in half.people.values() for file in own["caricatures"] + own["line art"]]
    faces = {Path(face.source): face for face in recognizer.embed(asked).results}
    answers = []
    for case in CASES:
        portraits, kind = case
        recognizer.enroll({name: own["portraits"][:portraits] for name, own in half.people.items()}, gallery)
        for name, own in half.people.items():
            found = [faces[x] for x in own[kind] if x in faces]
            answers += [Answer(case, name, *both) for both in asked_twice(recognizer, gallery, name, found)]
            answers += [Answer(case, name)] * (len(own[kind]) - len(found))
    return answers


def asked_twice(
    recognizer: Recognizer, gallery: Path, person: str, faces: list[Embedding]
) -> list[tuple[Identification, Identification]]:
    """For each of a person's faces: with that person enrolled, and as a stranger."""
    without = shutil.copyfile(gallery, gallery.with_suffix(".without"))
    Gallery(without).remove(*{person} & Gallery(without).people().keys())
    inside, outside = (recognizer.match(faces, x, far=FAR) for x in (gallery, without))
    return list(zip(inside, outside, strict=True))


def figures(answers: list[Answer]) -> list[dict[str, Any]]:
    """Strangers are counted among the faces that were found, and all else among the pictures."""
    by_case = defaultdict(list)
    for answer in answers:
        by_case[answer.case].append(answer)
    rows = []
    for case, own in by_case.items():
        first = np.array([x.is_first for x in own])
        status = np.array([x.enrolled.status if x.enrolled else "" for x in own])
        strangers = [x.as_stranger.known for x in own if x.as_stranger]
        likely = {"likely_rightly": percent(first & (status == "likely"))}
        rows.append(row_of(case, status != "", first, status == "named", strangers) | likely)
    return rows


def row_of(case: Case, found: Any, first: Any, named: Any, strangers_named: Any) -> dict[str, Any]:
    """From arrays of truth values."""
    return {
        "portraits": case[0],
        "asked": case[1],
        "pictures": len(found),
        "found": percent(found),
        "rank1": percent(first),
        "named_rightly": percent(first & named),
        "named_wrongly": percent(~first & named),
        "strangers_named": percent(strangers_named),
    }


def percent(truths: Any) -> float:
    return round(100 * float(np.mean(truths)), 2)
