"""The CSV that `identify` writes, and that `enroll` takes back once someone has corrected it."""

import csv
import io
import os
from collections import defaultdict
from pathlib import Path

from fdrd.alignment.faces import Box
from fdrd.core.files import write_bytes
from fdrd.core.names import UNKNOWN, name_key, text_of
from fdrd.core.outputs import Kind
from fdrd.datasets.table import EDGES, Row, locate, read_table
from fdrd.inference.inputs import Batch, Input
from fdrd.inference.results import Failure, Identification, Report

FIRST_COLUMNS = ("picture", *EDGES, "modality", "identity", "threshold", "rank", "match", "score", "error")
COLUMNS = (*FIRST_COLUMNS, "page", "status", "probability")  # each release has added to the end
NOT_REACHED = "not reached: the batch was interrupted, or is still running"
_FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(path: Path, report: Report[Identification]) -> None:
    """One row for each match of each face, and one for each picture that failed or is still to do."""
    text = io.StringIO()
    table = csv.DictWriter(text, COLUMNS)
    table.writeheader()
    for found in report.results:
        face = {
            "picture": inert(found.face.source),
            **dict(zip(EDGES, found.face.box, strict=True)),
            "page": found.face.page,
            "modality": inert(found.face.modality),
            "identity": inert(found.identity),
            "status": found.status,
            "threshold": f"{found.threshold:.4f}",
        }
        for rank, match in enumerate(found.matches, 1):
            figures = {"score": f"{match.score:.4f}", "probability": f"{match.probability:.3f}"}
            table.writerow(face | figures | {"rank": rank, "match": inert(match.identity)})
    for failure in (*report.failures, *(Failure(source, NOT_REACHED) for source in report.pending)):
        table.writerow({"picture": inert(failure.source), "page": failure.page, "error": failure.reason})
    write_bytes(path, text.getvalue().encode("utf-8-sig"))  # without the mark, Excel garbles accents


def inert(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe leads."""
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA_STARTS) else cell


def _live(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].lstrip().startswith(_FORMULA_STARTS) else cell


def _is_uncorrected(file: Path) -> bool:
    """Corrections are someone's work, so a file that has any is no longer ours to replace."""
    with file.open(encoding="utf-8-sig") as opened:
        header = tuple(opened.readline(200).strip().split(","))
    if header != COLUMNS[: max(len(header), len(FIRST_COLUMNS))]:
        return False
    return not any(_corrections(rows) for rows in _by_face(read_table(file)).values())


MATCHES = Kind("an earlier list of matches that is still uncorrected", _is_uncorrected)


def add_rows(batch: Batch, table: Path) -> None:
    """The named faces of a user's own table, or of ours."""
    for (path, page, box), rows in _by_face(read_table(table)).items():
        ours = "rank" in rows[0].cells or "path" not in rows[0].cells
        for row in rows:
            row.require("path", path)
            if not ours:
                row.require("identity", row.cells["identity"])
        names = _corrections(rows) or _names(rows)
        files = _candidates(table, _live(path)) if ours else [locate(table.parent, path)]
        source = text_of(files[0])
        if len(files) > 1:
            batch.failures.append(Failure(source, f"{rows[0].where} may also mean {text_of(files[1])}", page))
        elif len(names) > 1:
            reason = f"{rows[0].where} and others call one face {' and '.join(names.values())}"
            batch.failures.append(Failure(source, reason, page))
        elif UNKNOWN in names:
            batch.passed_over.append(Failure(source, f"{rows[0].where} names nobody"))
        else:
            modality = _live(rows[0].cells.get("modality", ""))
            if ours and modality == "any":  # written by a model that tells none apart
                modality = ""
            batch.inputs.append(Input(source, files[0], modality or None, box, page, *names.values()))


def _by_face(rows: list[Row]) -> dict[tuple[str, int | None, Box | None], list[Row]]:
    faces = defaultdict(list)
    for row in rows:
        faces[row.path, row.page, row.box].append(row)
    return faces


def _is_best(row: Row) -> bool:
    return bool(row.cells.get("rank")) and row.number("rank") == 1


def _names(rows: list[Row]) -> dict[str, str]:
    """By their keys. An emptied cell means nobody in a face's first row, and nothing in its others."""
    first, *others = sorted(rows, key=lambda row: not _is_best(row))
    names = [first.cells["identity"] or UNKNOWN, *(row.cells["identity"] for row in others)]
    return {name_key(_live(name)) or UNKNOWN: _live(name) for name in reversed(names) if name}


def _corrections(rows: list[Row]) -> dict[str, str]:
    """The names that are not `identify`'s own answer, which each of a face's rows repeats.

    So it is enough to correct one of them.
    """
    answers = {UNKNOWN}
    for row in rows:
        if _is_best(row) and all(map(row.cells.get, ("match", "score", "threshold"))):
            lead = row.number("score") - row.number("threshold")  # rounded, so that 0 may be either
            answers = {UNKNOWN} if lead <= 0 else set()
            answers |= {name_key(_live(row.cells["match"]))} if lead >= 0 else set()
            break
    else:
        if any(row.cells.get("identity") for row in rows):  # nothing tells what the answer was
            return _names(rows)
    return {key: name for key, name in _names(rows).items() if key not in answers}


def _candidates(table: Path, path: str) -> list[Path]:
    """Our paths start from where `identify` ran: here, the table's folder, or one above that."""
    for folders in ([Path(), table.parent], table.resolve().parents):
        files = (locate(folder, path) for folder in folders)
        if found := {file.resolve(): file for file in files if os.path.isfile(file)}:
            return list(found.values())
    return [locate(table.parent, path)]
