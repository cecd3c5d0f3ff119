"""How many faces `fdrd identify` finds on pages, beside insightface. Needs FDRD_SHARED.

The search was tuned on CaVI's dev half, so the pictures here are of the other half. insightface is
measured if it can be imported.
"""

import math
import os
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from fdrd.alignment.aligner import Aligner
from fdrd.alignment.faces import Face, turn
from fdrd.alignment.install import AlignParams, install_detector
from fdrd.bundling.detector import copy_for_bundle
from fdrd.core.arrays import Pixels
from fdrd.core.files import write_json
from fdrd.core.machine import describe_cpu
from fdrd.core.names import in_dev_half

PICTURES = 480
Finder = Callable[[Pixels], list[Face]]
Style = Callable[[Image.Image], Image.Image]


@dataclass(frozen=True)
class Layout:
    columns: int
    rows: int
    size: int = 220  # of a picture's longer side
    style: Style = lambda picture: picture
    turned: bool = False

    @property
    def cell(self) -> int:
        return self.size + 40


def inked(picture: Image.Image) -> Image.Image:
    """Black lines and fills: a sharpened difference of Gaussians (XDoG), cut to one bit."""
    grey = np.asarray(picture.convert("L"), np.float32)
    sharpened = 19 * cv2.GaussianBlur(grey, (0, 0), 1.2) - 18 * cv2.GaussianBlur(grey, (0, 0), 1.92)
    return Image.fromarray(sharpened > 76)


def outlined(picture: Image.Image) -> Image.Image:
    """Thin lines alone: whatever is darker than its surroundings."""
    grey = cv2.GaussianBlur(np.asarray(picture.convert("L")), (0, 0), 0.8)
    return Image.fromarray(cv2.adaptiveThreshold(grey, 1, cv2.ADAPTIVE_THRESH_GAUSSIAN_C, 0, 15, 6) > 0)


CARICATURES = {
    "1 caricature": Layout(1, 1),
    "24 caricatures": Layout(4, 6),
    "24 caricatures of 64 px": Layout(4, 6, 64),
    "1 in 1-bit ink, 900 px": Layout(1, 1, 900, inked),
    "24 in 1-bit ink": Layout(4, 6, style=inked),
    "24 in 1-bit outlines": Layout(4, 6, style=outlined),
    "1 caricature, turned": Layout(1, 1, turned=True),
    "24 caricatures, turned": Layout(4, 6, turned=True),
}
PHOTOS = {"24 photos of 56 px": Layout(4, 6, 56)}


def pages(pictures: Sequence[Image.Image], layout: Layout) -> Iterator[Pixels]:
    each, cell = layout.columns * layout.rows, layout.cell
    for start in range(0, len(pictures), each):
        page = Image.new("RGB", (layout.columns * cell, layout.rows * cell), "white")
        for place, picture in enumerate(pictures[start : start + each]):
            styled = layout.style(ImageOps.contain(picture, (layout.size, layout.size)))
            row, column = divmod(place, layout.columns)
            page.paste(
                styled, (column * cell + (cell - styled.width) // 2, row * cell + (cell - styled.height) // 2)
            )
        yield np.asarray(page)


def measure(find: Finder, pictures: list[Image.Image], layout: Layout) -> dict[str, float]:
    """A picture is found if a face's centre lies in its cell, the right way up. Any other face is extra."""
    found, faces, seconds = 0, 0, []
    for number, page in enumerate(pages(pictures, layout)):
        turns = number % 3 + 1 if layout.turned else 0
        given = turn(page, turns)
        began = time.perf_counter()
        answer = find(given)
        seconds.append(time.perf_counter() - began)
        upright = (face for x in answer if not (face := x.turned(-turns, given.shape)).turns)
        centres = (np.clip(face.centre, 0, np.subtract(page.shape[1::-1], 1)) for face in upright)
        found += len({tuple(centre // layout.cell) for centre in centres})
        faces += len(answer)
    return {
        "found": round(100 * found / len(pictures), 1),
        "extra": round(100 * (faces - found) / len(pictures), 1),
        "ms": round(1000 * float(np.mean(seconds))),
    }


def ours(weights: Path, folder: Path) -> Finder:
    install_detector(AlignParams(detector="scrfd", size=160, margin=0.16, weights=weights), folder)
    return Aligner(copy_for_bundle(folder, folder), folder).all_faces


def insightface(weights: Path) -> Finder:
    """Used well: at a low threshold, and at the page's own size as well as at a small one."""
    import onnxruntime
    from insightface.model_zoo.scrfd import SCRFD

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    detector = SCRFD(
        str(weights), onnxruntime.InferenceSession(weights, options), static_shape_sessions=False
    )
    detector.det_thresh = 0.3

    def find(pixels: Pixels) -> list[Face]:
        whole = tuple(32 * math.ceil(side / 32) for side in pixels.shape[1::-1])
        boxes, points = detector.detect(
            np.ascontiguousarray(pixels[..., ::-1]), input_size=[(192, 192), whole]
        )
        across, down = (points[:, 1] - points[:, 0]).T  # its alignment would turn a face by its eyes
        turns = np.rint(np.arctan2(down, across) / (np.pi / 2)).astype(int) % 4
        return [
            Face(tuple(box[:4]), box[4], 0, x) for box, x in zip(boxes.tolist(), turns.tolist(), strict=True)
        ]

    return find


def sample(archive: zipfile.ZipFile, tree: str) -> list[Image.Image]:
    parts = (name.split("/") for name in sorted(archive.namelist()) if name.endswith(".jpg"))
    names = ["/".join(x) for x in parts if len(x) == 4 and x[1] == tree and not in_dev_half(x[2])]
    chosen = np.random.default_rng(0).choice(names, PICTURES, replace=False)
    return [Image.open(archive.open(name)).convert("RGB") for name in chosen]


def main() -> None:
    cv2.setNumThreads(1)
    shared = Path(os.environ["FDRD_SHARED"])
    scrfd, retinaface = (next(shared.glob(f"models/{name}*.onnx")) for name in ("scrfd", "retinaface"))
    with (
        zipfile.ZipFile(shared / "data/cavi_reduced.zip") as archive,
        tempfile.TemporaryDirectory() as scratch,
    ):
        finders = {"SCRFD": ours(scrfd, Path(scratch)), "RetinaFace": ours(retinaface, Path(scratch))}
        if find_spec("insightface"):
            finders["insightface"] = insightface(scrfd)
        rows = {}
        for tree, layouts in (("Caricature", CARICATURES), ("Real", PHOTOS)):
            pictures = sample(archive, tree)
            for name, layout in layouts.items():
                rows[name] = {finder: measure(find, pictures, layout) for finder, find in finders.items()}
                print(name, rows[name], flush=True)
    write_json(Path("metrics/detection.json"), {"hardware": describe_cpu(), "pages": rows})


if __name__ == "__main__":
    main()
