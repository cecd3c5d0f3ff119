import math

import numpy as np
import pytest
from PIL import Image

from fdrd.alignment.aligner import Aligner
from fdrd.alignment.faces import Face, crop
from fdrd.alignment.images import read_picture
from fdrd.alignment.install import AlignParams, install_detector
from fdrd.core.errors import UserError


def install(weights, folder):
    install_detector(AlignParams(detector="retinaface", size=160, margin=0.16, weights=weights), folder)
    return Aligner.load(folder)


@pytest.fixture(scope="module")
def aligner(shared, tmp_path_factory):
    return install(shared / "models/retinaface_mnet025.onnx", tmp_path_factory.mktemp("detector"))


@pytest.fixture(scope="module")
def portraits(real_faces):
    return [Image.open(file) for file in sorted(real_faces.glob("photo/*/0.jpg"))]


def test_a_crop_has_level_eyes():
    pixels = np.zeros((200, 200, 3), np.uint8)
    pixels[88:93, 78:83] = pixels[108:113, 118:123] = 255
    cropped = crop(pixels, Face((50, 50, 150, 150), 1, math.atan2(20, 40)), 100, 0)[..., 0]
    rows, columns = np.nonzero(cropped > 128)
    assert rows[columns < 50].mean() == pytest.approx(50, abs=1)
    assert rows[columns > 50].mean() == pytest.approx(50, abs=1)


def test_a_file_that_is_no_detector_is_refused(tmp_path):
    (tmp_path / "page.onnx").write_text("<html>Not found</html>")
    with pytest.raises(UserError, match="not a RetinaFace graph"):
        install(tmp_path / "page.onnx", tmp_path)


def test_the_default_detector_is_fetched_and_a_bad_copy_is_not_kept(shared, served, tmp_path, monkeypatch):
    folder, url = served
    monkeypatch.setattr("fdrd.alignment.retinaface.WEIGHTS_URL", f"{url}/retinaface.onnx")
    (folder / "retinaface.onnx").write_text("<html>Sign in to this network</html>")
    with pytest.raises(UserError, match="not a RetinaFace graph"):
        install(None, tmp_path)
    (folder / "retinaface.onnx").write_bytes((shared / "models/retinaface_mnet025.onnx").read_bytes())
    assert install(None, tmp_path).all_faces(np.zeros((50, 50, 3), np.uint8)) == []


def test_caricatures_are_found(aligner, real_faces):
    faces = [aligner.main_face(read_picture(file)) for file in real_faces.glob("caricature/*/*")]
    assert np.mean([face is not None for face in faces]) > 0.95


def test_a_small_face_in_24_megapixels_is_found(aligner, portraits):
    page = Image.new("RGB", (6000, 4000), (120, 140, 110))
    page.paste(portraits[0].resize((160, 160)), (4500, 700))
    (face,) = aligner.all_faces(np.asarray(page))
    assert face.centre == pytest.approx((4580, 780), abs=50)
    assert aligner.main_face(np.asarray(page)) == face


def test_the_main_face_is_chosen_over_bystanders(aligner, portraits):
    page = Image.new("RGB", (900, 500), "grey")
    page.paste(portraits[0].resize((360, 360)), (270, 70))
    page.paste(portraits[1].resize((170, 170)), (30, 60))
    page.paste(portraits[2].resize((170, 170)), (700, 250))
    faces = aligner.all_faces(np.asarray(page))
    assert len(faces) == 3
    assert aligner.main_face(np.asarray(page)) == faces[0]
    assert faces[0].centre == pytest.approx((450, 250), abs=90)
