"""Contact sheets: crops in a grid, each with a caption."""

from collections.abc import Sequence

from PIL import Image, ImageDraw

from fdrd.alignment.images import Pixels

TILE = 160
CAPTION = 30


def contact_sheet(tiles: Sequence[tuple[Pixels, str]], columns: int = 10) -> Image.Image:
    rows = -(-len(tiles) // columns)
    sheet = Image.new("RGB", (columns * TILE, rows * (TILE + CAPTION)), "white")
    for number, (pixels, caption) in enumerate(tiles):
        tile = Image.new("RGB", (TILE, TILE + CAPTION), "white")
        tile.paste(Image.fromarray(pixels).resize((TILE, TILE)))
        ImageDraw.Draw(tile).text((2, TILE), caption, fill="black", spacing=2)
        sheet.paste(tile, (number % columns * TILE, number // columns * (TILE + CAPTION)))
    return sheet
