"""Reading a picture as it looks in a viewer: upright, 8-bit RGB, on white."""

import io
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from fdrd.core.errors import UserError

Pixels = NDArray[np.uint8]
Picture = str | Path | bytes | Image.Image | NDArray[Any]

MAX_PIXELS = 200_000_000
FORMATS = ["JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF", "PPM", "AVIF"]

# Pillow warns above its limit and refuses twice that, from the header. Its own limit is too low.
if Image.MAX_IMAGE_PIXELS and Image.MAX_IMAGE_PIXELS < MAX_PIXELS:
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class BadPicture(UserError):
    """One picture cannot be used. The others in a batch can."""


def read_picture(picture: Picture) -> Pixels:
    """A file, its bytes, a PIL image or an RGB, RGBA or grey array, as (height, width, 3)."""
    too_large = BadPicture(f"larger than {MAX_PIXELS // 10**6} megapixels; scale it down")
    try:
        with _open(picture) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            if not image.width * image.height:
                raise BadPicture("the picture has no pixels")
            ImageOps.exif_transpose(image, in_place=True)
            return _rgb(image)
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise BadPicture("empty, or not a JPEG, PNG, WebP, BMP, TIFF, GIF, PPM or AVIF file") from None
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise BadPicture(getattr(error, "strerror", None) or f"damaged or cut off: {error}") from None


def _open(picture: Picture) -> Image.Image:
    if isinstance(picture, Image.Image):
        return ImageOps.exif_transpose(picture)  # a copy: the caller's image stays open
    if isinstance(picture, np.ndarray):
        colour = picture.ndim == 3 and picture.shape[2] in (3, 4)
        if picture.dtype != np.uint8 or not (picture.ndim == 2 or colour):
            raise BadPicture(
                f"a {picture.dtype} array of shape {picture.shape}; pass uint8 of shape "
                "(height, width), or (height, width, 3 or 4) in RGB order"
            )
        return Image.fromarray(picture)
    return Image.open(io.BytesIO(picture) if isinstance(picture, bytes) else picture, formats=FORMATS)


def _rgb(image: Image.Image) -> Pixels:
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to 255, not scale them
        grey = np.nan_to_num(np.asarray(image, np.float32))
        white = next((top for top in (1, 255, 65535) if grey.max() <= top), grey.max())
        image = Image.fromarray(np.clip(np.rint(grey * (255 / white)), 0, 255).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
