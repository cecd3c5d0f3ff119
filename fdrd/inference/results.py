"""What a Recognizer returns."""

from collections import deque
from dataclasses import dataclass, field
from typing import Literal

from fdrd.alignment.faces import Box
from fdrd.core.names import UNKNOWN
from fdrd.decoding.pages import BadPicture
from fdrd.evaluation.vectors import Floats
from fdrd.inference.quality import Flaw

LIKELY = 0.5  # the probability from which a face that is not named is likely its first match


@dataclass(frozen=True)
class Failure:
    source: str
    reason: str
    page: int | None = None  # of a file that has several

    def __str__(self) -> str:
        return f"{place_of(self.source, self.page)}: {self.reason}"


def place_of(source: str, page: int | None) -> str:
    return source if page is None else f"{source}, page {page}"


@dataclass
class Report[Result]:
    """One bad picture does not stop a batch. It is named here."""

    results: list[Result] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    passed_over: list[Failure] = field(default_factory=list)  # what was not meant as a picture, such as notes
    pending: deque[str] = field(default_factory=deque)  # pictures still to do, while the batch runs

    def require_a_result(self) -> None:
        """Of a batch of one picture."""
        if not self.results:
            raise BadPicture("; ".join(x.reason for x in self.failures + self.passed_over))


@dataclass(frozen=True, eq=False)
class Embedding:
    source: str  # a path, or "picture 3" for the third input if that was not a file
    box: Box
    modality: str
    features: Floats = field(repr=False)  # unit length
    thumbnail: bytes = field(repr=False)  # the crop, as a small JPEG
    page: int = 1
    page_count: int = 1
    flaw: Flaw | None = None  # why the face cannot be judged

    @property
    def place(self) -> str:
        return place_of(self.source, self.page if self.page_count > 1 else None)


@dataclass(frozen=True)
class Verification:
    same: bool
    score: float  # a cosine
    threshold: float  # 1 if either face has a flaw
    flaws: tuple[Flaw | None, Flaw | None] = (None, None)


@dataclass(frozen=True)
class Match:
    identity: str
    score: float  # the cosine to the nearest of the person's centres
    probability: float  # that it is this person, if half of all faces are of strangers


@dataclass(frozen=True)
class Identification:
    face: Embedding
    matches: list[Match]  # the most probable first, whether or not it gets the name
    threshold: float  # the score that this face's first match needs; 1 if the face has a flaw

    @property
    def known(self) -> bool:
        return self.matches[0].score > self.threshold

    @property
    def identity(self) -> str:
        return self.matches[0].identity if self.known else UNKNOWN

    @property
    def status(self) -> Literal["named", "likely", "unknown"] | Flaw:
        if self.known:
            return "named"
        return self.face.flaw or ("likely" if self.matches[0].probability >= LIKELY else "unknown")


@dataclass
class Enrolment:
    added: int = 0
    skipped: int = 0  # there already
    failures: list[Failure] = field(default_factory=list)
    passed_over: list[Failure] = field(default_factory=list)
    created: bool = False  # whether the gallery is new
