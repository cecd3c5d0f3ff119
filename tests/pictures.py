"""One picture, saved in the many ways that cameras, scanners and editors save them."""

import io
import struct
import zlib

import cv2
import numpy as np
from PIL import Image, ImageCms, PngImagePlugin

# What was done to an upright picture to store it under each EXIF orientation.
STORED = {
    1: lambda x: x,
    2: lambda x: x[:, ::-1],
    3: lambda x: x[::-1, ::-1],
    4: lambda x: x[::-1],
    5: lambda x: x.swapaxes(0, 1),
    6: lambda x: np.rot90(x),
    7: lambda x: x[::-1, ::-1].swapaxes(0, 1),
    8: lambda x: np.rot90(x, -1),
}


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def paged(kind, *pictures, **options):
    first, *others = (Image.fromarray(picture) for picture in pictures)
    return saved(first, kind, save_all=True, append_images=others, **options)


def profile(space, gamma, primaries=()):
    """The least ICC profile that there is: a gamma and, for RGB, the primaries in XYZ."""

    def xyz(*values):
        return b"XYZ \0\0\0\0" + struct.pack(">3i", *(round(65536 * x) for x in values))

    curve, white = b"curv\0\0\0\0" + struct.pack(">IHxx", 1, round(256 * gamma)), xyz(0.9642, 1, 0.8249)
    tags = {b"wtpt": white} | ({} if primaries else {b"kTRC": curve})
    for letter, primary in zip((b"r", b"g", b"b"), primaries, strict=False):
        tags |= {letter + b"XYZ": xyz(*primary), letter + b"TRC": curve}
    table, data, start = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for name, content in tags.items():
        table += name + struct.pack(">II", start + len(data), len(content))
        data += content
    header = (
        struct.pack(">I4xI", start + len(data), 0x02100000) + b"mntr" + space + b"XYZ " + bytes(12) + b"acsp"
    )
    return (header.ljust(68, b"\0") + white[8:]).ljust(128, b"\0") + table + data


PROPHOTO = profile(b"RGB ", 1.8, [(0.7977, 0.2880, 0), (0.1352, 0.7119, 0), (0.0313, 0.0001, 0.8249)])
LINEAR_GREY = profile(b"GRAY", 1)


def in_prophoto(pixels):
    spaces = ImageCms.createProfile("sRGB"), ImageCms.ImageCmsProfile(io.BytesIO(PROPHOTO))
    return np.asarray(ImageCms.profileToProfile(Image.fromarray(pixels), *spaces))


def exif(orientation, odd=False):
    """An `odd` one has a GPS altitude with a sign, which that tag's type does not allow."""
    tags = [struct.pack("<HHII", 274, 3, 1, orientation), *[struct.pack("<HHII", 34853, 4, 1, 38)] * odd]
    gps = struct.pack("<HHHIIIii", 1, 6, 10, 1, 56, 0, -7, 2) * odd
    return b"Exif\0\0II*\0" + struct.pack("<IH", 8, len(tags)) + b"".join(tags) + bytes(4) + gps


def long_history():
    text = PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", "<rdf:li>saved</rdf:li>" * 100_000, zip=True)
    return text


def png_chunk(kind, data, crc=None):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", crc or zlib.crc32(kind + data))


def deep_png(samples, orientation=1):
    """Pillow cannot write 16-bit colour."""
    content = cv2.imencode(".png", samples[..., ::-1] if samples.ndim == 3 else samples)[1].tobytes()
    return content[:33] + png_chunk(b"eXIf", exif(orientation)[6:]) + content[33:]


def deep_tiff(samples, orientation=1, white_is_zero=False, more=()):
    """Uncompressed, with any type of sample. `more` are further tags, each with its type and value."""
    height, width, bands = np.atleast_3d(samples).shape
    photometric = 2 if bands == 3 else int(not white_is_zero)
    tags = {256: width, 257: height, 258: 8 * samples.itemsize, 259: 1, 262: photometric, 273: 8}
    tags |= {274: orientation, 277: bands, 278: height, 279: samples.nbytes}
    tags[339] = {"u": 1, "i": 2, "f": 3}[samples.dtype.kind]
    entries = [(tag, 4 if tag == 279 else 3, value) for tag, value in tags.items()] + list(more)
    directory = b"".join(struct.pack("<HHII", tag, kind, 1, value) for tag, kind, value in sorted(entries))
    start = b"II*\0" + struct.pack("<I", 8 + samples.nbytes)
    return start + samples.tobytes() + struct.pack("<H", len(entries)) + directory + bytes(4)
