import csv
import json
import shutil
import subprocess
from pathlib import PurePosixPath, PureWindowsPath

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from fdrd import UserError
from fdrd.collection.folders import file_name
from fdrd.datasets.folder import list_folder
from tests.archive import face_in, page_of, save

FORMULA, MARKUP = "=HYPERLINK(1)", "</rdf:li> & Zoë\x1b"


def exiftool(*arguments):
    if not shutil.which("exiftool"):
        pytest.skip("exiftool is not on the PATH")
    done = subprocess.run(["exiftool", "-json", "-struct", *arguments], capture_output=True, check=True)
    return json.loads(done.stdout or "[]")


def test_the_table_has_a_row_a_face_and_keeps_names_apart_from_suggestions(collection, tmp_path):
    face = face_in(collection, "700-0")
    collection.verdicts.give("confirm", [face.id], FORMULA)
    collection.people.link(FORMULA, "Q1")
    for _ in range(2):
        collection.export.csv(tmp_path / "f.csv")
        collection.export.json(tmp_path / "f.json")
    with (tmp_path / "f.csv").open(encoding="utf-8-sig") as table:
        rows = {row["picture"].rpartition("/")[2]: row for row in csv.DictReader(table)}
    named, suggested = rows["700-0.png"], rows["503-0.png"]
    assert [named[x] for x in ("identity", "authority", "left")] == [f"'{FORMULA}", "Q1", str(face.box[0])]
    assert [suggested[x] for x in ("verdict", "identity", "suggestion")] == ["open", "", "Zoë 李"]
    faces = json.loads((tmp_path / "f.json").read_bytes())["fdrd_faces"]
    assert (len(faces), faces[face.id - 1]["name"]) == (29, FORMULA)
    for taken in (collection.store.path, face.file, tmp_path / "f.json"):
        with pytest.raises(UserError, match="left alone"):
            collection.export.csv(taken)


def test_exiftool_finds_each_region_on_its_face_however_the_picture_is_stored(collection, root):
    shown = np.pad(page_of((500, 9)), ((0, 70), (150, 0), (0, 0)), constant_values=240)
    for orientation in range(1, 9):
        (exif := Image.Exif())[0x0112] = {6: 8, 8: 6}.get(orientation, orientation)  # its inverse
        (image := Image.fromarray(shown)).info["exif"] = exif.tobytes()
        exif[0x0112] = orientation
        save(
            root / f"turned/{orientation}.jpg",
            np.asarray(ImageOps.exif_transpose(image)),
            exif=exif,
            quality=98,
        )
    collection.update()
    faces = [face.id for face in collection.faces.all() if "turned" in face.file]
    collection.verdicts.give("confirm", faces, MARKUP)
    originals = {file: file.read_bytes() for file in (root / "turned").iterdir()}
    assert collection.export.xmp().written == 8 + 12
    assert {file: file.read_bytes() for file in originals} == originals
    sidecars = exiftool("-validate", "-RegionInfo", "-PersonInImage", "-ext", "xmp", root / "turned")
    assert len(sidecars) == 8
    for tags in sidecars:
        stored = np.asarray(Image.open(tags["SourceFile"].removesuffix(".xmp")), int)
        (region,), size = tags["RegionInfo"]["RegionList"], tags["RegionInfo"]["AppliedToDimensions"]
        assert (tags["Validate"], region["Type"], tags["PersonInImage"]) == ("OK", "Face", [MARKUP[:-1]])
        assert (region["Name"], size["H"], size["W"]) == (MARKUP[:-1], *stored.shape[:2])
        rows, columns = np.nonzero(np.abs(stored - 240).max(2) > 40)
        for centre, length, inked in (("X", "W", columns), ("Y", "H", rows)):
            expected = pytest.approx([(inked.min() + inked.max()) / 2, np.ptp(inked)], abs=3)
            assert [region["Area"][x] * size[length] for x in (centre, length)] == expected


def test_another_programs_sidecar_is_left_alone_and_ours_follows_the_verdicts(collection, root, tmp_path):
    faces = [face_in(collection, f"500-{x}").id for x in range(2)]
    collection.verdicts.give("confirm", faces, "Ada Lovelace")
    collection.export.xmp()
    rated, plain = (root / f"scans/500-{x}.png.xmp" for x in range(2))
    exiftool("-q", "-Rating=5", "-overwrite_original", rated)
    before = rated.read_bytes()
    (failure,) = collection.export.xmp().failures
    assert "another program's" in failure.reason
    assert collection.export.xmp(tmp_path / "apart").failures == []
    assert (tmp_path / "apart/scans/500-0.png.xmp").read_bytes().count(b"Ada Lovelace") == 2
    collection.verdicts.undo()
    collection.export.xmp()
    assert (rated.read_bytes(), plain.exists()) == (before, False)


def test_the_data_set_is_what_training_reads_and_is_not_indexed_as_scans(collection, root):
    for name, stem in (("../A/B", "700-0"), ("..\\A\\B", "700-1"), ("Bob", "501-0")):
        collection.verdicts.give("confirm", [face_in(collection, stem).id], name)
    (root / "portraits/Cy/0.png").unlink()
    speck = collection.faces.draw(face_in(collection, "502-0").page_id, (0, 0, 12, 12)).faces
    collection.verdicts.give("confirm", speck, "Cy")
    done = collection.export.dataset(root / "set")
    assert [x.reason for x in done.passed_over] == ["the face is too small"]
    assert (done.written, [x.source for x in done.failures]) == (14, [str(root / "portraits/Cy/0.png")])
    entries = list_folder(root / "set").entries
    assert sorted(x.identity for x in entries if x.modality == "caricature") == ["Bob", "_A_B", "_A_B (6)"]
    assert len(entries) == len(collection.recognizer().embed(root / "set").results) == 14
    assert collection.update().new_or_changed == 0


@given(st.text(st.sampled_from("./\\: \0\n李a\udce9"), max_size=300))
def test_any_name_makes_one_visible_file_name(name):
    made = file_name(name)
    assert PurePosixPath(made).parts == PureWindowsPath(made).parts == (made,)
    assert (made.isprintable(), made.startswith("."), len(made.encode()) < 255) == (True, False, True)
