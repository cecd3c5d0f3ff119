"""Which model is used when none is named, and the ready models."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import onnx
import pytest
from PIL import Image, ImageFilter

from fdrd import Recognizer, UserError
from fdrd.inference.ready import ADAPTER
from tests.project import Project

OLD = Path(__file__).parents[1] / "fixtures/format-1"


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("FDRD_MODELS", str(tmp_path / "kept"))


def first_matches(project, *options):
    out = project.run("fdrd", "identify", "cartoons", "--gallery", "g", "--json", *options).stdout
    return [face["matches"][0] for face in json.loads(out)["faces"]]


def test_a_gallery_outlives_the_model_in_its_project(here, portraits):
    here.run("fdrd", "enroll", portraits, "--gallery", "g", "--demo")
    before = first_matches(here, "--demo")
    shutil.rmtree(here.root / "models/final")
    shutil.copytree(OLD / "bundle", here.root / "models/final")
    assert first_matches(here, "--demo") == before
    assert "added 3" in here.run("fdrd", "enroll", "cartoons", "--gallery", "g", "--demo").stdout
    named = "fdrd", "identify", "cartoons", "--gallery", "g", "--demo", "--model", "models/final"
    assert "Name no model" in here.refuses(*named)


def test_a_gallery_from_elsewhere_needs_its_model_named_once():
    asked = OLD / "probe.png", OLD / "people.gallery"
    with pytest.raises(UserError, match="name it with --model"):
        Recognizer(demo=True).identify(*asked)
    (named,) = Recognizer(OLD / "bundle", demo=True).identify(*asked).results
    assert Recognizer(demo=True).identify(*asked).results[0].matches == named.matches


def test_retraining_after_an_upgrade_keeps_the_earlier_releases_model(project):
    shutil.rmtree(project.root / "models/final")
    shutil.copytree(OLD / "bundle", project.root / "models/final")
    project.stage("check")
    shutil.rmtree(project.root / "models/final")
    (found,) = Recognizer(demo=True).identify(OLD / "probe.png", OLD / "people.gallery").results
    assert found.identity == "Zoë 李"


def test_a_gallery_cannot_name_a_folder_as_its_model(gallery, model):
    with closing(sqlite3.connect(gallery, isolation_level=None)) as db:
        db.execute("UPDATE about SET model = ?", [str(model)])
    with pytest.raises(UserError, match="which is not in"):
        Recognizer(demo=True).identify(OLD / "probe.png", gallery)


def test_enrolling_goes_on_where_no_copy_can_be_kept(here, portraits):
    (here.root / "file").touch()
    done = here.run("fdrd", "enroll", portraits, "--gallery", "g", "--demo", env={"FDRD_MODELS": "file/kept"})
    assert "added 48" in done.stdout
    assert "no copy of models/final was kept" in done.stderr


def test_the_demos_bundle_is_not_the_default_for_real_faces(here, tmp_path):
    picture, offline = "cartoons/demo_00500/000.jpg", {"FDRD_WEIGHTS": str(tmp_path / "absent")}
    err = here.run("fdrd", "verify", picture, picture, env=offline, status=2).stderr
    assert "pass --demo" in err
    assert "building the ready model best" in err
    assert not [x for x in (tmp_path / "kept").iterdir() if x.is_dir()]
    assert "no gallery" in here.refuses("fdrd", "identify", picture, "--gallery", "absent", env=offline)


def test_the_shipped_adapter_is_small():
    assert ADAPTER.stat().st_size < 5e6


def test_a_ready_model_is_built_once_and_names_real_people(real_faces, stand_ins, tmp_path):
    (here := Project(tmp_path)).env["FDRD_WEIGHTS"] = str(stand_ins)
    shutil.copytree(real_faces / "caricature", tmp_path / "cartoons")
    enrolling = "fdrd", "enroll", real_faces / "photo", "--gallery", "g", "--model", "fast"
    errors = [process.communicate()[1] for process in [here.start(*enrolling) for _ in range(2)]]
    assert sum("building the ready model fast" in err for err in errors) == 1

    def named():
        done = here.run("fdrd", "identify", "cartoons", "--gallery", "g", "--json", status=(0, 1))
        return {x["picture"]: x["identity"] for x in json.loads(done.stdout)["faces"] if x["known"]}

    found = named()
    assert len(found) > 20
    assert np.mean([f"/{name}/" in picture for picture, name in found.items()]) > 0.9
    shutil.rmtree(tmp_path / "kept")  # as on another machine
    assert named() == found

    recognizer = Recognizer(next((tmp_path / "kept").glob("fast-*")))
    assert all(word in " ".join(recognizer.card.terms) for word in ("CaVI", "InsightFace"))
    photos = [Image.open(file).convert("RGB") for file in sorted(real_faces.glob("photo/*/0.jpg"))]
    blurred = [x.filter(ImageFilter.GaussianBlur(0.04 * x.width)) for x in photos]
    assert {face.flaw for face in recognizer.embed(blurred, fallback=True).results} == {"too blurred"}

    here.run("fdrd", "bundle", real_faces / "photo", "--model", "fast", "--out", "own", status=(0, 1))
    own, ready = (x.embed(photos[0]).results[0].features for x in (Recognizer(tmp_path / "own"), recognizer))
    assert own @ ready == pytest.approx(1, abs=1e-4)


def test_other_weights_than_the_adapters_are_refused(stand_ins, tmp_path, monkeypatch):
    shutil.copytree(stand_ins, tmp_path / "weights")
    graph = onnx.load(file := tmp_path / "weights/w600k_mbf.onnx")
    tensor = next(x for x in graph.graph.initializer if len(x.dims) == 4)
    tensor.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(tensor)[::-1], tensor.name))
    onnx.save(graph, file)
    monkeypatch.setenv("FDRD_WEIGHTS", str(tmp_path / "weights"))
    with pytest.raises(UserError, match="fitted for other weights"):
        Recognizer("fast")


def test_a_backbone_of_ones_own_is_bundled_with_no_adapter(real_faces, detectors, tmp_path):
    from fdrd.networks.backbones.inception_resnet_v1 import InceptionResnet
    from fdrd.networks.state import save_tensors

    save_tensors(weights := tmp_path / "own.safetensors", InceptionResnet().tensors())
    options = "--out", "model", "--weights", weights, "--detector", detectors["scrfd"]
    done = Project(tmp_path).run("fdrd", "bundle", real_faces / "photo", *options, status=(0, 1))
    assert "no adapter was fitted" in done.stderr
    recognizer, (first, *_) = Recognizer(tmp_path / "model"), sorted(real_faces.glob("photo/*/0.jpg"))
    recognizer.enroll({"Ada": first}, tmp_path / "g")
    (found,) = recognizer.identify(first, tmp_path / "g").results
    assert (found.face.modality, found.matches[0].score) == ("any", pytest.approx(1, abs=1e-5))
