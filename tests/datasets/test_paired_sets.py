import shutil

import pytest

from fdrd.core import plugins
from fdrd.core.errors import UserError
from tests.datasets.fixtures import audited, counts, load, write_pictures

BY_REQUEST = sorted(set(plugins.names("fdrd.datasets.sets")) - {"demo", "cavi", "iiit_cfw"})


def listed(shared, name):
    return [line.split()[0] for line in (shared / "data/lists" / name).read_text().splitlines()]


@pytest.mark.parametrize("name", BY_REQUEST)
def test_a_set_that_is_absent_or_another_says_what_is_needed(name, tmp_path):
    with pytest.raises(UserError, match=r"--set data\.source=/path"):
        load(name, None, tmp_path)
    with pytest.raises(UserError, match=r"should hold .* holds: holiday\.jpg"):
        load(name, write_pictures(tmp_path / "other", ["holiday.jpg"]), tmp_path)


def test_casia_nir_vis_follows_its_lists_whatever_the_extensions(shared, tmp_path):
    lists = {kind: listed(shared, f"casia_nir_vis_{kind}_1.txt") for kind in ("nir_probe", "vis_gallery")}
    lists |= {
        f"{m.lower()}_train": [rf"s{s}\{m}\9000{n}\001.bmp" for s in (1, 4) for n in range(3)]
        for m in ("NIR", "VIS")
    }
    names = [line.replace("\\", "/")[:-3] + "bmp" for lines in lists.values() for line in lines]
    root = write_pictures(tmp_path / "NIR-VIS-2.0", [*names, "s1/NIR_128x128/00001/001.bmp"])
    (root / "protocols").mkdir()
    for kind, lines in lists.items():
        for fold in ("dev", *range(1, 11)):
            (root / "protocols" / f"{kind}_{fold}.txt").write_text("\r\n".join(lines))
    data = load("casia-nir-vis", root, tmp_path)
    (fold,), absent = audited(data, "view2", [10])
    (trial,) = fold.trials(data.manifest)
    assert (trial.name, len(trial.probes), len(trial.gallery), absent) == ("nir_to_vis", 6208, 358, set())
    assert list(map(len, fold.groups)) == [4] * 3


def test_oulu_keeps_eight_frames_of_a_clip_under_strong_light(shared, tmp_path):
    names = listed(shared, "oulu_test_nir.txt") + listed(shared, "oulu_test_vis.txt")
    names += ["NI/Dark/P009/Anger/001.jpeg", *(f"VL/Strong/P009/Anger/{n}.jpeg" for n in range(100, 111))]
    data = load("oulu", write_pictures(tmp_path / "Oulu_CASIA_NIR_VIS", names), tmp_path)
    assert (counts(data), data.manifest.modalities) == ((20, 960, 960), ("nir", "vis"))


def test_buaa_tells_its_modalities_by_parity(shared, tmp_path):
    names = (
        listed(shared, "buaa_test_nir.txt") + listed(shared, "buaa_test_vis.txt") + ["2/20.bmp", "2/38.bmp"]
    )
    assert counts(load("buaa", write_pictures(tmp_path / "buaa", names), tmp_path)) == (100, 1284, 100)


def test_tufts_takes_unpacked_sets_beside_zipped_ones(shared, tmp_path):
    root = write_pictures(tmp_path / "tufts", names := listed(shared, "tufts_thermal_names.txt"))
    write_pictures(tmp_path / "rgb", [f"{n}/TD_RGB_E_1.jpg" for n in range(1, 26)], first=9000)
    shutil.make_archive(root / "TD_RGB_E_Set1", "zip", tmp_path / "rgb")
    data = load("tufts", root, tmp_path)
    assert (counts(data), data.manifest.modalities) == ((112, len(names), 25), ("thermal", "visible"))


def test_cufs_pairs_every_real_sketch_with_its_photo(shared, tmp_path):
    assert counts(load("cufs", shared / "data/cuhk_sketches.zip", tmp_path)) == (188, 188, 188)


@pytest.mark.parametrize(
    ("name", "pairs"),
    [
        (
            "cufs",
            [
                ("F2-005-01-sz1", "f-005-01"),
                ("f1-005-01-sz1", "f1-005-01"),
                ("Mp-002-1-sz1", "m-002-1"),
                ("000_1_1_sz1", "000_1_1"),
            ],
        ),
        ("cufsf", [("00001", "feret/00001fb010_930831"), ("01209", "feret/01209fa010_940128")]),
        (
            "iiitd-sketch",
            [
                (f"Viewed sketch database/{part}/sketch/{a}", f"Viewed sketch database/{part}/photo/{b}")
                for part, a, b in (
                    ("FG-NET", "s001A43a", "001a43A"),
                    ("IIIT-D student and staff", "s7", "p7"),
                    ("LFW", "Sam_0001", "Sam_0001"),
                )
            ],
        ),
    ],
)
def test_a_sketch_and_its_photo_are_one_person(name, pairs, tmp_path):
    manifest = load(
        name, write_pictures(tmp_path / "set", [f"{x}.jpg" for pair in pairs for x in pair]), tmp_path
    ).manifest
    assert len(manifest.people) == len(pairs)
    for pair in pairs:
        rows = manifest.rows_at(f"{x}.jpg" for x in pair)
        assert (manifest.modality[rows].tolist(), len(set(manifest.person[rows]))) == ([0, 1], 1)


def test_multipie_probes_neutral_profiles_against_one_frontal_picture(tmp_path):
    names = [
        f"data/session0{s}/multiview/{p:03}/0{r}/{c[:2]}_{c[2]}/{p:03}_0{s}_0{r}_{c}_{shot:02}.png"
        for p in (1, 200, 201, 346) for s in (1, 2) for r in (1, 2)
        for c in ("051", "110", "240", "190") for shot in (0, 7)
    ]  # fmt: skip
    data = load("multipie", write_pictures(tmp_path / "pie", names), tmp_path)
    (fold,), _ = audited(data, "setting2")
    assert [path[-20:] for path in fold.lists["profile"]["gallery"]] == [
        f"{p}_01_01_051_07.png" for p in (201, 346)
    ]
    assert (len(fold.lists["profile"]["probes"]), list(map(len, fold.groups))) == (16, [12, 12])
