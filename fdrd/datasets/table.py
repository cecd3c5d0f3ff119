"""A CSV of path, identity and, optionally, modality, as spreadsheets save it."""

import csv
import io
import unicodedata
from pathlib import Path

from fdrd.core.errors import UserError
from fdrd.datasets.listing import Entry, Listing

COLUMNS = ("path", "identity", "modality")


def list_table(table: Path) -> Listing:
    """Relative paths start from the table's folder."""
    try:
        text = table.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{table} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    try:
        header, rows = _rows(table, text)
    except csv.Error as error:
        raise UserError(f"{table} is not a readable CSV: {error}.") from None
    listing = Listing(table.parent)
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise UserError(
                f"{table}, line {line}: more cells than the header has. Put quotes round a value "
                "that holds the separator."
            )
        row = dict(zip(header, cells, strict=False))
        for column in ("path", "identity"):
            if not row.get(column):
                raise UserError(f"{table}, line {line}: the {column} is empty. Fill it in or delete the row.")
        file = _locate(table.parent, row["path"].replace("\\", "/"))
        listing.entries.append(Entry(file, row["identity"], row.get("modality") or None))
    return listing


def _rows(table: Path, text: str) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The header, which titles may precede, and the rows below it with their line numbers."""
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        for cells in reader:
            header = [cell.strip().lower() for cell in cells]
            if "path" in header and "identity" in header:
                if any(header.count(column) > 1 for column in COLUMNS):
                    raise UserError(f"{table} names a column twice in its header. Keep one.")
                rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
                for line, row in rows:
                    labels = (cell for name, cell in zip(header, row, strict=False) if name in COLUMNS)
                    if any("\n" in cell for cell in labels):
                        raise UserError(f"{table}, up to line {line}: a quote is not closed on its line.")
                return header, [
                    (line, row) for line, row in rows if any(row) and [c.lower() for c in row] != header
                ]
    raise UserError(f"{table} has no header row. Start it with: {','.join(COLUMNS)}")


def _locate(folder: Path, path: str) -> Path:
    """macOS stores accents decomposed, while a spreadsheet composes them."""
    spellings = [path, unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path)]
    return next((folder / name for name in spellings if (folder / name).exists()), folder / path)
