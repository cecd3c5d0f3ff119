"""A user's own pictures, and the mistakes that users make."""

import os
import shutil

import pytest
from PIL import Image

from fdrd import Recognizer
from fdrd.datasets.demo import draw, draw_dataset, draw_people
from tests.pictures import paged
from tests.project import SMALL


def use_folder(project, folder):
    project.set({"data.name": "folder", "data.source": folder, "stage1.epochs": 1, "stage2.epochs": 1})


def test_a_change_to_the_source_reruns_download_and_nothing_is_dropped_silently(project, tmp_path):
    faces = draw_dataset(tmp_path / "my faces", 4, 2)
    use_folder(project, faces)
    assert "download" in project.repro("download")
    (faces / "photo/demo_00000/000.jpg").rename(faces / "photo/demo_00001/moved.jpg")
    assert project.repro("download") == ["download"]
    Image.new("RGB", (64, 64), "white").save(faces / "photo/demo_00001/moved.jpg")
    (faces / "photo/demo_00002/cut.jpg").write_bytes((faces / "photo/demo_00002/000.jpg").read_bytes()[:900])
    (faces / "photo/demo_00002/two.tif").write_bytes(paged("TIFF", *[draw(2, "photo", 5)] * 2))
    (faces / "photo/demo_00002/\x1b[2J.jpg").write_bytes(b"")
    said = project.run("dvc", "repro", "align").stderr
    assert "left out photo/demo_00002/cut.jpg: damaged or cut off" in said
    assert "whole picture used: photo/demo_00001/moved.jpg" in said
    assert "left out photo/demo_00002/two.tif: it has 2 pages" in said
    assert "\x1b" not in said
    assert project.json("metrics/align.json")["photo"]["fallback_crops"] == 1


def test_unpaired_data_trains_a_usable_model_whose_accuracy_is_not_measured(project, tmp_path):
    draw_people(tmp_path / "faces/ink & wash", "caricature", range(10), 3)
    draw_people(tmp_path / "faces/portraits", "photo", range(10, 20), 3)
    use_folder(project, tmp_path / "faces")
    project.repro()
    summary = project.json("metrics/summary.json")
    assert summary["ink & wash_to_portraits"]["rank1"] == "not measured"
    recognizer = Recognizer(project.root / "models/final", demo=True)
    assert recognizer.card.calibration["unseen_in_training"]
    assert recognizer.verify(draw(50, "photo", 0), draw(50, "photo", 0)).same
    assert "Not measured" in (project.root / "data/report/index.html").read_text()
    assert "not measured" in project.refuses("fdrd", "save", "run")


def test_weights_replaced_in_place_rerun_pretrain(project, tmp_path):
    shutil.copyfile(project.root / "models/backbone.safetensors", weights := tmp_path / "weights.safetensors")
    project.set({"pretrain.mode": "load", "pretrain.weights": weights})
    assert "pretrain" in project.repro("pretrain")
    weights.write_bytes(weights.read_bytes()[:-9])
    assert "not a whole .safetensors file" in project.refuses("dvc", "repro", "pretrain")
    assert not (project.root / "models/backbone.safetensors").exists()


def test_a_missing_source_stops_dvc_with_one_message(project, tmp_path):
    use_folder(project, tmp_path / "absent")
    assert "data.source" in project.refuses("dvc", "repro")


@pytest.mark.parametrize(
    ("source", "message"),
    [("presets", "would commit it to git"), ("data/crops", "overwrites"), ("..", "holds this project")],
)
def test_a_source_that_could_be_leaked_or_lost_is_refused(project, source, message):
    use_folder(project, source)
    assert message in project.refuses("python", "-m", "stages.check")


def test_a_name_that_is_not_utf_8_is_named(project, tmp_path):
    faces = draw_dataset(tmp_path / "faces", 4, 2)
    (faces / "photo/demo_00001").rename(faces / "photo" / os.fsdecode(b"caf\xe9"))
    use_folder(project, faces)
    assert r"photo/caf\udce9/00" in project.refuses("dvc", "repro")


def test_a_corrupt_archive_leaves_no_output(project, tmp_path):
    (tmp_path / "faces.zip").write_bytes(b"PK\x03\x04 and no more")
    use_folder(project, tmp_path / "faces.zip")
    assert "Download it again" in project.refuses("dvc", "repro")
    assert not (project.root / "data/pictures").exists()
    assert not [path for path in (project.root / ".fdrd/work").iterdir() if path.is_dir()]


@pytest.mark.parametrize(
    ("presets", "settings"), [(["paper"], {}), ([], {"trunk.cached": 3, "model.frozen": 4, "model.width": 0})]
)
def test_other_recipes_run_through_to_a_bundle(project, presets, settings):
    project.set(SMALL | settings | {"stage1.epochs": 1, "stage2.epochs": 1, "split.only": [1]}, *presets)
    assert {"stage1", "bundle"} <= set(project.repro("bundle"))
    recognizer = Recognizer(project.root / "models/final", demo=True)
    own, other = (recognizer.verify(draw(1, "photo", 0), draw(person, "photo", 0)).score for person in (1, 2))
    assert own == pytest.approx(1)
    assert other < own
