"""From a page's pixels to what a collection keeps of it."""

from dataclasses import dataclass, field, replace

from fdrd.alignment.faces import Box, rescale, resize, turn
from fdrd.alignment.images import BadPicture
from fdrd.core.arrays import Pixels
from fdrd.inference.choosing import Faces, NoFace
from fdrd.inference.engine import Cut, Engine, Job, jpeg, searching
from fdrd.inference.results import Embedding

PREVIEW, THUMBNAIL = 1400, 176  # pixels. A review shows these, and so never waits for a large scan
HEAD = 1.3  # a thumbnail's side, in faces. A caricature's hair and ears lie outside its box


@dataclass
class ReadPage:
    size: tuple[int, int] | None = None  # None if it could not be decoded
    preview: bytes = b""
    found: list[Embedding] = field(default_factory=list)
    boxed: dict[Box, Embedding] = field(default_factory=dict)
    problem: str | None = None


def read_page(engine: Engine, job: Job, faces: Faces | None, boxes: tuple[Box, ...] = ()) -> ReadPage:
    """The detector's `faces`, if any are wanted, and those in `boxes`."""
    page, found, boxed = ReadPage(), [], {}
    try:
        with searching(job) as pixels:
            height, width = pixels.shape[:2]
            page.size = width, height
            for box in boxes:
                is_whole = box == (0, 0, width, height)  # it was enrolled as cropped
                try:
                    given = replace(job.given, box=None if is_whole else box)
                    boxed[box] = engine.cuts(pixels, given, "whole")[0]
                except BadPicture as problem:
                    page.problem = None if faces else str(problem)
            if faces:
                page.preview = jpeg(rescale(pixels, min(PREVIEW / max(height, width), 1)), 75)
                try:
                    found = engine.cuts(pixels, job.given, faces)
                except BadPicture as problem:
                    page.problem = _problem_with(problem, faces)
            cuts = [*found, *boxed.values()]
            thumbnails = [_thumbnail(pixels, cut) for cut in cuts]
    except BadPicture as problem:
        return ReadPage(problem=str(problem))
    embedded = [replace(engine.embed(job, cut), thumbnail=x) for cut, x in zip(cuts, thumbnails, strict=True)]
    page.found, page.boxed = embedded[: len(found)], dict(zip(boxed, embedded[len(found) :], strict=True))
    return page


def _problem_with(problem: BadPicture, faces: Faces) -> str | None:
    """A scan may well show nobody."""
    if faces == "all" and isinstance(problem, NoFace):
        return None
    return without_remedy(problem)


def without_remedy(problem: BadPicture) -> str:
    """For the page, which has none of the options that a remedy names."""
    return str(problem).partition(";")[0]


def head(pixels: Pixels, box: Box, heads: float = HEAD) -> Pixels:
    """A square round the face, moved and shrunk to lie within the page."""
    left, top, right, bottom = box
    height, width = pixels.shape[:2]
    side = max(min(round(heads * max(right - left, bottom - top)), width, height), 1)
    x = min(max(round((left + right - side) / 2), 0), width - side)
    y = min(max(round((top + bottom - side) / 2), 0), height - side)
    return pixels[y : y + side, x : x + side]


def _thumbnail(pixels: Pixels, cut: Cut) -> bytes:
    return jpeg(turn(resize(head(pixels, cut.box), THUMBNAIL, THUMBNAIL), cut.turns), 78)
