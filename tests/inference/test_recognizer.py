import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import torch
from PIL import Image

from fdrd import Recognizer, UserError
from fdrd.alignment.faces import Face
from fdrd.alignment.images import read_picture
from fdrd.core import layout
from fdrd.core.manifest import Manifest
from fdrd.core.packed import Packed
from fdrd.core.params import read_params
from fdrd.datasets.demo import draw
from fdrd.inference.gallery import Gallery
from fdrd.model.network_files import load_network
from fdrd.model.scoring import Scorer
from fdrd.protocols.folds import load_folds
from fdrd.training.data import TrainingData
from fdrd.training.device import Device
from tests.models import features_of

FIXTURES = Path(__file__).parents[1] / "fixtures"
BLANK = np.full((90, 90, 3), 200, np.uint8)


def test_new_people_are_recognised_from_caricatures_and_strangers_are_unknown(recognizer, gallery):
    found = recognizer.identify(
        [draw(person, "caricature", 0) for person in range(500, 512)], gallery
    ).results
    assert np.mean([x.matches[0].identity == f"demo_{500 + n:05d}" for n, x in enumerate(found)]) > 0.6
    assert {x.face.modality for x in found} == {"caricature"}
    assert recognizer.identify(draw(503, "photo", 0), gallery).results[0].identity == "demo_00503"
    strangers = recognizer.identify([draw(person, "caricature", 0) for person in range(600, 650)], gallery)
    assert np.mean([x.identity == "unknown" for x in strangers.results]) > 0.9


def test_a_path_an_image_and_an_array_give_the_same_features(recognizer, tmp_path):
    Image.fromarray(pixels := draw(1, "photo", 0)).save(file := tmp_path / "a.png")
    faces = recognizer.embed([file, str(file), file.read_bytes(), Image.open(file), pixels]).results
    assert [face.features @ faces[0].features for face in faces] == pytest.approx([1] * 5, abs=1e-5)


def test_every_face_on_a_page_is_found_with_its_box(recognizer, gallery):
    faces = [draw(person, "caricature", 0).copy() for person in (500, 501)]
    for face in faces:
        face[(face == face[0, 0]).all(2)] = 240
    found = recognizer.identify(np.hstack(faces), gallery, top=2).results
    assert sorted(x.face.box[0] // 128 for x in found) == [0, 1]
    assert [len(x.matches) for x in found] == [2, 2]


def test_no_face_is_no_match_unless_the_user_points_one_out(recognizer, gallery):
    report = recognizer.identify(BLANK, gallery)
    assert report.results == []
    assert report.failures[0].reason.startswith("no face")
    with pytest.raises(UserError, match="picture 2: no face"):
        recognizer.verify(draw(1, "photo", 0), BLANK)
    assert recognizer.embed(BLANK, box=(10, 20, 70, 95)).results[0].box == (10, 20, 70, 90)
    assert recognizer.embed(BLANK, cropped=True).results[0].box == (0, 0, 90, 90)
    assert "not left, top, right, bottom" in recognizer.embed(BLANK, box=(50, 50, 20, 20)).failures[0].reason


def test_a_rounds_bundle_reproduces_its_rank_1(project, tmp_path):
    project.run("fdrd", "bundle", "--round", 2, "--out", tmp_path / "round")
    recognizer, pictures = Recognizer(tmp_path / "round", demo=True), Packed(project.root / layout.PICTURES)
    manifest, expected = (
        Manifest.load(project.root / layout.LABELS),
        project.json(layout.SCORES)["rounds"]["round-02"],
    )
    for modality, trial in enumerate(load_folds(project.root / layout.ROUNDS)[1].trials(manifest)):
        people, gallery = {}, tmp_path / trial.name
        for row in trial.gallery:
            people.setdefault(manifest.identities[row], []).append(pictures[row])
        recognizer.enroll(people, gallery, modality=manifest.modalities[1 - modality], fallback=True)
        probes = [pictures[row] for row in trial.probes]
        found = recognizer.identify(
            probes, gallery, modality=manifest.modalities[modality], fallback=True
        ).results
        right = [
            x.matches[0].identity == manifest.identities[row]
            for x, row in zip(found, trial.probes, strict=True)
        ]
        # The pipeline may run in bfloat16 and the bundle never does, which can tip one close call.
        assert sum(right) == pytest.approx(
            expected["model"][trial.name]["rank1"] * len(right) / 100, abs=1.01
        )


def test_the_exported_graph_gives_the_pipelines_features_at_any_batch_size(recognizer, trained, tmp_path):
    data, params = (
        TrainingData(Device(torch.device("cpu"), torch.float32), 0, trained.root),
        read_params(trained.root / "params.yaml"),
    )
    (fold,), manifest = load_folds(trained.root / layout.FINAL_FOLD), data.manifest
    network = load_network(
        trained.root / layout.FINAL_WEIGHTS / "final.safetensors", data.backbone, data.size, 0
    )
    expected = Scorer(params, manifest).adapted(features_of(network, data, ["gradients"]), fold)
    pictures, faces = (
        Packed(trained.root / layout.PICTURES),
        list(trained.json("data/faces/faces.json").values()),
    )
    recognizer.export(tmp_path / "model.onnx")
    graph = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    for rows in (np.arange(1), np.arange(0, len(manifest), 7)):
        feed = {
            name: np.stack([crop.of(read_picture(pictures[row]), Face.from_json(faces[row])) for row in rows])
            for name, crop in recognizer.card.crops.items()
        }
        features, told = graph.run(None, feed | {"modality": np.full(len(rows), -1)})
        assert (told == manifest.modality[rows]).all()
        assert (features * expected[rows]).sum(1).min() > 0.999


def test_enrolling_again_skips_and_one_picture_cannot_be_two_people(recognizer, gallery, portraits):
    again = recognizer.enroll(portraits, gallery)
    assert (again.added, again.skipped, again.failures) == (0, 48, [])
    more = {"DEMO_00500": draw(500, "photo", 9), "Other": portraits / "demo_00501/000.jpg"}
    (failure,) = recognizer.enroll(more, gallery).failures
    assert failure.reason == "the same picture is enrolled as demo_00501"
    people = Gallery(gallery).people()
    assert (len(people), people["demo_00500"]) == (12, 5)


def test_a_removed_person_is_erased_and_never_matched_again(recognizer, gallery):
    probe = draw(503, "photo", 0)
    before = recognizer.identify(probe, gallery).results[0]
    thumbnail = Gallery(gallery).likest_thumbnail("demo_00503", before.face.features)
    with pytest.raises(UserError, match="nobody called 'Ada'"):
        Gallery(gallery).remove("demo_00503", "Ada")
    assert thumbnail[700:740] in gallery.read_bytes()
    Gallery(gallery).remove("Demo_00503")
    assert thumbnail[700:740] not in gallery.read_bytes()
    after = recognizer.identify(probe, gallery, top=99).results[0]
    assert "demo_00503" not in [match.identity for match in after.matches]
    assert (before.identity, len(after.matches)) == ("demo_00503", 11)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 3", "Upgrade fdrd"),
        ("PRAGMA application_id = 1", "not a gallery"),
        ("UPDATE about SET model = 'other'", "another model"),
        ("UPDATE centres SET vectors = zeroblob(length(vectors))", "damaged"),
        ("UPDATE features SET vector = zeroblob(length(vector))", "damaged"),
        ("UPDATE features SET vector = 'text'", "damaged"),
        ("DELETE FROM face WHERE person = 1", "damaged"),
    ],
)
def test_a_gallery_that_cannot_be_trusted_is_refused(recognizer, gallery, statement, message):
    with closing(sqlite3.connect(gallery, isolation_level=None)) as db:
        db.execute(statement)
    with pytest.raises(UserError, match=message):
        recognizer.identify(BLANK, gallery)


def test_a_file_that_is_no_gallery_is_left_alone(recognizer, portraits, tmp_path):
    (tmp_path / "notes.txt").write_text("my notes")
    with pytest.raises(UserError, match="not a gallery"):
        recognizer.enroll(portraits, tmp_path / "notes.txt")
    assert (tmp_path / "notes.txt").read_text() == "my notes"


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("card.json", lambda x: x.replace(b'"format_version": 2', b'"format_version": 3'), "Upgrade fdrd"),
        (
            "card.json",
            lambda x: x.replace(b'"margin": 0.16', b'"margin": 0.26'),
            "card.json has been changed",
        ),
        ("card.json", lambda x: x[:50], "cannot be read"),
        ("card.json", lambda x: x.replace(b'"weights.safetensors"', b'"../a.b"'), "cannot be read"),
        ("recognizer.onnx", lambda x: x[:-1], "recognizer.onnx is missing or has been changed"),
    ],
)
def test_a_bundle_that_cannot_be_trusted_is_refused(model, tmp_path, file, change, message):
    copy = shutil.copytree(model, tmp_path / "copy", copy_function=shutil.copyfile)
    (copy / file).write_bytes(change((copy / file).read_bytes()))
    with pytest.raises(UserError, match=message):
        Recognizer(copy, demo=True)


@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("format-*")), ids=lambda folder: folder.name)
def test_every_released_format_still_opens_whole(folder):
    expected = json.loads((folder / "expected.json").read_text())
    assert Gallery(folder / "people.gallery").people() == expected["people"]
    (found,) = (
        Recognizer(folder / "bundle", demo=True)
        .identify(folder / "probe.png", folder / "people.gallery")
        .results
    )
    assert {match.identity: match.score for match in found.matches} == pytest.approx(
        expected["scores"], abs=2e-3
    )
    assert found.identity == max(expected["scores"], key=expected["scores"].get)
