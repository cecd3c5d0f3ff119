"""What a Collection returns. The command line and the HTTP API give the same as JSON."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from fdrd.core.errors import UserError

State = Literal["open", "unknown", "confirmed", "not-a-face", "removed"]
Who = int | str  # a person's id, or name
Edges = tuple[int, int, int, int]  # left, top, right and bottom, in the page's pixels


class NotFound(UserError):
    """No face, page or person has that id or name."""


@dataclass(frozen=True)
class Part[Item]:
    """Of a longer list."""

    items: list[Item]
    total: int


@dataclass(frozen=True)
class Face:
    id: int
    file: str | None  # None if its original has not been seen
    page: int | None  # its number in the file
    page_id: int | None
    box: Edges | None
    modality: str
    flaw: str | None
    verdict: State
    person: int | None
    name: str | None
    authority: str | None
    suggestion: int | None  # the most probable person, however improbable
    suggested_name: str | None
    probability: float
    group: int | None
    is_portrait: bool
    is_missing: bool  # its file is gone
    awaits_original: bool  # it has only an earlier model's features


@dataclass(frozen=True)
class Candidate:
    person: int
    name: str
    probability: float
    pictures: list[int]  # some of the person's faces, portraits first


@dataclass(frozen=True)
class Review:
    face: Face
    candidates: list[Candidate]
    rejected: dict[int, str]  # names, by id


@dataclass(frozen=True)
class Person:
    id: int
    name: str
    authority: str | None
    authority_url: str | None
    portraits: int
    confirmed: int  # faces in scans
    suggested: int
    needs_portraits: bool
    cover: int | None  # a face


@dataclass(frozen=True)
class Page:
    id: int
    file: str | None
    number: int
    width: int
    height: int
    faces: int


@dataclass(frozen=True)
class Skipped:
    file: str
    cause: str
    page_id: int | None  # if it could be read, so that a face can be drawn on it


@dataclass(frozen=True)
class Group:
    id: int
    size: int
    faces: list[int]


@dataclass(frozen=True)
class Action:
    """A verdict that was given, or undone."""

    id: int
    faces: list[int]
    person: int | None
    name: str | None


@dataclass(frozen=True)
class Lookalike:
    face: Face
    score: float  # a cosine


@dataclass(frozen=True)
class Sought:
    """One face of a picture that was searched for."""

    box: Edges
    flaw: str | None
    thumbnail: str  # a data URL
    candidates: list[Candidate]
    lookalikes: list[Lookalike]


@dataclass(frozen=True)
class Counts:
    people: int
    open: int
    unknown: int
    confirmed: int  # faces in scans


@dataclass(frozen=True)
class ModelState:
    model: str
    next_model: str | None
    awaiting_originals: int  # faces
    people_awaiting: list[str]  # who have no picture under the new model, and so hold the change back


@dataclass(frozen=True)
class Progress:
    task: str
    done: int = 0
    total: int = 0  # 0 if it cannot be told


Watch = Callable[[Progress], None]


def unwatched(_: Progress) -> None:
    pass
