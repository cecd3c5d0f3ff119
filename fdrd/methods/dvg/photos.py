"""Unpaired photos of new people, whose faces the generated pairs take."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pydantic import Field

from fdrd.alignment.aligner import Aligner
from fdrd.alignment.images import BadPicture, reading
from fdrd.core.arrays import Pixels
from fdrd.core.errors import UserError
from fdrd.core.files import sha256
from fdrd.core.manifest import Manifest
from fdrd.core.params import Params, UserPath
from fdrd.core.progress import progress
from fdrd.core.threads import in_order
from fdrd.datasets.listing import files_under, looks_like_picture


class PhotosParams(Params):
    section = "dvg_photos"

    count: int = Field(ge=0, le=1_000_000)
    source: UserPath

    def conflicts(self) -> Iterator[str]:
        if 0 < self.count < 4:
            yield "`count` must be 0, or at least 4"


def photo_crops(source: Path, count: int, detector: Path, manifest: Manifest) -> Iterator[Pixels]:
    """Of `count` pictures under `source`, in a fixed random order. One with no face is passed over."""
    files = [file for file in files_under(source) if looks_like_picture(file)]
    aligner, own, found = Aligner.load(detector), set(manifest.digests), 0

    def crop(file: Path) -> Pixels | None:
        if sha256(file) in own:
            raise UserError(
                f"{file} is a picture of the data set, so a test picture could train. "
                "Name photos of other people in dvg_photos.source."
            )
        try:
            with reading(file.read_bytes()) as pixels:
                face = aligner.main_face(pixels)
                return aligner.settings.of(pixels, face) if face else None
        except BadPicture:
            return None

    shuffled = (files[place] for place in np.random.default_rng(0).permutation(len(files)))
    with progress("dvg_photos", count, "pictures") as bar:
        for pixels in (x for x in in_order(crop, shuffled) if x is not None):
            yield pixels
            bar.update()
            if (found := found + 1) == count:
                return
    raise UserError(
        f"dvg_photos.source ({source}) has {found} readable pictures with a face, and dvg_photos.count is "
        f"{count}. Lower the count, or add photos."
    )
