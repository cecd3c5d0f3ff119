"""Contact sheets: crops in a grid, each with a caption."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from PIL import Image, ImageDraw, PngImagePlugin

from fdrd.core.arrays import Pixels

TILE = 160
CAPTION = 30
MARK = "A contact sheet by fdrd"  # so that one is never taken for a picture to search


def contact_sheet(tiles: Sequence[tuple[Pixels, str]], columns: int = 10) -> Image.Image:
    rows = -(-len(tiles) // columns)
    sheet = Image.new("RGB", (columns * TILE, rows * (TILE + CAPTION)), "white")
    for number, (pixels, caption) in enumerate(tiles):
        tile = Image.new("RGB", (TILE, TILE + CAPTION), "white")
        tile.paste(Image.fromarray(pixels).resize((TILE, TILE)))
        ImageDraw.Draw(tile).text((2, TILE), caption, fill="black", spacing=2)
        sheet.paste(tile, (number % columns * TILE, number // columns * (TILE + CAPTION)))
    return sheet


def save_sheet(sheet: Image.Image, file: Path | BinaryIO, kind: str = "JPEG") -> None:
    (text := PngImagePlugin.PngInfo()).add_text("Comment", MARK)
    sheet.save(file, kind, quality=90, comment=MARK, pnginfo=text)


def is_sheet(file: Path) -> bool:
    with file.open("rb") as opened:
        return MARK.encode() in opened.read(128)
