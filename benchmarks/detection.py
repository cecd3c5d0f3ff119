"""How many caricatures `fdrd identify` finds, alone and on pages of several. Needs FDRD_SHARED."""

import os
import tempfile
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from fdrd.alignment.aligner import Aligner
from fdrd.alignment.install import AlignParams, install_detector
from fdrd.core.files import write_json

CELL, GUTTER, CARICATURES = 260, 20, 480
PAGES = ((1, 1), (2, 2), (3, 2), (4, 6))


def measure(aligner: Aligner, pictures: list[Image.Image], columns: int, rows: int) -> dict[str, object]:
    """A caricature is found if a face's centre lies in its cell. Any further face there is extra."""
    counts, each = [], columns * rows
    for start in range(0, len(pictures), each):
        page = Image.new("RGB", (columns * CELL, rows * CELL), "white")
        for place, picture in enumerate(pictures[start : start + each]):
            fitted = ImageOps.pad(picture, (CELL - 2 * GUTTER,) * 2, color="white")
            page.paste(fitted, (place % columns * CELL + GUTTER, place // columns * CELL + GUTTER))
        centres = [
            np.clip(face.centre, 0, np.subtract(page.size, 1)) for face in aligner.all_faces(np.asarray(page))
        ]
        cells = [int(y // CELL) * columns + int(x // CELL) for x, y in centres]
        counts += [cells.count(cell) for cell in range(each)]
    found = np.array(counts)
    return {
        "caricatures on a page": each,
        "found, %": round(100 * float(np.mean(found > 0)), 1),
        "extra faces per 100": round(100 * float(np.mean(np.maximum(found - 1, 0))), 1),
    }


def main() -> None:
    shared = Path(os.environ["FDRD_SHARED"])
    with (
        zipfile.ZipFile(shared / "data/cavi_reduced.zip") as archive,
        tempfile.TemporaryDirectory() as scratch,
    ):
        names = sorted(
            name for name in archive.namelist() if "/Caricature/" in name and name.endswith(".jpg")
        )
        chosen = np.random.default_rng(0).choice(names, CARICATURES, replace=False)
        pictures = [Image.open(archive.open(name)).convert("RGB") for name in chosen]
        weights = next(shared.glob("models/*.onnx"))
        install_detector(
            AlignParams(detector="retinaface", size=160, margin=0.16, weights=weights), Path(scratch)
        )
        aligner = Aligner.load(Path(scratch))
        rows = [measure(aligner, pictures, *shape) for shape in PAGES]
    print(rows)
    write_json(Path("metrics/detection.json"), rows)


if __name__ == "__main__":
    main()
