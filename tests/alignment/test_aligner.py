import math
import zipfile
from dataclasses import replace

import cv2
import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from fdrd.alignment import search
from fdrd.alignment.aligner import Aligner, open_detector
from fdrd.alignment.crops import TEMPLATE, Crop, _typical_landmarks, box_crop
from fdrd.alignment.faces import Face, rescale, turn
from fdrd.alignment.images import read_picture
from fdrd.alignment.install import PUBLISHED, AlignParams, install_detector
from fdrd.alignment.search import SMALLEST_FACE
from fdrd.bundling.detector import copy_for_bundle
from fdrd.core.downloads import Published
from fdrd.core.errors import UserError
from fdrd.core.files import sha256


def install(weights, folder, detector="retinaface"):
    install_detector(AlignParams(detector=detector, size=160, margin=0.16, weights=weights), folder)
    return Aligner.load(folder)


@pytest.fixture(scope="module", params=["scrfd", "retinaface"])
def aligner(request, detectors, tmp_path_factory):
    aligner = install(detectors[request.param], tmp_path_factory.mktemp("detector"))
    assert aligner.settings.detector == request.param
    return aligner


@pytest.fixture(scope="module")
def portraits(real_faces):
    return [Image.open(file) for file in sorted(real_faces.glob("photo/*/0.jpg"))]


@pytest.fixture(scope="module")
def caricatures(real_faces):
    return [read_picture(file) for file in sorted(real_faces.glob("caricature/*/*"))]


def test_a_crop_has_level_eyes():
    pixels = np.zeros((200, 200, 3), np.uint8)
    pixels[88:93, 78:83] = pixels[108:113, 118:123] = 255
    cropped = box_crop(pixels, Face((50, 50, 150, 150), 1, math.atan2(20, 40)), 100, 0)[..., 0]
    rows, columns = np.nonzero(cropped > 128)
    assert rows[columns < 50].mean() == pytest.approx(50, abs=1)
    assert rows[columns > 50].mean() == pytest.approx(50, abs=1)


def test_a_file_that_is_no_detector_is_refused(tmp_path):
    (tmp_path / "page.onnx").write_text("<html>Not found</html>")
    with pytest.raises(UserError, match="not a RetinaFace graph"):
        install(tmp_path / "page.onnx", tmp_path)


@given(turns=st.integers(1, 3), corner=st.tuples(*[st.integers(-20, 60)] * 2), roll=st.floats(-0.5, 0.5))
def test_a_turned_page_gives_the_same_crop(turns, corner, roll):
    pixels = np.random.default_rng(0).integers(0, 256, (90, 120, 3), np.uint8)
    face = Face((*corner, corner[0] + 41, corner[1] + 54), 1, roll)
    for crop in (Crop(size=48, margin=0.16), Crop(size=48, margin=0, template=True)):
        assert (crop.of(turn(pixels, turns), face.turned(turns, pixels.shape)) == crop.of(pixels, face)).all()


@given(
    scale=st.floats(120, 500),
    roll=st.floats(-0.6, 0.6),
    turns=st.integers(0, 3),
    count=st.sampled_from([3, 5]),
)
def test_landmarks_land_on_the_template(scale, roll, turns, count):
    template = TEMPLATE if count == 5 else np.array([*TEMPLATE[:2], TEMPLATE[3:].mean(0)])
    cos, sin = math.cos(roll), math.sin(roll)
    landmarks = scale * (template - 0.5) @ [[cos, sin], [-sin, cos]] + (400, 300)
    pixels = np.zeros((700, 900, 3), np.uint8)
    for point in landmarks.round().astype(int).tolist():
        cv2.circle(pixels, point, round(scale / 30), (255, 255, 255), -1)
    face = Face((400 - scale / 3, 300 - scale / 3, 400 + scale / 3, 300 + scale / 2), 1).with_landmarks(
        landmarks
    )
    face = face.moved(0, 0, 0.5).moved(0, 0, 2).turned(turns, pixels.shape)
    crop = Crop(size=112, margin=0, template=True).of(turn(pixels, turns), face)
    found = cv2.connectedComponentsWithStats((crop[..., 0] > 127).astype(np.uint8))[3][1:]
    assert np.linalg.norm(found[:, None] - 112 * template, axis=2).min(0).max() < 1.5


def test_both_detectors_and_a_bare_box_put_the_landmarks_in_one_place(detectors, real_faces, tmp_path):
    first, second = (install(file, tmp_path) for file in detectors.values())
    apart, guessed = [], []
    for pixels in map(read_picture, sorted(real_faces.glob("photo/*/0.jpg"))):
        face, other = first.main_face(pixels), second.main_face(pixels)
        apart.append(np.abs(face.landmarks - other.landmarks).max() / face.size)
        eyes_and_mouth = [*other.landmarks[:2], other.landmarks[3:].mean(0)]
        guessed.append(np.abs(_typical_landmarks(other) - eyes_and_mouth).mean() / face.size)
    assert np.median(apart) < 0.08
    assert np.median(guessed) < 0.08


def test_each_default_detector_is_fetched_and_a_bundle_gets_scrfd(detectors, served, tmp_path, monkeypatch):
    folder, url = served
    (folder / "retinaface").write_bytes(detectors["retinaface"].read_bytes())
    with zipfile.ZipFile(folder / "scrfd", "w") as archive:
        archive.write(detectors["scrfd"], "det_500m.onnx")
    for name, weights in PUBLISHED.items():
        download = Published((f"{url}/{name}",), sha256(folder / name))
        monkeypatch.setitem(PUBLISHED, name, replace(weights, download=download))
    for name, given_file, bundled in (
        ("retinaface", None, "scrfd"),
        ("scrfd", None, "scrfd"),
        ("retinaface", detectors["retinaface"], "retinaface"),
    ):
        (installed := tmp_path / f"{name}-{bundled}").mkdir()
        assert install(given_file, installed, name).settings.detector == name
        assert sha256(installed / "detector.onnx") == sha256(detectors[name])
        assert copy_for_bundle(installed, tmp_path).detector == bundled
        assert open_detector(tmp_path / "detector.onnx").name == bundled


@pytest.mark.parametrize("name", ["scrfd", "retinaface"])
def test_a_bundles_detector_finds_the_same_with_fewer_layers(name, detectors, caricatures, tmp_path):
    install(detectors[name], tmp_path)
    copy_for_bundle(tmp_path, tmp_path)
    files, canvas = (detectors[name], tmp_path / "detector.onnx"), cv2.resize(caricatures[0], (160, 192))
    given, joined = (
        np.array([(*x.box, x.score, *x.landmarks.flat) for x in open_detector(file)(canvas)])
        for file in files
    )
    assert len(given)
    assert joined == pytest.approx(given, abs=0.05)
    before, after = (sum(x.op_type == "Conv" for x in onnx.load(file).graph.node) for file in files)
    assert after <= before - 6


def test_retinaface_gives_what_its_package_gives(detectors, caricatures, monkeypatch):
    monkeypatch.setenv("DEEPFACE_BACKEND_ENGINE", "onnx")
    import onnxruntime
    from retinaface import RetinaFace
    from retinaface.model import retinaface_onnx_model

    model = retinaface_onnx_model.RetinaFace(onnxruntime.InferenceSession(detectors["retinaface"]))
    canvas = np.hstack([cv2.resize(pixels, (128, 160)) for pixels in caricatures[:6]])
    theirs = list(RetinaFace.detect_faces(canvas[..., ::-1], 0.5, model, False).values())
    ours = [face for face in open_detector(detectors["retinaface"])(canvas) if face.score >= 0.5]
    assert len(ours) > 3
    for face, expected in zip(ours, theirs, strict=True):
        dx, dy = np.subtract(expected["landmarks"]["left_eye"], expected["landmarks"]["right_eye"])
        wanted = (*expected["facial_area"], expected["score"], math.atan2(dy, dx))
        assert (*face.box, face.score, face.roll) == pytest.approx(wanted, abs=1e-4)
        assert face.landmarks[2] == pytest.approx(expected["landmarks"]["nose"], abs=0.05)


def test_scrfd_reads_outputs_that_have_no_batch_axis(detectors, caricatures, tmp_path):
    model = onnx.load(detectors["scrfd"])
    names = [output.name for output in model.graph.output]
    del model.graph.output[:]
    for name, width in zip(names, np.repeat([1, 4, 10], 3), strict=True):
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.array([-1, width]), f"{name}_shape"))
        model.graph.node.append(onnx.helper.make_node("Reshape", [name, f"{name}_shape"], [f"{name}_flat"]))
        model.graph.output.append(onnx.helper.make_tensor_value_info(f"{name}_flat", 1, None))
    onnx.save(model, tmp_path / "flat.onnx")
    canvas = cv2.resize(caricatures[0], (160, 192))
    assert open_detector(tmp_path / "flat.onnx")(canvas) == open_detector(detectors["scrfd"])(canvas) != []


def test_caricatures_are_found(aligner, caricatures):
    assert np.mean([aligner.main_face(pixels) is not None for pixels in caricatures]) > 0.95


def test_line_art_is_found(aligner, caricatures):
    def inked(pixels):
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
        sharpened = 19 * cv2.GaussianBlur(grey, (0, 0), 1.2) - 18 * cv2.GaussianBlur(grey, (0, 0), 1.92)
        return np.dstack([np.uint8(255) * (sharpened > 76)] * 3)

    assert np.mean([bool(aligner.all_faces(inked(pixels))) for pixels in caricatures]) > 0.85


@pytest.mark.parametrize(
    ("size", "width"),
    [
        ((1600, 1200), SMALLEST_FACE),
        ((1601, 1200), 45),
        ((480, 400), SMALLEST_FACE),
        ((40_000, 100), SMALLEST_FACE),
        ((150, 3000), 60),
        ((2500, 2000), 200),
    ],
)
def test_twenty_faces_are_found_on_a_page_of_any_size_and_shape(aligner, portraits, size, width):
    scale = width / aligner.main_face(np.asarray(portraits[0])).extent[0]
    small = portraits[0].resize([round(scale * side) for side in portraits[0].size], Image.Resampling.LANCZOS)
    columns = 20 if size[1] < 200 else 1 if size[0] < 200 else 5
    page = Image.new("RGB", size, (120, 130, 120))
    for row, column in (divmod(place, columns) for place in range(20)):
        page.paste(small, (column * size[0] // columns + 9, row * size[1] * columns // 20 + 9))
    faces = aligner.all_faces(np.asarray(page))
    assert [face.extent[0] for face in faces] == pytest.approx([width] * 20, rel=0.15)
    assert aligner.settings.of(np.asarray(page), max(faces, key=lambda face: face.box)).shape == (160, 160, 3)


def test_a_turned_page_has_the_faces_of_the_upright_one(aligner, caricatures):
    page = np.hstack([cv2.resize(pixels, (180, 220)) for pixels in caricatures[::10]])
    upright = aligner.all_faces(page)
    assert len(upright) >= 5
    for turns in (1, 2, 3):
        turned = turn(page, turns)
        back = [face.turned(-turns, turned.shape) for face in aligner.all_faces(turned)]
        assert np.array([(*x.box, x.turns) for x in back]) == pytest.approx(
            np.array([(*x.box, 0) for x in upright])
        )


def test_a_page_of_text_has_no_face(aligner):
    page, text = Image.new("RGB", (900, 700), "white"), "Cartoons occur once each, concealed in code\n" * 20
    ImageDraw.Draw(page).multiline_text((20, 20), text, "black", ImageFont.load_default(40))
    assert aligner.all_faces(np.asarray(page)) == []


def test_a_small_face_in_24_megapixels_is_found(aligner, portraits):
    page = Image.new("RGB", (6000, 4000), (120, 140, 110))
    page.paste(portraits[0].resize((160, 160)), (4500, 700))
    (face,) = aligner.all_faces(np.asarray(page))
    assert face.centre == pytest.approx((4580, 780), abs=50)
    assert aligner.main_face(np.asarray(page)).coincides(face)


def test_the_main_face_is_chosen_over_bystanders(aligner, portraits):
    page = Image.new("RGB", (900, 500), "grey")
    page.paste(portraits[0].resize((360, 360)), (270, 70))
    page.paste(portraits[1].resize((170, 170)), (30, 60))
    page.paste(portraits[2].resize((170, 170)), (700, 250))
    faces = aligner.all_faces(np.asarray(page))
    assert len(faces) == 3
    assert aligner.main_face(np.asarray(page)).coincides(faces[0])
    assert faces[0].centre == pytest.approx((450, 250), abs=90)


@given(st.integers(3, 1500), st.floats(0.03, 0.99), st.floats(0.2, 0.8))
def test_a_large_page_is_reduced_to_the_size_and_place_that_a_small_one_is(height, scale, edge):
    page = np.zeros((height, 300_000 // height + 1, 3), np.uint8)
    page[:, : round(edge * page.shape[1])] = 200
    quick, exact = search._rescaled(page, scale), rescale(page, scale)
    assert quick.shape == exact.shape
    assert abs(quick[0, :, 0].sum() / 200 - exact[0, :, 0].sum() / 200) < 1
