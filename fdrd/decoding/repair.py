"""Sound pixels in a file that is otherwise faulty. Viewers show these files, and Pillow refuses them."""

import io
import struct
import zlib

from PIL import Image
from PIL.ImageFile import ImageFile

PNG_START, JPEG_START, JPEG_END = b"\x89PNG\r\n\x1a\n", b"\xff\xd8", b"\xff\xd9"
PNG_PIXELS = (b"IHDR", b"PLTE", b"IDAT", b"IEND")
PNG_APPEARANCE = (b"tRNS", b"eXIf", b"iCCP", b"sRGB", b"gAMA")


def without_metadata(content: bytes) -> ImageFile | None:
    """A PNG or JPEG, opened with only what bears on its appearance."""
    if content.startswith(PNG_START):
        return Image.open(io.BytesIO(_bare_png(content)), formats=["PNG"])
    if content.startswith(JPEG_START):
        bare, exif = _bare_jpeg(content)
        image = Image.open(io.BytesIO(bare), formats=["JPEG"])
        image.info["exif"] = exif
        return image
    return None


def with_end_marker(content: bytes) -> ImageFile | None:
    """A loaded JPEG that lacked its end marker, or None if it lacks pixels too.

    The decoder makes up pixels from whatever follows a cut, so two different endings tell.
    """

    def decoded(filler: bytes) -> ImageFile:
        image = Image.open(io.BytesIO(content + filler * 64 + JPEG_END), formats=["JPEG"])
        image.load()
        return image

    content = content.removesuffix(JPEG_END[:1])
    levels = decoded(b"\x00").histogram()
    image = decoded(b"\xa5")
    return image if image.histogram() == levels else None


def _bare_png(content: bytes) -> bytes:
    view, start, kept = memoryview(content), len(PNG_START), [memoryview(PNG_START)]
    while start + 8 <= len(content):
        length, kind = struct.unpack_from(">I4s", content, start)
        chunk = view[start : start + length + 12]
        sound = zlib.crc32(chunk[4:-4]) == int.from_bytes(chunk[-4:])
        if kind in PNG_PIXELS or (kind in PNG_APPEARANCE and sound):
            kept.append(chunk)
        start += length + 12
    return b"".join(kept)


def _bare_jpeg(content: bytes) -> tuple[bytes, bytes]:
    """Without its application segments, but for Adobe's, which says how colours are coded; and its EXIF."""
    start, kept, exif = len(JPEG_START), [JPEG_START], b""
    while content[start : start + 1] == b"\xff" and (marker := content[start + 1]) != 0xDA:  # the scan
        segment = content[start : start + 2 + int.from_bytes(content[start + 2 : start + 4])]
        if not 0xE0 <= marker <= 0xEF or segment[4:9] == b"Adobe":
            kept.append(segment)
        elif segment[4:8] == b"Exif":
            exif = exif or segment[4:]
        start += len(segment)
    return b"".join([*kept, content[start:]]), exif
