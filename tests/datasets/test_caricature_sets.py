import shutil

import numpy as np
import pytest

from fdrd.alignment.landmarks import read_landmarks
from fdrd.core.downloads import Published
from fdrd.core.errors import UserError
from fdrd.evaluation.rounds import score_fold
from fdrd.protocols.drawn import SplitParams, drawn_rounds, final_fold
from tests.datasets.fixtures import audited, counts, load, write_lines, write_pictures

PEOPLE = ["P!nk", "Dr. Phil", "Jay-z", *(f"Some Body {letter}" for letter in "ABCDEFGHIJKLMNOPQ")]
IDS = ["C00001", "C00002", "P00001", "P00002"]
POINTS = [
    (50, 0),
    (10, 50),
    (50, 120),
    (90, 50),
    *[(50, 30)] * 4,
    (25, 45),
    (40, 45),
    (60, 45),
    (75, 45),
    *[(50, 80)] * 5,
]


def pairs_of(people):
    matched = [(name, *ids) for name in people for ids in (("C00001", "P00001"), ("C00002", "P00002"))]
    others = zip(people, people[1:] + people[:1], strict=True)
    return [[len(matched)], *matched, *((a, "C00001", b, "P00002") for a, b in others)]


def counts_of(people):
    return [[len(people)], *((name, 2, 2) for name in people)]


@pytest.fixture
def webcaricature(tmp_path):
    root = tmp_path / "WebCaricature"
    write_pictures(root, [f"OriginalImages/{name}/{x}.jpg" for name in PEOPLE for x in IDS])
    write_lines(root / "FacialPoints/Dr. Phil/C00001.txt", POINTS)
    write_lines(root / "FacialPoints/Dr. Phil/C00002.txt", POINTS[:4])
    folder, tenths = root / "EvaluationProtocols", [PEOPLE[n : n + 2] for n in range(0, 20, 2)]
    for kind, block, head in (("Restricted", pairs_of, []), ("UnRestricted", counts_of, [[10]])):
        stem = f"FaceVerification/{kind}/{kind}"
        write_lines(folder / f"{stem}View1_DevTrain.txt", block(PEOPLE[4:]))
        write_lines(folder / f"{stem}View1_DevTest.txt", block(PEOPLE[:4]))
        write_lines(folder / f"{stem}View2.txt", head + [line for tenth in tenths for line in block(tenth)])
    for number, fold in enumerate(["_dev", *range(1, 11)]):
        order = PEOPLE[number:] + PEOPLE[:number]
        write_lines(folder / f"FaceIdentification/FR_Train{fold}.txt", counts_of(order[10:])[number % 2 :])
        for way, probes, gallery in (("C2P", IDS[:2], IDS[2]), ("P2C", IDS[2:], IDS[0])):
            for side, ids in (("Probe", probes), ("Gallery", [gallery])):
                lines = [(name, x) for name in order[:10] for x in ids]
                write_lines(folder / f"FaceIdentification/{way}/FR_{side}_{way}{fold}.txt", lines)
    return root


def test_webcaricatures_archive_gives_its_landmarks_and_four_protocols(webcaricature, tmp_path):
    data = load(
        "webcaricature", shutil.make_archive(tmp_path / "w", "zip", tmp_path, "WebCaricature"), tmp_path
    )
    assert counts(data) == (20, 40, 40)
    assert data.listing.faces["OriginalImages/Dr. Phil/C00001.jpg"].box == (10, 0, 90, 120)
    assert len(data.listing.cleaned["unusable_landmarks"]) == 1
    perfect = np.eye(20, dtype=np.float32)[data.manifest.person]
    sizes = {}
    for protocol in data.listing.official:
        (fold, *others), absent = audited(data, protocol)
        assert not absent
        assert [(x["rank1"], x["auc"]) for x in score_fold(perfect, fold, data.manifest, 3).values()] == [
            (100, 100)
        ] * 2
        sizes[protocol] = (1 + len(others), len(fold.groups), len(fold.trials(data.manifest)[0].gallery))
    # Restricted: a person's two matched pairs share no picture, so they get two labels.
    assert sizes == {
        "identification-dev": (1, 10, 10),
        "identification": (10, 10, 10),
        "restricted-dev": (1, 32, 8),
        "restricted": (10, 36, 4),
        "unrestricted-dev": (1, 16, 8),
        "unrestricted": (10, 18, 4),
    }


def test_a_missing_picture_is_reported_and_a_leaking_list_is_refused(webcaricature, tmp_path):
    (webcaricature / "OriginalImages/Jay-z/C00002.jpg").unlink()
    write_lines(webcaricature / "EvaluationProtocols/FaceIdentification/FR_Train2.txt", counts_of(PEOPLE))
    data = load("webcaricature", webcaricature, tmp_path)
    assert audited(data, "identification", [1])[1] == {"Jay-z/C00002"}
    with pytest.raises(UserError, match="round-02 leaks"):
        audited(data, "identification")


def test_webcaricatures_real_names_and_points(shared, tmp_path):
    file = shared / "data/lists/webcaricature_names_and_points.txt"
    names = [
        line.split()[0].removeprefix("data/").replace("_", " ") for line in file.read_text().splitlines()
    ]
    data = load("webcaricature", write_pictures(tmp_path / "w", names), tmp_path)
    assert counts(data) == (252, 6042, 5974)
    assert len(read_landmarks(file, data.manifest.paths)) == 12016
    listed = (shared / "data/lists/webcaricature_FR_Train_dev.txt").read_text().splitlines()
    for name, drawn, photos in (line.split("\t")[:3] for line in listed):
        assert [len(data.manifest.rows(m, [name])) for m in (0, 1)] == [int(drawn), int(photos)]


def test_iiit_cfw_is_fetched_and_its_spellings_are_joined(served, tmp_path, monkeypatch):
    names = [
        "cartoonFaces/Jay-Z0001.jpeg",
        "cartoonFaces/ArnoldSchwazegger0002.jpg",
        "cartoonFaces/BillGates0001.jpeg",
    ]
    names += ["realFaces/JayZ1.jpg", "realFaces/ArnoldSchwarzenegger1.jpg", "realFaces/BillClinton1.jpg"]
    write_pictures(tmp_path / "set/IIIT-CFW1.0", [*names, "fullCartoonImgsAndXMLs/Jay-Z0001.jpeg"])
    shutil.make_archive(served[0] / "cfw", "zip", tmp_path / "set")
    addresses = (f"{served[1]}/moved.zip", f"{served[1]}/cfw.zip")
    monkeypatch.setattr("fdrd.datasets.sets.iiit_cfw.ARCHIVE", Published(addresses, None))
    data = load("iiit-cfw", None, tmp_path)
    assert data.manifest.people == ["arnoldschwazegger", "billclinton", "billgates", "jayz"]
    assert counts(data) == (4, 3, 3)


def test_iiit_cfws_real_names(shared, tmp_path):
    lines = (shared / "data/lists/iiit_cfw_names_and_points.csv").read_text().splitlines()
    names = sorted({line.split(",")[0] for line in lines})
    photos = {f"realFaces/{name.rpartition('.')[0][:-4]}1.jpg" for name in names}
    root = write_pictures(tmp_path / "set", [*(f"cartoonFaces/{name}" for name in names), *photos])
    assert counts(load("iiit-cfw", root, tmp_path)) == (50, len(names), 50)


def test_nobody_in_a_test_set_trains_under_any_spelling_or_name(webcaricature, tmp_path):
    own = [
        f"{m}/{name}/1.jpg"
        for name in ("some_body_a", "JAY Z", "v", "w", "x", "y", "z")
        for m in ("ink", "photo")
    ]
    write_pictures(tmp_path / "own", own, first=500)
    shutil.copy(webcaricature / "OriginalImages/P!nk/P00001.jpg", tmp_path / "own/photo/x/copy.jpg")
    data = load("folder", tmp_path / "own", tmp_path, test_name="webcaricature", test_source=webcaricature)
    assert (data.manifest.dataset, len(data.listing.cleaned["also_in_the_test_set"])) == (
        "folder-to-webcaricature",
        5,
    )
    assert [file.name for file in data.files] == [path.rpartition("/")[2] for path in data.manifest.paths]
    for protocol in ("paired", "unpaired"):
        (fold,) = drawn_rounds(
            data.manifest, SplitParams(protocol=protocol, rounds=1, seed=0, only=[]), set(data.tested)
        )
        assert set().union(*fold.train.values()) == set("vwxyz")
        assert list(fold.probe.values()) == [sorted(PEOPLE)] * 2
    assert set(final_fold(data.manifest, 0, set(data.tested)).train["photo"]) < set("vwxyz")


def test_a_person_keeps_at_most_so_many_pictures(webcaricature, tmp_path):
    data = load("webcaricature", webcaricature, tmp_path, most_pictures=1)
    assert (counts(data), data.listing.official) == ((20, 20, 20), {})
