import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fdrd.alignment.aligner import Aligner, Alignment
from fdrd.alignment.batch import align_all
from fdrd.alignment.faces import Face
from fdrd.alignment.images import read_picture
from fdrd.alignment.landmarks import face_from, read_landmarks
from fdrd.core.errors import UserError

FIVE = [40.5, 50, 70, 50, 55, 65, 42, 80, 68, 80]
PATHS = ["thermal/Zoë Ball/1.jpg", "thermal/7/1.jpg"]


@given(st.floats(-1.5, 1.5), st.sampled_from([3, 5, 17]))
def test_turning_the_points_turns_the_face_and_keeps_its_size(angle, count):
    points = np.random.default_rng(count).uniform(0, 100, (count, 2))
    turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    plain, turned = (face_from(x.ravel().tolist()) for x in (points, points @ turn))
    assert turned.extent == pytest.approx(plain.extent)
    assert turned.centre == pytest.approx(plain.centre @ turn)
    assert math.cos(turned.roll - plain.roll - angle) == pytest.approx(1)


@pytest.mark.parametrize(
    "text",
    [
        "thermal/Zoë Ball/1.jpg 40.5 50 70 50 55 65 42 80 68 80",
        '\ufeffpath,x1,y1\r\n"Zoe\u0308_ball/1.JPG",40.5,50,70,50,55,65,42,80,68,80,\r\n\r\n',
        "D:\\faces\\thermal\\Zoë Ball\\1.jpg;40,5;50;70;50;55;65;42;80;68;80\nelse/1.jpg;1;1;5;1;3;5;2;9;4;9",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_face(text, tmp_path):
    (tmp_path / "points").write_bytes(text.encode())
    assert read_landmarks(tmp_path / "points", PATHS) == {PATHS[0]: face_from(FIVE)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1.jpg 1 1 5 1 3 9", "could be"),
        ("7/1.jpg 1 1 5 1 3", "line 1: 5 numbers"),
        ("7/1.jpg 1 1 5 1 3 n/a", "only numbers"),
        ("7/1.jpg 1 1 1 1 1 1", "span no face"),
        ("7/1.jpg 1 1 5 1 3 9\n7/1.jpg 1 1 5 1 3 8", "line 2"),
        ("7/1.jpg,1,1,5,1,,,3,9,,", "cell is empty"),
        ("path,x1,x2,x3,y1,y2,y3\n7/1.jpg,1,5,3,1,1,9", "not all x first"),
        ("8/1.jpg 1 1 5 1 3 5 2 9 4 9\n7/1.jpg 1 1 5 1 3 9", "unlike the lines before"),
        ("8/1.jpg 1 1 5 1 3 9", "no line for any"),
    ],
)
def test_a_doubtful_file_is_refused(text, message, tmp_path):
    (tmp_path / "points").write_text(text)
    with pytest.raises(UserError, match=message):
        read_landmarks(tmp_path / "points", PATHS)


def test_a_known_face_is_cropped_without_the_detector(trained):
    picture, face = b"P6 2 1 255 " + bytes([255, 0, 0, 0, 0, 255]), Face((0.8, 0, 1.2, 1), 1)
    (_, missed), (crop, used) = align_all([picture] * 2, trained.root / "models/detector", {1: face})
    assert (missed, used) == (None, face)
    assert crop[..., 2].mean() > 200


def test_mtcnn_finds_real_photos_where_retinaface_does(shared, real_faces, tmp_path):
    (tmp_path / "detector.onnx").symlink_to(shared / "models/retinaface_mnet025.onnx")
    aligners = [
        Aligner(Alignment(detector=name, size=160, margin=0), tmp_path) for name in ("mtcnn", "retinaface")
    ]
    for file in sorted(real_faces.glob("photo/*/1.jpg")):
        ours, theirs = (aligner.main_face(read_picture(file)) for aligner in aligners)
        assert math.dist(ours.centre, theirs.centre) < 0.2 * theirs.extent[1]
        assert ours.roll == pytest.approx(theirs.roll, abs=0.25)
