"""PDF, through PDFium."""

import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import BinaryIO

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from fdrd.core.arrays import Pixels
from fdrd.decoding.pages import MAX_PIXELS, BadPicture, Page, Pages

DRAWN = 300 / 72  # pixels to a point, for a page that is more than a scan
MOST_PIXELS = 0.75 * MAX_PIXELS  # a poster is drawn no larger
_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe in threads, even on different documents


def pdf_pages(file: BinaryIO) -> Pages:
    def page(place: int) -> Page:
        with _opened(file) as document, closing(document[place]) as sheet:
            width, height = sheet.get_size()
            scale = min(_scan_scale(sheet) or DRAWN, math.sqrt(MOST_PIXELS / (width * height)))
        scale *= 1 - 1e-6  # sides are rounded up, which would add a pixel to a scan and blur it
        return Page(round(width * height * scale**2), partial(_draw, file, place, scale))

    with _opened(file) as document:
        return Pages(len(document), page)


def _scan_scale(sheet: pdfium.PdfPage) -> float | None:
    """The scale at which a scan keeps its own pixels. None if the page has more than pictures and OCR."""
    scales, covered = [], 0.0
    for part in sheet.get_objects(max_depth=1):
        if isinstance(part, pdfium.PdfImage):
            left, bottom, right, top = part.get_bounds()
            area = max((right - left) * (top - bottom), 1e-6)
            scales.append((area, math.sqrt(math.prod(part.get_px_size()) / area)))
            covered += area
        elif part.type != raw.FPDF_PAGEOBJ_TEXT or (
            raw.FPDFTextObj_GetTextRenderMode(part) != raw.FPDF_TEXTRENDERMODE_INVISIBLE
        ):
            return None
    return max((scale for area, scale in scales if area >= covered / 100), default=None)


def _draw(file: BinaryIO, place: int, scale: float) -> Pixels:
    with (
        _opened(file) as document,
        closing(document[place]) as sheet,
        closing(sheet.render(scale, rev_byteorder=True)) as bitmap,
    ):
        return np.array(bitmap.to_numpy()[..., :3])


@contextmanager
def _opened(file: BinaryIO) -> Iterator[pdfium.PdfDocument]:
    with _ONE_AT_A_TIME:
        try:
            document = pdfium.PdfDocument(file)
        except pdfium.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_PASSWORD:
                raise BadPicture("this PDF needs a password; save a copy without one") from None
            raise
        with closing(document):
            yield document
