"""Crop the unpaired photos that give DVG new people."""

import numpy as np

from fdrd.core import layout
from fdrd.core.arrays import write_rows
from fdrd.core.manifest import Manifest
from fdrd.core.stage import Stage, run
from fdrd.datasets.demo import draw_people
from fdrd.methods.dvg.photos import PhotosParams, photo_crops

FIRST_DRAWN = 100_000  # past the demo's own people, and those that it pretrains on


def dvg_photos(stage: Stage) -> None:
    params, file = PhotosParams.parse(stage.params), stage.out(layout.PHOTOS)
    if not params.count:
        np.save(file, np.empty(0, np.uint8))
        return
    if not (source := params.source):
        draw_people(
            source := stage.scratch / "drawn", "photo", range(FIRST_DRAWN, FIRST_DRAWN + params.count), 1
        )
    crops = photo_crops(source, params.count, layout.DETECTOR, Manifest.load(layout.LABELS))
    write_rows(file, params.count, (crop[None] for crop in crops))


if __name__ == "__main__":
    run("dvg_photos", dvg_photos)
