"""From decoded samples to what a viewer shows: upright, 8-bit sRGB, on white."""

import io
from contextlib import suppress
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms

from fdrd.core.arrays import Pixels

STRIP = 250_000  # pixels converted at a time: they stay in the cache, and a large page is held only twice
WHITES = (1, 255, 1023, 4095, 16383, 65535)
STRAYS = 20  # samples that may lie beyond white, such as a sensor's hot pixels
PROFILED_MODES = {b"RGB ": "RGB", b"GRAY": "L", b"CMYK": "CMYK"}  # by the ICC header's colour space


def shown(image: Image.Image) -> Pixels:
    """The colours of a loaded image, which is left as it was."""
    source = image
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to 255, not scale them
        source = Image.fromarray(eight_bit(np.asarray(image)))
        source.info = {"icc_profile": image.info.get("icc_profile")}
    width, height = source.size
    rows = max(1, STRIP // width)
    if rows >= height:
        return np.asarray(_srgb(source))
    pixels = np.empty((height, width, 3), np.uint8)
    for top in range(0, height, rows):
        strip = source.crop((0, top, width, min(top + rows, height)))
        pixels[top : top + rows] = np.asarray(_srgb(strip))
    return pixels


def eight_bit(samples: NDArray[Any]) -> NDArray[np.uint8]:
    """Files seldom say how much of a deep sample's range is used, so white is told from the values.

    It is the least of the usual whites that all but a few samples stay under.
    """
    step = max(1, round((samples.size / 1e6) ** 0.5))
    sampled = np.sort(np.nan_to_num(samples[::step, ::step].astype(float), posinf=0, neginf=0), axis=None)
    strays = min(STRAYS, len(sampled) // 100)
    darkest, lightest = sampled[strays], sampled[-1 - strays]
    if samples.dtype.kind == "f":  # resampling and sharpening overshoot, and some ranges are arbitrary
        fitting = (top for top in WHITES if top / 8 <= lightest <= 1.25 * top)
    else:
        fitting = (top for top in WHITES if lightest <= top)
    black, white = 0.0, next(fitting, max(lightest, 1e-6))
    if darkest < -white / 4:  # a signed range
        black, white = darkest, max(lightest, darkest + 1e-6)
    result = np.empty(samples.shape, np.uint8)
    rows = max(1, STRIP // samples.shape[1])
    for top in range(0, len(samples), rows):
        strip = np.nan_to_num(samples[top : top + rows].astype(np.float32)).clip(black, white)
        result[top : top + rows] = np.rint((strip - black) * (255 / (white - black)))
    return result


def orientation_of(image: Image.Image) -> int:
    """Only this tag is read. Pillow's own way writes all of the EXIF out again, and fails on odd tags."""
    with suppress(Exception):  # its parser raises errors of many kinds
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    return 1


def upright(pixels: Pixels, orientation: int) -> Pixels:
    """EXIF's orientations 5 to 8 are 1 to 4 after a transposition."""
    if 5 <= orientation <= 8:
        pixels, orientation = np.asarray(cv2.transpose(pixels)), orientation - 4
    axes = {2: 1, 3: -1, 4: 0}.get(orientation)
    return pixels if axes is None else np.asarray(cv2.flip(pixels, axes))


def _srgb(image: Image.Image) -> Image.Image:
    profile, gamma, alpha = image.info.get("icc_profile"), image.info.get("gamma"), None
    if image.has_transparency_data:
        image = image.convert("RGBA")
        alpha = image.getchannel("A")
    transform = _to_srgb(profile) if isinstance(profile, bytes) else None
    if transform and _fits(transform.input_mode, image):
        image = transform.apply(image.convert(transform.input_mode))
    elif image.mode != "RGB":
        image = image.convert("RGB")
    if gamma and not transform and "srgb" not in image.info and abs(2.2 * gamma - 1) > 0.05:  # PNG's own way
        image = image.point([round(255 * (level / 255) ** (1 / (2.2 * gamma))) for level in range(256)] * 3)
    if alpha is None:
        return image
    return Image.composite(image, Image.new("RGB", image.size, "white"), alpha)


def _fits(profiled_mode: str, image: Image.Image) -> bool:
    """Editors leave a profile behind when they change the mode. Viewers then pass it over."""
    if profiled_mode == "L":
        return image.mode in ("L", "LA") or (image.mode == "RGBA" and _is_grey(image))
    return (profiled_mode == "CMYK") == (image.mode == "CMYK") and image.mode not in ("1", "L", "LAB")


def _is_grey(image: Image.Image) -> bool:
    red, green, blue, _ = (band.tobytes() for band in image.split())
    return red == green == blue


@lru_cache(maxsize=16)
def _to_srgb(profile: bytes) -> ImageCms.ImageCmsTransform | None:
    with suppress(OSError, KeyError, ImageCms.PyCMSError):  # a damaged profile does not hide the picture
        source, target = ImageCms.ImageCmsProfile(io.BytesIO(profile)), ImageCms.createProfile("sRGB")
        mode = PROFILED_MODES[profile[16:20]]
        transform = ImageCms.buildTransform(source, target, mode, "RGB")
        return None if mode == "RGB" and _changes_nothing(transform) else transform
    return None


def _changes_nothing(transform: ImageCms.ImageCmsTransform) -> bool:
    """Most profiles are sRGB under one name or another, and applying those would only take time."""
    colours = (np.indices((6, 6, 6)).reshape(3, 36, 6).transpose(1, 2, 0) * 51).astype(np.uint8)
    converted = np.asarray(transform.apply(Image.fromarray(colours)))
    return bool(np.abs(converted.astype(int) - colours).max() <= 3)
