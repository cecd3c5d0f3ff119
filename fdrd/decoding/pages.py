"""What every reader of a format gives: pages, whose size is known before they are decoded."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fdrd.core.errors import UserError

Pixels = NDArray[np.uint8]  # (height, width, RGB)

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
