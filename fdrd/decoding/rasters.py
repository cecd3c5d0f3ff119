"""Files of one picture, and HEIF's collections, through Pillow."""

import warnings
from functools import partial
from typing import Any, BinaryIO

import cv2
import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import Image
from PIL.ImageFile import ImageFile

from fdrd.core.arrays import Pixels
from fdrd.decoding import repair
from fdrd.decoding.appearance import STRAYS, eight_bit, orientation_of, shown, upright
from fdrd.decoding.pages import MAX_PIXELS, BadPicture, Page, Pages

FORMATS = ["JPEG", "PNG", "WEBP", "BMP", "GIF", "PPM", "AVIF", "HEIF", "JPEG2000"]

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Pillow warns above its limit and refuses twice that, from the header. Its own limit is too low.
if Image.MAX_IMAGE_PIXELS and Image.MAX_IMAGE_PIXELS < MAX_PIXELS:
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS
# Blocks this large go back to the system when they are freed.
Image.core.set_block_size(64 * 2**20)  # type: ignore[attr-defined]
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.(Tiff|Jpeg)ImagePlugin")  # odd tags


def raster_pages(file: BinaryIO) -> Pages:
    """An animation is its first frame."""
    try:
        image = Image.open(file, formats=FORMATS)
    except Image.DecompressionBombError:
        raise
    except Exception:  # Pillow's parsers raise errors of many kinds
        if not (bare := repair.without_metadata(content_of(file))):
            raise
        image = bare
    count = getattr(image, "n_frames", 1) if image.format == "HEIF" else 1

    def page(place: int) -> Page:
        if count > 1:
            image.seek(place)
        return Page(image.width * image.height, partial(_decode, image, file))

    return Pages(count, page)


def _decode(image: ImageFile, file: BinaryIO) -> Pixels:
    if image.format == "JPEG2000":
        image.info["icc_profile"] = _jp2_profile(file)
        if image.width * image.height > MAX_PIXELS / 2:  # Pillow would hold it in one copy more
            return through_opencv(file, 0, image.info["icc_profile"])
    deep = image.format == "PNG" and image.mode.startswith("RGB") and ";16" in str(image.tile[0].args)
    image = _loaded(image, file)
    if deep and nearly_black(image):
        pixels = through_opencv(file, 0, image.info.get("icc_profile"))
    else:
        pixels = shown(image)
    orientation = orientation_of(image)
    image.close()  # before turning makes another copy
    return upright(pixels, orientation)


def _jp2_profile(file: BinaryIO) -> bytes | None:
    """Pillow passes it over. It follows three bytes of the `colr` box, if the first of them says so."""
    file.seek(0)
    header = file.read(4096)
    if (place := header.find(b"colr")) < 4 or header[place + 4 : place + 5] not in (b"\2", b"\3"):
        return None
    file.seek(place + 7)
    return file.read(max(int.from_bytes(header[place - 4 : place]) - 11, 0))


def _loaded(image: ImageFile, file: BinaryIO) -> ImageFile:
    try:
        image.load()
    except Exception:
        content = content_of(file)
        if content.startswith(repair.JPEG_START):
            mended = repair.with_end_marker(content)
        else:
            mended = repair.without_metadata(content)  # it may follow the pixels
        if not mended:
            raise
        mended.load()
        return mended
    return image


def nearly_black(image: Image.Image) -> bool:
    """Of deep colour, Pillow keeps the top 8 bits, which a scan of 14 bits or fewer hardly uses."""
    counts = np.reshape(image.histogram(), (-1, 256))[:3]
    return bool(counts[:, 64:].sum() <= STRAYS)


def through_opencv(file: BinaryIO, frame: int, profile: bytes | None) -> Pixels:
    """It keeps every bit of a sample, in colour too, and reads floating point."""
    samples = _samples(np.frombuffer(content_of(file), np.uint8), frame)
    if samples.dtype != np.uint8:
        parts = np.split(samples, [3], axis=2) if samples.shape[2:] == (4,) else [samples]  # alpha apart
        samples = np.dstack([eight_bit(part) for part in parts]).squeeze()
        del parts
    if samples.ndim == 3:
        cv2.cvtColor(samples, cv2.COLOR_BGR2RGB if samples.shape[2] == 3 else cv2.COLOR_BGRA2RGBA, samples)
    image = Image.fromarray(samples)
    image.info["icc_profile"] = profile
    return shown(image)


def _samples(content: NDArray[np.uint8], frame: int) -> NDArray[Any]:
    if frame:
        _, frames = cv2.imdecodemulti(content, cv2.IMREAD_UNCHANGED, range=(frame, frame + 1))
        samples = frames[0] if frames else None
    else:
        samples = cv2.imdecode(content, cv2.IMREAD_UNCHANGED)
    if samples is None:
        raise BadPicture("damaged or cut off")
    return samples


def content_of(file: BinaryIO) -> bytes:
    file.seek(0)
    return file.read()
