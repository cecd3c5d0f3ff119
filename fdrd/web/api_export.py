"""Routes that export a collection."""

import shutil
import tempfile
from pathlib import Path
from typing import Literal

from fastapi import APIRouter
from starlette.background import BackgroundTask
from starlette.responses import FileResponse

from fdrd.collection.export import Export, Exported
from fdrd.web.given import Own

router = APIRouter(prefix="/api/export", tags=["export"])

Download = Literal["faces.csv", "faces.json", "sidecars.zip", "dataset.zip"]


@router.get("/{name}", response_class=FileResponse)
def download(collection: Own, name: Download) -> FileResponse:
    """One row a face, XMP sidecars, or a data set. An archive names what it lacks in `left-out.txt`."""
    scratch = tempfile.TemporaryDirectory()  # it is also removed if an error or a lost connection drops it
    _write(collection.export, path := Path(scratch.name, name))
    return FileResponse(path, filename=name, background=BackgroundTask(scratch.cleanup))


@router.post("/sidecars")
def write_sidecars(collection: Own) -> Exported:
    """Write XMP sidecars beside the originals. Another program's are left alone."""
    return collection.export.xmp()


def _write(export: Export, path: Path) -> None:
    if path.suffix != ".zip":
        (export.csv if path.suffix == ".csv" else export.json)(path)
        return
    (folder := path.with_suffix("")).mkdir()
    done = (export.xmp if path.stem == "sidecars" else export.dataset)(folder)
    if left_out := done.failures + done.passed_over:
        (folder / "left-out.txt").write_text("".join(f"{x}\n" for x in left_out), "utf-8")
    shutil.make_archive(str(folder), "zip", folder)
