"""Changing the model, and galleries of each format."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import asdict

import pytest

from fdrd import Collection, Recognizer
from fdrd.core.files import sha256
from fdrd.inference import schema
from fdrd.inference.bundle import read_card
from fdrd.inference.gallery import Gallery
from fdrd.inference.records import enrolment_digest
from tests.archive import FIXTURES, MODEL, OTHER_MODEL, PEOPLE, face_in, page_of, verdicts


def test_a_new_model_keeps_every_name_box_and_verdict_and_can_be_interrupted(collection, root):
    collection.verdicts.give("confirm", [face_in(collection, "700-0").id], "Di")
    collection.verdicts.give("reject", [face_in(collection, "500-0").id], "Cy")
    collection.verdicts.give("not-a-face", [face_in(collection, "501-0").id])
    collection.faces.draw(face_in(collection, "502-0").page_id, (0, 0, 60, 70))
    before, boxes = verdicts(collection), [face.box for face in collection.faces.all()]

    def interrupt(progress):
        if progress.done:
            raise KeyboardInterrupt

    collection.models.begin(OTHER_MODEL)
    with pytest.raises(KeyboardInterrupt):
        collection.update(interrupt)
    assert collection.models.state().model == read_card(MODEL).model_id
    assert collection.faces.review(face_in(collection, "700-1").id).candidates[0].name == "Di"
    collection.update()
    assert asdict(collection.models.state()) == {
        "model": read_card(OTHER_MODEL).model_id,
        "next_model": None,
        "awaiting_originals": 0,
        "people_awaiting": [],
    }
    assert (verdicts(collection), [face.box for face in collection.faces.all()]) == (before, boxes)
    assert face_in(collection, "700-1").suggested_name == "Di"
    (found,) = (
        Recognizer(OTHER_MODEL, demo=True).identify(root / "scans/700-0.png", collection.store.path).results
    )
    assert (found.identity, found.matches[0].score) == ("Di", pytest.approx(1, abs=0.01))


@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("format-*")), ids=lambda folder: folder.name)
def test_a_released_gallery_is_searched_unchanged_and_migrates_whole(folder, tmp_path):
    gallery, recognizer = (
        shutil.copy(folder / "people.gallery", tmp_path / "g"),
        Recognizer(folder / "bundle", demo=True),
    )

    def seen():
        (found,) = recognizer.identify(folder / "probe.png", gallery).results
        thumbnails = [
            Gallery(gallery).likest_thumbnail(x.identity, found.face.features) for x in found.matches
        ]
        fresh = Recognizer(demo=True).match([found.face], gallery)[0].matches
        return Gallery(gallery).people(), fresh, thumbnails

    before = seen()
    assert gallery.read_bytes() == (folder / "people.gallery").read_bytes()
    collection = Collection(gallery, demo=True)
    assert {x.name: x.portraits for x in collection.people.find().items} == before[0]
    assert seen() == before
    assert gallery.read_bytes()[60:64] == schema.FORMAT.to_bytes(4)


def test_a_released_collection_opens_whole(tmp_path):
    Recognizer(MODEL, demo=True).identify(page_of((1, 0)), FIXTURES / "collection-2/fdrd.gallery")
    collection = Collection(shutil.copy(FIXTURES / "collection-2/fdrd.gallery", tmp_path / "g"), demo=True)
    found = [[x.file, x.page, list(x.box), x.verdict, x.name, x.authority] for x in collection.faces.all()]
    assert found == json.loads((FIXTURES / "collection-2/expected.json").read_bytes())
    assert collection.faces.review(collection.verdicts.undo().faces[0]).rejected == {}
    assert collection.files.picture(1).startswith(b"\xff\xd8")


@pytest.fixture
def format_1(root, tmp_path):
    """Each person's first portrait, and a cartoon of Bob by its box, as a released version enrolled them."""
    recognizer, gallery = Recognizer(MODEL, demo=True), tmp_path / "old.gallery"
    files = [*(root / f"portraits/{name}/0.png" for name in PEOPLE), root / "scans/501-0.png"]
    recognizer.enroll({name: files[place] for place, name in enumerate(PEOPLE)}, tmp_path / "new")
    with closing(sqlite3.connect(gallery)) as db, db:
        db.executescript(f"{schema._FORMAT_1}; PRAGMA user_version = 1")
        db.execute("ATTACH ? AS new", [str(tmp_path / "new")])
        db.execute(
            "INSERT INTO person SELECT id, key, name, vectors, crc"
            " FROM new.person JOIN centres ON person = id"
        )
        for person, file, face in zip((1, 2, 3, 4, 2), files, recognizer.embed(files).results, strict=True):
            key = enrolment_digest(sha256(file), 1, face.box if file == files[-1] else None)
            row = key, person, face.modality, face.features.tobytes(), face.thumbnail
            db.execute("INSERT INTO main.picture VALUES (?, ?, ?, ?, ?)", row)
        db.execute("INSERT INTO main.about VALUES (?, ?, '')", [recognizer.card.model_id, len(face.features)])
    return gallery


def test_format_1_keeps_its_old_model_until_the_originals_are_given(format_1, root, tmp_path):
    (root / "portraits").rename(tmp_path / "apart")
    collection = Collection(format_1, root, model=OTHER_MODEL, demo=True)
    collection.update()
    state = collection.models.state()
    assert (state.model, state.people_awaiting) == (
        read_card(MODEL).model_id,
        ["Ada Lovelace", "Cy", "Zoë 李"],
    )
    assert (face_in(collection, "501-0").name, face_in(collection, "502-0").suggested_name) == ("Bob", "Cy")
    (tmp_path / "apart").rename(root / "portraits")
    collection.update()
    state = collection.models.state()
    assert (state.model, state.awaiting_originals) == (read_card(OTHER_MODEL).model_id, 0)
    assert Gallery(format_1).people() == dict.fromkeys(PEOPLE, 3) | {"Bob": 4}


def test_a_change_that_does_not_wait_takes_people_back_as_they_are_enrolled_again(format_1, root):
    collection = Collection(format_1, model=OTHER_MODEL, demo=True)
    collection.models.switch()
    assert collection.search(page_of((502, 9)))[0].candidates == []
    assert Recognizer(demo=True).enroll({"Cy": root / "portraits/Cy/0.png"}, format_1).skipped == 1
    assert [x.name for x in collection.search(page_of((502, 9)))[0].candidates] == ["Cy"]
    assert collection.models.state().awaiting_originals == 4
