"""What a Recognizer returns."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

from fdrd.alignment.faces import Box
from fdrd.evaluation.vectors import Floats

UNKNOWN = "unknown"
Result = TypeVar("Result")


@dataclass(frozen=True)
class Failure:
    source: str
    reason: str


@dataclass
class Report(Generic[Result]):
    """One bad picture does not stop a batch. It is named here."""

    results: list[Result] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Embedding:
    source: str  # a path, or "picture 3" for the third input if that was not a file
    box: Box
    modality: str
    features: Floats = field(repr=False)  # unit length
    thumbnail: bytes = field(repr=False)  # the crop, as a small JPEG


@dataclass(frozen=True)
class Verification:
    same: bool
    score: float  # a cosine
    threshold: float


@dataclass(frozen=True)
class Match:
    identity: str
    score: float


@dataclass(frozen=True)
class Identification:
    face: Embedding
    matches: list[Match]  # the best first, whether or not they pass the threshold
    threshold: float

    @property
    def known(self) -> bool:
        return self.matches[0].score > self.threshold

    @property
    def identity(self) -> str:
        return self.matches[0].identity if self.known else UNKNOWN


@dataclass
class Enrolment:
    added: int = 0
    skipped: int = 0  # there already
    failures: list[Failure] = field(default_factory=list)
