import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from fdrd.alignment.images import BadPicture, read_picture
from fdrd.datasets.demo import draw

PIXELS = draw(1, "photo", 0)[:100]
IMAGE = Image.fromarray(PIXELS)
GREY = np.asarray(IMAGE.convert("L"))


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def distance(picture, expected):
    return np.abs(read_picture(picture).astype(int) - expected).mean()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF"])
def test_the_format_comes_from_the_content_not_the_name(tmp_path, kind):
    (file := tmp_path / "Zoë 李 1.JPG").write_bytes(
        saved(IMAGE, kind, quality=95) if kind == "JPEG" else saved(IMAGE, kind)
    )
    assert distance(file, PIXELS) < 4


@pytest.mark.parametrize(("mode", "kind"), [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("RGBA", "PNG")])
def test_other_colour_modes(mode, kind):
    assert distance(saved(IMAGE.convert(mode), kind), PIXELS) < 4


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_exif_rotation_is_applied(kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    file = saved(IMAGE.transpose(Image.Transpose.ROTATE_90), kind, exif=exif)
    assert distance(file, PIXELS) < 5
    assert distance(Image.open(io.BytesIO(file)), PIXELS) < 5


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_sixteen_bit_grey_is_scaled(kind):
    assert distance(saved(Image.fromarray(GREY.astype(np.uint16) * 257), kind), GREY[..., None]) == 0


def test_line_art_on_a_transparent_ground_is_ink_on_white():
    ink = np.zeros((*GREY.shape, 4), np.uint8)
    ink[..., 3] = 255 - GREY
    assert distance(saved(Image.fromarray(ink), "PNG"), GREY[..., None]) < 1


def test_the_callers_image_stays_usable():
    image = Image.open(io.BytesIO(saved(IMAGE, "PNG")))
    assert (read_picture(image) == np.asarray(image)).all()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF"])
@pytest.mark.parametrize("share", [0, 0.01, 0.5])
def test_an_empty_or_cut_off_file_is_refused(kind, share):
    file = saved(IMAGE, kind)
    with pytest.raises(BadPicture):
        read_picture(file[: int(len(file) * share)])


@pytest.mark.parametrize("side", [14_200, 100_000])
def test_a_huge_picture_is_refused_from_its_header(side):
    file = bytearray(saved(IMAGE, "PNG"))
    file[16:24] = struct.pack(">II", side, side)
    file[29:33] = struct.pack(">I", zlib.crc32(file[12:29]))
    with pytest.raises(BadPicture, match="200 megapixels"):
        read_picture(bytes(file))


def test_a_float_array_is_refused_rather_than_guessed_at():
    with pytest.raises(BadPicture, match="pass uint8"):
        read_picture(PIXELS / 255)
