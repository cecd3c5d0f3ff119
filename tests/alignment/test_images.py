import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from fdrd.alignment.aligner import Aligner, Alignment
from fdrd.alignment.images import BadPicture, count_pages, read_picture
from fdrd.datasets.demo import draw
from tests import pictures
from tests.pictures import paged, saved

PIXELS = draw(1, "photo", 0)[:100]
IMAGE = Image.fromarray(PIXELS)
GREY = np.asarray(IMAGE.convert("L"))
KINDS = ["JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF", "PPM", "AVIF", "HEIF", "JPEG2000", "PDF"]
ALIGNER = Aligner(Alignment(detector="foreground", size=64, margin=0.16), None)


def distance(picture, expected):
    return np.abs(read_picture(picture).astype(int) - expected).mean()


@pytest.mark.parametrize("kind", KINDS)
def test_the_format_comes_from_the_content_not_the_name(tmp_path, kind):
    (file := tmp_path / "Zoë 李 1.JPG").write_bytes(
        saved(IMAGE, kind, **({} if kind == "TIFF" else {"quality": 95}))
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


@pytest.mark.parametrize("kind", KINDS)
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


def files(chance):
    """The face in some format, mode, depth and orientation, with some metadata; and whether it is grey."""
    kind, grey = chance.draw(st.sampled_from(KINDS)), chance.draw(st.booleans())
    tagged = kind in ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF")
    orientation = chance.draw(st.integers(1, 8)) if tagged else 1
    stored = np.ascontiguousarray(pictures.STORED[orientation](GREY if grey else PIXELS))
    if kind in ("PNG", "TIFF") and chance.draw(st.booleans()):
        whites = [1023, 4095, 16383, 65535] + [1.0, 1.02, 255.0] * (kind == "TIFF")
        white = chance.draw(st.sampled_from(whites))
        samples = (stored / 255 * white).astype(np.uint16 if isinstance(white, int) else np.float32)
        return (pictures.deep_png if kind == "PNG" else pictures.deep_tiff)(samples, orientation), grey

    options = {"quality": 98} if kind in ("JPEG", "WEBP", "AVIF", "HEIF", "PDF") else {}
    modes = {"JPEG": ["CMYK"], "TIFF": ["CMYK", "RGBA", "P", "LAB"], "PNG": ["RGBA", "P"], "BMP": ["P"]}
    modes |= {"WEBP": ["RGBA"], "JPEG2000": ["RGBA"], "HEIF": ["RGBA"]}
    mode = chance.draw(st.sampled_from([None, *modes.get(kind, [])]))
    if tagged and not grey and mode not in ("CMYK", "LAB") and chance.draw(st.booleans()):
        stored, options["icc_profile"] = pictures.in_prophoto(stored), pictures.PROPHOTO
    image = Image.fromarray(stored)
    if mode:
        image = image.convert("RGB").quantize() if mode == "P" else image.convert("RGB").convert(mode)
    if tagged:
        options["exif"] = pictures.exif(orientation, kind in ("JPEG", "PNG") and chance.draw(st.booleans()))
    if kind == "PNG" and chance.draw(st.booleans()):
        options["pnginfo"] = pictures.long_history()
    if kind == "TIFF":
        options["compression"] = chance.draw(st.sampled_from(["raw", "tiff_lzw", "tiff_adobe_deflate"]))
    if kind == "PDF":
        options["resolution"] = chance.draw(st.sampled_from([72, 96, 150, 300, 600]))
    if kind == "JPEG":
        options["progressive"] = chance.draw(st.booleans())
    content = saved(image, kind, **options)
    return content[: chance.draw(st.sampled_from([None, -1, -2])) if kind == "JPEG" else None], grey


@settings(max_examples=400)
@given(data=st.data())
def test_one_face_however_it_is_saved_gives_the_same_crop(tmp_path_factory, data):
    content, grey = files(data)
    (file := tmp_path_factory.getbasetemp() / "face").write_bytes(content)
    face = ALIGNER.main_face(PIXELS)
    expected = ALIGNER.settings.of(np.dstack([GREY] * 3) if grey else PIXELS, face)
    pixels = read_picture(file)
    assert pixels.shape == PIXELS.shape
    assert np.abs(ALIGNER.settings.of(pixels, face).astype(int) - expected).mean() < 4
    if not grey:  # the demo's detector goes by colour
        assert ALIGNER.main_face(pixels).box == pytest.approx(face.box, abs=4)


def test_a_profile_that_is_passed_over_would_show():
    assert np.abs(pictures.in_prophoto(PIXELS).astype(int) - PIXELS).mean() > 15


def test_the_profile_of_a_jpeg_2000_file_is_applied():
    content = saved(Image.fromarray(pictures.in_prophoto(PIXELS)), "JPEG2000")
    header, colour = content.index(b"jp2h") - 4, content.index(b"colr") - 4
    box = (11 + len(pictures.PROPHOTO)).to_bytes(4) + b"colr\2\0\0" + pictures.PROPHOTO
    length = (int.from_bytes(content[header : header + 4]) + len(box) - 15).to_bytes(4)
    profiled = content[:header] + length + content[header + 4 : colour] + box + content[colour + 15 :]
    assert distance(profiled, PIXELS) < 2


def test_linear_grey_is_lightened_as_its_profile_or_gamma_says():
    linear = Image.fromarray(np.rint((GREY / 255) ** 2.2 * 255).astype(np.uint8))
    assert distance(saved(linear, "TIFF", icc_profile=pictures.LINEAR_GREY), GREY[..., None]) < 3
    plain = saved(linear, "PNG")
    with_gamma = plain[:33] + pictures.png_chunk(b"gAMA", struct.pack(">I", 100_000)) + plain[33:]
    assert distance(with_gamma, GREY[..., None]) < 3


@pytest.mark.parametrize(
    "content",
    [
        saved(IMAGE, "JPEG", quality=95, icc_profile=b"not a profile"),
        saved(IMAGE, "PNG", icc_profile=pictures.LINEAR_GREY),
        saved(IMAGE, "JPEG", quality=95, exif=b"Exif\0\0no header"),
        saved(IMAGE, "PNG", exif=b"II*\0\xff\xff\0\0"),
        b"\xff\xd8\xff\xe0\0\x06JFIF" + saved(IMAGE, "JPEG", quality=95)[2:],
        saved(IMAGE, "JPEG", quality=95) + b"a phone's own data",
        (png := saved(IMAGE, "PNG"))[:33] + pictures.png_chunk(b"tEXt", b"a\0b", crc=1) + png[33:],
        png[:-12] + pictures.png_chunk(b"zTXt", b"a\0\0" + zlib.compress(bytes(2**21))) + png[-12:],
        png[:-12],
        pictures.deep_tiff(PIXELS, more=[(34665, 4, 2**31), (34853, 2, 0), (700, 3, 7)]),
    ],
    ids=range(10),
)
def test_bad_metadata_does_not_hide_sound_pixels(content):
    assert distance(content, PIXELS) < 4


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_that_lacks_more_than_its_end_marker_is_refused(progressive):
    with pytest.raises(BadPicture, match="cut off"):
        read_picture(saved(IMAGE, "JPEG", progressive=progressive)[:-200])


@pytest.mark.parametrize(
    "content",
    [
        pictures.deep_tiff(65535 - GREY.astype(np.uint16) * 257, white_is_zero=True),
        pictures.deep_tiff(GREY / 255),
        pictures.deep_tiff(GREY.astype(np.int16) * 16),
        pictures.deep_tiff(
            np.where(np.indices(GREY.shape).sum(0), GREY.astype(np.uint16) * 16, 65535).astype("u2")
        ),
    ],
    ids=["inverted", "double", "signed", "hot pixel"],
)
def test_rarer_deep_scans(content):
    assert distance(content, GREY[..., None]) < 1


@pytest.mark.parametrize("kind", ["TIFF", "PDF", "HEIF"])
def test_every_page_is_read(kind):
    pages = [PIXELS, draw(2, "caricature", 0), GREY]
    content = paged(kind, *pages, **({} if kind == "TIFF" else {"quality": 98}))
    assert count_pages(content) == 3
    for number, page in enumerate(pages, 1):
        assert np.abs(read_picture(content, number).astype(int) - np.atleast_3d(page)).mean() < 4
    with pytest.raises(BadPicture, match="no page 4"):
        read_picture(content, 4)


def test_a_tiff_with_damaged_pixels_is_refused():
    content = bytearray(saved(IMAGE, "TIFF", compression="tiff_lzw"))
    content[5000:9000] = b"\xff" * 4000
    with pytest.raises(BadPicture, match="damaged"):
        read_picture(bytes(content))


def test_a_tiffs_thumbnail_and_an_animations_frames_are_no_pages():
    small = IMAGE.reduce(4)
    small.encoderinfo = {"tiffinfo": {254: 1}}
    assert count_pages(saved(IMAGE, "TIFF", save_all=True, append_images=[small])) == 1
    assert count_pages(paged("GIF", PIXELS, PIXELS[::-1])) == 1


def test_a_drawn_pdf_page_is_read_at_300_dpi_and_turned_as_it_says():
    content = (
        b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 144 72]/Rotate 90/Contents 4 0 R>>endobj\n"
        b"4 0 obj<</Length 23>>stream\n1 0 0 rg 0 0 72 72 re f\nendstream endobj trailer<</Root 1 0 R>>"
    )
    pixels = read_picture(content)
    assert pixels.shape == (600, 300, 3)
    assert (pixels[100, 100].tolist(), pixels[500, 100].tolist()) == ([255, 0, 0], [255, 255, 255])
    assert read_picture(content.replace(b"144 72]", b"14400 14400]")).size < 3 * 151e6


@settings(max_examples=200)
@given(kind=st.sampled_from(KINDS), place=st.integers(0, 300), byte=st.integers(0, 255))
def test_a_damaged_file_gives_pixels_or_one_error(kind, place, byte):
    content = bytearray(saved(IMAGE.reduce(4), kind))
    content[place % len(content)] = byte
    try:
        pixels = read_picture(bytes(content))
    except BadPicture:
        return
    assert (pixels.dtype, pixels.shape[2]) == (np.uint8, 3)
