import os
import shutil

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from fdrd import Collection, Recognizer, UserError
from fdrd.datasets.demo import draw
from fdrd.inference.gallery import Gallery
from tests.archive import MODEL, PEOPLE, face_in, page_of, save, serving, until, verdicts
from tests.pictures import paged


def causes(collection):
    return {x.file.rpartition("/")[2]: x.cause for x in collection.files.skipped().items}


def test_portraits_are_enrolled_and_every_face_knows_its_file_page_and_box(collection, root):
    (root / "issue.tif").write_bytes(paged("TIFF", page_of((500, 7)), page_of((501, 7), (502, 7))))
    assert (collection.update().pages_read, collection.counts().open) == (2, 20)
    found = [x for x in collection.faces.all() if x.file == str(root / "issue.tif")]
    assert sorted((x.page, x.box[0] // 128, x.suggested_name) for x in found) == [
        (1, 0, "Ada Lovelace"),
        (2, 0, "Bob"),
        (2, 1, "Cy"),
    ]
    assert Gallery(root / "fdrd.gallery").people() == dict.fromkeys(PEOPLE, 3)
    chances = [x.probability for x in collection.faces.find("open").items]
    assert chances == sorted(chances, reverse=True)


def test_a_later_pass_reads_only_what_is_new(collection, root):
    save(root / "next week/new.png", page_of((500, 9)))
    os.utime(root / "scans/500-0.png")
    done = collection.update()
    assert (done.unchanged, done.new_or_changed, done.pages_read) == (28, 2, 1)
    assert collection.update().new_or_changed == 0


def test_moved_copied_and_returning_files_keep_their_faces_and_verdicts(collection, root, tmp_path):
    collection.verdicts.give("confirm", [face_in(collection, "500-0").id], "Ada Lovelace")
    collection.verdicts.give("reject", [face_in(collection, "501-0").id], "Bob")
    before = verdicts(collection)
    (root / "scans/500-0.png").rename(root / os.fsdecode(b"caf\xe9.png"))
    shutil.copy(root / "scans/501-0.png", root / "copy.png")
    assert (collection.update().pages_read, verdicts(collection)) == (0, before)
    assert face_in(collection, "caf\\udce9").name == "Ada Lovelace"

    (root / "scans").rename(tmp_path / "unplugged")
    collection.update()
    assert (collection.counts().open, verdicts(collection)) == (1, before)
    (tmp_path / "unplugged").rename(root / "scans")
    moved = Collection((root := root.rename(tmp_path / "elsewhere")) / "fdrd.gallery", root, demo=True)
    assert (moved.update().pages_read, moved.counts().open, verdicts(moved)) == (0, 16, before)
    assert all(face.file.startswith(str(root)) for face in moved.faces.all())


def test_a_file_that_is_tagged_keeps_its_verdicts_and_one_that_is_replaced_does_not(collection, root):
    tagged, replaced = face_in(collection, "500-0"), face_in(collection, "500-1")
    (drawn,) = collection.faces.draw(tagged.page_id, (0, 0, 60, 70)).faces
    collection.verdicts.give("confirm", [tagged.id, replaced.id, drawn], "Ada Lovelace")
    (tags := PngImagePlugin.PngInfo()).add_text("Title", "A cartoon")
    save(root / "scans/500-0.png", page_of((500, 0)), pnginfo=tags)
    save(root / "scans/500-1.png", page_of((502, 8)))
    collection.update()
    assert [(x.id, x.name) for x in collection.faces.all() if x.file == tagged.file] == [
        (tagged.id, "Ada Lovelace"),
        (drawn, "Ada Lovelace"),
    ]
    assert (face_in(collection, "500-1").verdict, face_in(collection, "500-1").suggested_name) == (
        "open",
        "Cy",
    )
    assert collection.faces.review(replaced.id).face.is_missing


def test_skipped_files_are_listed_with_the_cause(collection, root, tmp_path):
    (root / "empty.jpg").touch()
    (root / "notes.txt").write_text("not meant as a picture")
    os.mkfifo(root / "pipe.jpg")
    (root / "loop").symlink_to(root)
    (root / "outside").symlink_to(save(tmp_path / "private/a.png", page_of((9, 0))).parent)
    save(root / "blank.png", np.full((90, 90, 3), 200, np.uint8))
    save(root / "portraits/Bob/two.png", page_of((501, 5), (502, 5)))
    save(root / "portraits/loose.png", draw(1, "photo", 0))
    shutil.copy(root / "portraits/Bob/0.png", root / "portraits/Cy/bob.png")
    for name in ("Bob", "Cy"):
        save(root / f"portraits/{name}/both-{name}.png", draw(2, "photo", 0))
    collection.update()
    expected = {
        "empty.jpg": "empty, damaged",
        "pipe.jpg": "not an ordinary file",
        "outside": "a link to outside",
        "two.png": "it shows several faces",
        "loose.png": "not in a person's folder",
        "bob.png": "the same picture is already another",
        "both-Bob.png": "the same picture lies in another",
        "both-Cy.png": "the same picture lies in another",
    }
    assert {
        file: cause[: len(expected.get(file, cause))] for file, cause in causes(collection).items()
    } == expected
    assert (collection.counts().open, collection.people.get("Cy").portraits) == (17, 3)
    assert [x.file for x in collection.files.pages(faceless=True).items] == [str(root / "blank.png")]

    (two,) = [x for x in collection.files.skipped().items if x.page_id and x.file.endswith("two.png")]
    collection.verdicts.give("confirm", collection.faces.draw(two.page_id, (0, 0, 128, 128)).faces, "Bob")
    save(root / "empty.jpg", page_of((500, 6)))
    (root / "portraits/Cy/both-Cy.png").unlink()
    collection.update()
    assert set(causes(collection)) == {"pipe.jpg", "outside", "loose.png", "bob.png"}
    assert collection.people.get("Bob").portraits == 5


def test_a_file_that_has_become_a_link_to_outside_is_not_read(collection, root, tmp_path):
    page = face_in(collection, "500-0").page_id
    assert collection.files.picture(page, full=True).startswith(b"\xff\xd8")
    (root / "scans/500-0.png").rename(tmp_path / "private.png")
    (root / "scans/500-0.png").symlink_to(tmp_path / "private.png")
    with pytest.raises(UserError, match="outside the folders"):
        collection.files.picture(page, full=True)


def test_enroll_and_a_collection_share_their_faces(collection, root):
    recognizer, gallery = Recognizer(MODEL, demo=True), root / "fdrd.gallery"
    first = face_in(collection, "700-0")
    assert recognizer.enroll({"Di": root / "scans/700-0.png"}, gallery).added == 1
    assert recognizer.enroll({"Di": save(root / "later.png", page_of((700, 8)))}, gallery).added == 1
    assert recognizer.enroll(root / "portraits", gallery).skipped == 12
    collection.update()
    assert (face_in(collection, "700-0").id, face_in(collection, "later").name) == (first.id, "Di")
    assert (collection.people.get("Di").confirmed, face_in(collection, "700-1").suggested_name) == (2, "Di")


def test_indexing_resumes_after_a_kill(root, tmp_path):
    pages = [Image.fromarray(page_of((number, 0))).resize((640, 640)) for number in range(150)]
    (root / "volume.tif").write_bytes(paged("TIFF", *map(np.asarray, pages), compression="jpeg"))
    with serving(root) as server:
        until(lambda: server.api("status")["counts"]["open"] > 20)
        server.process.kill()
    collection = Collection(root / "fdrd.gallery", root, demo=True)
    before = collection.files.pages().total
    assert 17 < before < 167
    assert collection.update().pages_read == 167 - before
    (unbroken := Collection(tmp_path / "unbroken", root, model=MODEL, demo=True)).update()
    found, expected = ([(x.file, x.page, x.box) for x in own.faces.all()] for own in (collection, unbroken))
    assert found == expected
