"""Reading a picture as it looks in a viewer: upright, 8-bit sRGB, on white."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from fdrd.core.arrays import Pixels
from fdrd.decoding import tiff
from fdrd.decoding.appearance import orientation_of, shown, upright
from fdrd.decoding.memory import room_for
from fdrd.decoding.pages import MAX_PAGES, MAX_PIXELS, BadPicture, Page, Pages, too_large
from fdrd.decoding.rasters import raster_pages

__all__ = ["BadPicture", "Picture", "Pixels", "count_pages", "read_picture", "reading"]

Picture = str | Path | bytes | Image.Image | NDArray[Any]
FORMATS = "JPEG, PNG, TIFF, PDF, HEIC, JPEG 2000, WebP, AVIF, BMP, GIF or PPM"


def read_picture(picture: Picture, page: int = 1) -> Pixels:
    """A file, its bytes, a PIL image or an RGB, RGBA or grey array, as (height, width, 3)."""
    with reading(picture, page) as pixels:
        return pixels


@contextmanager
def reading(picture: Picture, page: int = 1) -> Iterator[Pixels]:
    """The same, for threads: while these pixels are in use, others wait for memory. Do not nest it."""
    with ExitStack() as stack:
        with _explained():
            pages = _pages(picture, stack)
            if not 1 <= page <= pages.count:
                raise BadPicture(f"it has no page {page}, as the last is {pages.count}")
            chosen = pages.at(page - 1)
            if chosen.pixel_count > MAX_PIXELS:
                raise too_large()
            if not chosen.pixel_count:
                raise BadPicture("the picture has no pixels")
            stack.enter_context(room_for(chosen.pixel_count))
            pixels = chosen.decode()
        yield pixels


def count_pages(picture: Picture) -> int:
    with ExitStack() as stack, _explained():
        return _pages(picture, stack).count


def _pages(picture: Picture, stack: ExitStack) -> Pages:
    if isinstance(picture, Image.Image | np.ndarray):
        return Pages(1, lambda _: _in_memory(picture))
    # Given a path, Pillow maps an uncompressed TIFF into memory, and scrambles one that is turned.
    file: BinaryIO = io.BytesIO(picture) if isinstance(picture, bytes) else Path(picture).open("rb")  # noqa: SIM115
    start = stack.enter_context(file).read(1024)
    if start.startswith(tiff.STARTS):
        pages = tiff.tiff_pages(file)
    elif start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-"):
        from fdrd.decoding.pdf import pdf_pages

        pages = pdf_pages(file)
    else:
        pages = raster_pages(file)
    if pages.count > MAX_PAGES:
        raise BadPicture(f"more than {MAX_PAGES:,} pages; split it")
    return pages


def _in_memory(picture: Image.Image | NDArray[Any]) -> Page:
    if isinstance(picture, np.ndarray):
        colour = picture.ndim == 3 and picture.shape[2] in (3, 4)
        if picture.dtype != np.uint8 or not (picture.ndim == 2 or colour):
            raise BadPicture(
                f"a {picture.dtype} array of shape {picture.shape}; pass uint8 of shape "
                "(height, width), or (height, width, 3 or 4) in RGB order"
            )
        return Page(picture.shape[0] * picture.shape[1], lambda: shown(Image.fromarray(picture)))

    def decode() -> Pixels:
        picture.load()
        return upright(shown(picture), orientation_of(picture))

    return Page(picture.width * picture.height, decode)


@contextmanager
def _explained() -> Iterator[None]:
    """Whatever a file does to a decoder is that file's fault, and must not end a batch."""
    try:
        yield
    except BadPicture:
        raise
    except Image.DecompressionBombError:
        raise too_large() from None
    except UnidentifiedImageError:
        raise BadPicture(f"empty, damaged, or not a {FORMATS} file") from None
    except MemoryError:
        raise BadPicture("there is not enough free memory to read it") from None
    except Exception as error:
        raise BadPicture(getattr(error, "strerror", None) or f"damaged or cut off: {error}") from None
