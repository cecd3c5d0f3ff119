"""Results as JSON, arrays and picture sheets. Names stay text in all of them."""

import base64
import html
import io
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from fdrd.alignment.sheets import contact_sheet, is_sheet, save_sheet
from fdrd.core.arrays import Pixels
from fdrd.core.errors import UserError
from fdrd.core.files import replacing, write_bytes
from fdrd.core.outputs import Kind
from fdrd.inference.gallery import Gallery
from fdrd.inference.results import Embedding, Identification, Report

SHEET_FORMATS = {".html": "", ".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
MOST_ROWS = 300  # of a sheet that is one picture; JPEG ends at 65,500 px
PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Matches</title>
<style>
body {{ font: 14px system-ui, sans-serif; margin: 1em }}
section {{ display: flex; gap: .7em; padding: .7em 0; border-top: 1px solid #bbb; overflow-x: auto }}
figure {{ margin: 0; flex: 0 0 96px; overflow-wrap: anywhere }}
figure:first-child {{ font-weight: bold; margin-right: 1.5em }}
</style>
<h1>Matches</h1>
<p>Each face, then the people most like it, with their cosines and probabilities.
A likeness is a lead, not evidence.</p>
{rows}
{failures}
</html>
"""


def verdict_of(found: Identification) -> str:
    if found.status == "likely":
        return f"likely {found.matches[0].identity}"
    return found.identity if found.known else found.status


def as_json(found: Identification) -> dict[str, Any]:
    return {
        "picture": found.face.source,
        "page": found.face.page,
        "box": found.face.box,
        "modality": found.face.modality,
        "identity": found.identity,
        "known": found.known,
        "status": found.status,
        "threshold": found.threshold,
        "matches": [asdict(match) for match in found.matches],
    }


def write_arrays(path: Path, faces: list[Embedding]) -> None:
    with replacing(path) as file:
        np.savez(
            file,
            features=np.array([face.features for face in faces]),
            paths=np.array([face.source for face in faces]),
            boxes=np.array([face.box for face in faces]),
            modalities=np.array([face.modality for face in faces]),
            pages=np.array([face.page for face in faces]),
            flaws=np.array([face.flaw or "" for face in faces]),
        )


def _is_arrays(file: Path) -> bool:
    with zipfile.ZipFile(file) as archive:
        names = {name.removesuffix(".npy") for name in archive.namelist()}
    return names - {"pages", "flaws"} == {"features", "paths", "boxes", "modalities"}


def _is_sheet(file: Path) -> bool:
    start = PAGE.partition("<style>")[0].encode()
    with file.open("rb") as opened:
        return opened.read(len(start)) == start or is_sheet(file)


ARRAYS, SHEET = Kind("an earlier file of features", _is_arrays), Kind("an earlier sheet", _is_sheet)


def check_sheet(path: Path) -> None:
    if path.suffix.lower() not in SHEET_FORMATS:
        raise UserError(f"a sheet's name must end in {', '.join(SHEET_FORMATS)}, unlike {path}.")


def write_sheet(path: Path, report: Report[Identification], gallery: Gallery) -> None:
    """Each probe beside the likest picture of each of its matches."""
    rows = [
        [
            (found.face.thumbnail, f"{verdict_of(found)}\n{Path(found.face.place).name}"),
            *(
                (
                    gallery.likest_thumbnail(match.identity, found.face.features) or _blank(),
                    f"{match.identity}\n{match.score:.2f}, {match.probability:.0%}",
                )
                for match in found.matches
            ),
        ]
        for found in report.results
    ]
    if kind := SHEET_FORMATS[path.suffix.lower()]:
        if not 0 < len(rows) <= MOST_ROWS:
            raise UserError(
                f"a {kind} sheet shows 1 to {MOST_ROWS} faces, not {len(rows)}. Ask for an .html sheet."
            )
        tiles = [(_decoded(thumbnail), caption) for row in rows for thumbnail, caption in row]
        with replacing(path) as file:
            save_sheet(contact_sheet(tiles, columns=len(rows[0])), file, kind)
        return
    sections = ("<section>" + "".join(_figure(*tile) for tile in row) + "</section>" for row in rows)
    unfinished = [f"Interrupted: {len(report.pending)} pictures were not reached."] if report.pending else []
    failures = (f"<p>{html.escape(str(x))}</p>" for x in (*unfinished, *report.failures))
    write_bytes(path, PAGE.format(rows="\n".join(sections), failures="\n".join(failures)).encode())


def _decoded(thumbnail: bytes) -> Pixels:
    """Not by `read_picture`, which would wait behind the large pages of an interrupted batch."""
    return np.asarray(Image.open(io.BytesIO(thumbnail)).convert("RGB"))


def _blank() -> bytes:
    """For someone who was removed from the gallery while the search ran."""
    Image.new("L", (96, 96), "white").save(encoded := io.BytesIO(), "JPEG")
    return encoded.getvalue()


def _figure(thumbnail: bytes, caption: str) -> str:
    source = "data:image/jpeg;base64," + base64.b64encode(thumbnail).decode()
    text = html.escape(caption).replace("\n", "<br>")
    return f'<figure><img alt="" width="96" src="{source}"><figcaption>{text}</figcaption></figure>'
