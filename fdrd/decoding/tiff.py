"""TIFF: many pages, and many kinds of sample."""

from functools import partial
from typing import BinaryIO

import numpy as np
from PIL import Image
from PIL import TiffImagePlugin as tiff

from fdrd.core.arrays import Pixels
from fdrd.decoding.appearance import shown
from fdrd.decoding.pages import MAX_PAGES, Page, Pages
from fdrd.decoding.rasters import nearly_black, through_opencv

STARTS = tuple(tiff.PREFIXES)
SUBFILE_TYPE, NOT_A_PAGE = 254, 0b101  # a smaller copy of another page, or a mask
WHITE_IS_ZERO, RGB = 0, 2
Tags = tiff.ImageFileDirectory_v2


def tiff_pages(file: BinaryIO) -> Pages:
    frames = list(enumerate(_directories(file)))
    pages = [(frame, tags) for frame, tags in frames if not tags.get(SUBFILE_TYPE, 0) & NOT_A_PAGE]
    if not pages:
        raise ValueError("it holds no page of full size")

    def page(place: int) -> Page:
        frame, tags = pages[place]
        if tiff.IMAGEWIDTH not in tags or tiff.IMAGELENGTH not in tags:
            raise ValueError("this page has no size")
        return Page(tags[tiff.IMAGEWIDTH] * tags[tiff.IMAGELENGTH], partial(_decode, file, frame, tags))

    return Pages(len(pages), page)


def _directories(file: BinaryIO) -> list[Tags]:
    """Pillow's own count of frames fails on a kind of sample that it cannot decode."""
    file.seek(0)
    header = file.read(16)
    header = header if b"+" in header[2:4] else header[:8]  # BigTIFF's is longer
    found: dict[int, Tags] = {}
    offset = Tags(header).next
    while offset and offset not in found and len(found) <= 4 * MAX_PAGES:
        file.seek(offset)
        found[offset] = tags = Tags(header)
        tags.next = 0  # which it stays if the file ends within the directory
        tags.load(file)
        offset = tags.next
    return list(found.values())


def _decode(file: BinaryIO, frame: int, tags: Tags) -> Pixels:
    """Both libraries turn a TIFF upright themselves."""
    deep = int(np.max(tags.get(tiff.BITSPERSAMPLE, 1))) > 8
    photometric = tags.get(tiff.PHOTOMETRIC_INTERPRETATION)
    pixels = _through_pillow(file, frame, deep and photometric == RGB)
    if pixels is None:
        pixels = through_opencv(file, frame, tags.get(tiff.ICCPROFILE))
    return 255 - pixels if deep and photometric == WHITE_IS_ZERO else pixels  # neither inverts these


def _through_pillow(file: BinaryIO, frame: int, deep_colour: bool) -> Pixels | None:
    """None if it cannot read the samples or the tags, or keeps too few of the bits."""
    try:
        image = Image.open(file, formats=["TIFF"])
        image.seek(frame)
    except Exception:  # Pillow's parsers raise errors of many kinds
        return None
    try:
        image.load()
    except OSError, MemoryError:  # the pixels are damaged, and OpenCV would make some up
        raise
    except Exception:  # it reads the EXIF last
        return None
    return None if deep_colour and nearly_black(image) else shown(image)
