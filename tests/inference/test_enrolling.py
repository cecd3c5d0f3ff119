"""A name goes only to the face that the user meant."""

import csv
import json
import os
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from fdrd import UserError
from fdrd.datasets.demo import draw, draw_people
from fdrd.inference.gallery import Gallery
from tests.pictures import paged
from tests.project import bound_by_permissions

LEFT, RIGHT = (0, 0, 128, 128), (128, 0, 256, 128)


def page_of(*people):
    faces = [draw(person, "caricature", 0).copy() for person in people]
    for face in faces:
        face[(face == face[0, 0]).all(2)] = 240
    return np.hstack(faces)


def enroll(here, *arguments, **options):
    return here.run("fdrd", "enroll", *arguments, "--gallery", "new", "--demo", **options)


def test_the_command_line_takes_a_name_a_box_and_a_page(here):
    (here.root / "scan.tif").write_bytes(paged("TIFF", page_of(1), page_of(2, 3)))
    assert "2 pages" in enroll(here, "scan.tif", "--name", "Ada", status=1).stderr
    assert "several faces" in enroll(here, "scan.tif", "--name", "Ada", "--page", 2, status=1).stderr
    said = [
        enroll(here, "scan.tif", "--name", name, "--page", 2, "--box", ",".join(map(str, box))).stdout
        for name, box in (("Ada", LEFT), ("Bob", RIGHT))
    ]
    assert ["made a new gallery, new" in x for x in said] == [True, False]
    assert Gallery(here.root / "new").people() == {"Ada": 1, "Bob": 1}
    assert "absent does not exist" in here.refuses("fdrd", "enroll", "absent", "--gallery", "new", "--demo")
    assert "nobody called" in here.refuses("fdrd", "remove", os.fsdecode(b"caf\xe9"), "--gallery", "new")


def test_a_face_that_comes_under_two_names_gets_neither(recognizer, tmp_path):
    Image.fromarray(page_of(1, 2)).save(tmp_path / "two.png")
    Image.fromarray(page_of(3)).save(tmp_path / "one.png")
    (tmp_path / "t.csv").write_text(
        "path,identity,left,top,right,bottom\none.png,Ada\n./one.png,Bob\n"
        "two.png,Cy,0,0,128,128\ntwo.png,Di,4,4,126,126\ntwo.png,Ed,128,0,256,128\n"
    )
    assert len(recognizer.enroll(tmp_path / "t.csv", tmp_path / "g").failures) == 4
    assert Gallery(tmp_path / "g").people() == {"Ed": 1}


@pytest.mark.parametrize("column", ["picture", "path"])
def test_the_corrected_csv_of_identify_is_enrolled_as_it_is(here, recognizer, gallery, column):
    (here.root / "scans").mkdir()
    known = [draw(person, "photo", 0) for person in (503, 504)]
    (here.root / "scans" / os.fsdecode(b"=caf\xe9.tif")).write_bytes(paged("TIFF", *known, page_of(700, 701)))
    (here.root / "scans/empty.png").touch()
    identify = ("fdrd", "identify", "scans", "--gallery", gallery, "--csv", "out/m.csv", "--demo")
    here.run(*identify, status=1)
    with (here.root / "out/m.csv").open(encoding="utf-8-sig") as table:
        rows = list(csv.DictReader(table))
    firsts = [row for row in rows if row["rank"] == "1"]
    assert [(row["page"], row["identity"]) for row in firsts] == [
        ("1", "demo_00503"),
        ("2", "demo_00504"),
        ("3", "unknown"),
        ("3", "unknown"),
    ]
    firsts[1] |= {"identity": "", "rank": "1.0"}  # as pandas writes a column that has gaps
    next(row for row in firsts[2:] if int(row["left"]) > 128)["identity"] = "'=Ada"
    with (here.root / "out/m.csv").open("w") as table:
        header = [column if name == "picture" else name for name in rows[0]]
        csv.writer(table).writerows([header, *(row.values() for row in rows)])

    assert json.loads(enroll(here, "out/m.csv", "--json").stdout)["added"] == 2
    assert Gallery(here.root / "new").people() == {"=Ada": 1, "demo_00503": 1}
    (found,) = recognizer.identify(page_of(701), here.root / "new").results
    assert (found.identity, found.matches[0].score) == ("=Ada", pytest.approx(1, abs=0.01))
    assert "left alone" in here.refuses(*identify)  # the corrections are someone's work


@pytest.mark.parametrize(
    ("folders", "people"),
    [
        (["caricature/Ada", "photo/Ada"], {}),
        (["Photos", "Nir"], {"Nir": 1}),
        (["export/Ada"], {}),
        (["left/Ada", "left/Bob", "Cy"], {"Cy": 1}),
        (["Ada/photos", "Ada/cartoons", "Bob/1999", "Bob/2004-05"], {"Ada": 2, "Bob": 2}),
        (["Ada", "Ada/old", "Bob/young"], {"Ada": 2, "Bob": 1}),
        (["Ada", "Bob", "Bob/Ada"], {"Ada": 1, "Bob": 1}),
        (["Ada", "Unknown"], {"Ada": 1}),
        (["O'Brien", "O\u2019Brien", "O\u200b'Brien"], {"O'Brien": 3}),
    ],
)
def test_a_folder_is_a_person_only_if_it_can_be_nothing_else(recognizer, tmp_path, folders, people):
    for number, folder in enumerate(folders):
        (tmp_path / "faces" / folder).mkdir(parents=True, exist_ok=True)
        Image.fromarray(draw(number, "photo", 0)).save(tmp_path / "faces" / folder / "1.png")
    if not people:
        with pytest.raises(UserError, match="one level above the people"):
            recognizer.enroll(tmp_path / "faces", tmp_path / "g")
        return
    tally = recognizer.enroll(tmp_path / "faces", tmp_path / "g")
    assert Gallery(tmp_path / "g").people() == people
    assert bool(tally.failures + tally.passed_over) == (tally.added < len(folders))


def test_people_stored_under_a_released_versions_keys_are_still_found(recognizer, gallery):
    with closing(sqlite3.connect(gallery, isolation_level=None)) as db:
        for person, name in enumerate(("O'Brien", "O\u2019Brien", "D\u2019Arcy"), 1):
            db.execute("UPDATE person SET key = ?, name = ? WHERE id = ?", [name.lower(), name, person])
    recognizer.enroll({"D'Arcy": draw(502, "photo", 9)}, gallery)
    Gallery(gallery).remove("O\u2019Brien")
    people = Gallery(gallery).people()
    assert (len(people), people["O'Brien"], people["D\u2019Arcy"]) == (11, 4, 5)


def test_an_unreadable_folder_and_stray_files_are_named_and_the_rest_go_on(here, portraits):
    draw_people(portraits, "photo", range(2), 1)
    person = portraits / "demo_00000"
    (portraits / "demo_00001").chmod(0)
    (person / "drawing.psd").write_bytes(b"8BPS")
    (person / "notes.txt").write_text("born 1815")
    (person / "gone.jpg").symlink_to("absent")
    shutil.copy(person / "000.jpg", person / ".hidden.jpg")
    os.mkfifo(person / "pipe.jpg")
    options = {"status": 1, "preexec_fn": bound_by_permissions}
    enrolled = json.loads(enroll(here, "portraits", "--json", **options).stdout)
    search = ("fdrd", "identify", "portraits", "--gallery", "new", "--json", "--demo")
    found = json.loads(here.run(*search, **options).stdout)
    assert enrolled["added"] == len(found["faces"]) == 49
    for answer in (enrolled, found):
        names = {
            key: {x["source"].rpartition("/")[2] for x in answer[key]} for key in ("failures", "passed_over")
        }
        assert names["failures"] == {"demo_00001", "drawing.psd", "gone.jpg", "pipe.jpg"}
        assert names["passed_over"] == {"notes.txt", ".hidden.jpg"}


def test_results_carry_the_page(here, gallery):
    pages = [draw(500, "photo", 0), np.full((90, 90, 3), 200, np.uint8), draw(501, "photo", 0)]
    (here.root / "a.pdf").write_bytes(paged("PDF", *pages, quality=95))
    done = here.run("fdrd", "identify", "a.pdf", "--gallery", gallery, "--demo", status=1)
    assert [line.split(" [")[0] for line in done.stdout.splitlines()[::6]] == [
        "a.pdf, page 1",
        "a.pdf, page 3",
    ]
    assert "skipped a.pdf, page 2: no face" in done.stderr
    here.run("fdrd", "embed", "a.pdf", "--out", "f.npz", "--demo", status=1)
    assert np.load(here.root / "f.npz")["pages"].tolist() == [1, 3]
    verify = ("fdrd", "verify", "a.pdf", "portraits/demo_00501/000.jpg", "--demo")
    assert "3 pages" in here.refuses(*verify)
    assert here.run(*verify, "--page-a", 3).stdout.startswith("same person")
