"""A CSV of path, identity and, optionally, modality, page and box, as spreadsheets save it."""

import csv
import io
import os
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from fdrd.alignment.faces import Box
from fdrd.core.errors import UserError
from fdrd.core.names import name_key
from fdrd.datasets.listing import Entry, Listing

EDGES = ("left", "top", "right", "bottom")
COLUMNS = ("path", "picture", "identity", "modality", "page", *EDGES)
# Other programs' names for a box. Passing these over would put the name on whichever face is found.
_OTHER_BOX = re.compile(r"b?box(es)?|(b?box|face)?[ _-]?([xy][ _-]?(\d|min|max)?|(min|max)[ _-]?[xy])")


@dataclass(frozen=True)
class Row:
    where: str
    cells: dict[str, str]  # by column, with every column of the header
    separator: str

    @property
    def path(self) -> str:
        """`fdrd identify` calls this column `picture`."""
        return self.cells["path" if "path" in self.cells else "picture"]

    @property
    def box(self) -> Box | None:
        if not any(self.cells.get(edge) for edge in EDGES):
            return None
        left, top, right, bottom = map(self.number, EDGES)
        return left, top, right, bottom

    @property
    def page(self) -> int | None:
        if not self.cells.get("page"):
            return None
        if (page := self.number("page")) < 1 or not page.is_integer():
            raise UserError(f"{self.where}: the page is {self.cells['page']}, but pages count 1, 2, 3.")
        return int(page)

    def number(self, column: str) -> float:
        written = self.cells[column]
        text = re.sub(r"(?<=\d)[\s'\u2019](?=\d{3}\b)", "", written)  # between thousands
        if re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", text) and (self.separator != "," or "," in text):
            raise UserError(
                f"{self.where}: {column} is {written}, which may be thousands or a fraction. "
                "Write it as a whole number, with no separator."
            )
        if not re.fullmatch(r"[-+]?\d+([.,]\d*)?([eE][-+]?\d{1,2})?", text):
            raise UserError(f"{self.where}: {column} is {written!r}, which is not a plain number.")
        return float(text.replace(",", "."))

    def require(self, column: str, value: str) -> None:
        if not name_key(value):
            raise UserError(f"{self.where}: the {column} is empty. Fill it in or delete the row.")


def list_table(table: Path) -> Listing:
    """For training, which takes whole pictures. Relative paths start from the table's folder."""
    listing = Listing(table.parent)
    for row in read_table(table):
        row.require("path", row.path)
        row.require("identity", row.cells["identity"])
        if row.box or (row.page or 1) > 1:
            raise UserError(
                f"{row.where}: training cannot use a box or a page. Save that face as a picture of its own, "
                "and empty those cells."
            )
        file = locate(table.parent, row.path)
        listing.entries.append(Entry(file, row.cells["identity"], row.cells.get("modality") or None))
    return listing


def read_table(table: Path) -> list[Row]:
    """The rows below the header, which titles may precede."""
    try:
        text = table.read_text(encoding="utf-8-sig")
        for separator in ",;\t|":
            if (rows := _rows(table, text, separator)) is not None:
                return rows
    except UnicodeDecodeError:
        raise UserError(f"{table} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    except csv.Error as error:
        raise UserError(f"{table} is not a readable CSV: {error}.") from None
    raise UserError(f"{table} has no header row. Start it with: path,identity,modality")


def _rows(table: Path, text: str, separator: str) -> list[Row] | None:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    lines = ([cell.strip() for cell in cells] for cells in reader)
    headers = (list(map(name_key, cells)) for cells in lines)
    header = next((x for x in headers if "identity" in x and ("path" in x or "picture" in x)), None)
    if header is None:
        return None
    _check_header(table, header)
    rows = []
    for cells in lines:
        where = f"{table}, line {reader.line_num}"
        if not any(cells) or list(map(str.lower, cells)) == header:
            continue
        named = dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
        if any("\n" in named.get(column, "") for column in COLUMNS):
            raise UserError(f"{table}, up to line {reader.line_num}: a quote is not closed on its line.")
        if any(cells[len(header) :]):
            raise UserError(
                f"{where}: more cells than the header has. Put quotes round a value that holds the separator."
            )
        rows.append(Row(where, named, separator))
    return rows


def _check_header(table: Path, header: list[str]) -> None:
    if any(header.count(column) > 1 for column in COLUMNS):
        raise UserError(f"{table} names a column twice in its header. Keep one.")
    parts = [column for column in header if column in EDGES or _OTHER_BOX.fullmatch(column)]
    if parts and not set(EDGES) <= set(header):
        raise UserError(
            f"{table} has the column {parts[0]}, but a box needs the four columns {', '.join(EDGES)}, "
            "in pixels. Write it so, or remove the column."
        )


def locate(folder: Path, path: str) -> Path:
    """Windows writes backslashes, and macOS stores accents decomposed while a spreadsheet composes them.

    `fdrd identify` writes the bytes of a name that is not UTF-8 as escapes.
    """
    path = re.sub(r"\\u(dc[89a-f][0-9a-f])", lambda escape: chr(int(escape[1], 16)), path)
    slashed = path.replace("\\", "/")
    spellings = [slashed, unicodedata.normalize("NFC", slashed), unicodedata.normalize("NFD", slashed), path]
    return next((folder / name for name in spellings if os.path.exists(folder / name)), folder / slashed)
