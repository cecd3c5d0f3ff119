"""What every reader of a format gives: pages, whose size is known before they are decoded."""

from collections.abc import Callable
from dataclasses import dataclass

from fdrd.core.arrays import Pixels
from fdrd.core.errors import UserError

MAX_PIXELS = 200_000_000  # of a page
MAX_PAGES = 10_000  # of a file


class BadPicture(UserError):
    """One picture cannot be used. The others in a batch can."""


@dataclass(frozen=True)
class Page:
    pixel_count: int
    decode: Callable[[], Pixels]


@dataclass(frozen=True)
class Pages:
    count: int
    at: Callable[[int], Page]  # from 0


def too_large() -> BadPicture:
    return BadPicture(f"larger than {MAX_PIXELS // 10**6} megapixels; scale it down")
