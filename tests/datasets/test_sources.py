import shutil
import subprocess
import unicodedata

import pytest
from PIL import Image

from fdrd.core.errors import UserError
from fdrd.datasets.archives import as_folder
from fdrd.datasets.cleaning import clean
from fdrd.datasets.folder import list_folder
from fdrd.datasets.request import Request
from fdrd.datasets.sets.cavi import fetch_cavi, list_pictures


def write(root, files):
    """Each number stands for one picture's content."""
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, int):
            Image.new("RGB", (8, 8), (content, 0, 0)).save(root / name, "PNG")
        else:
            (root / name).write_bytes(content)
    return root


def cleaned(listing, photos="auto"):
    manifest = clean(listing, "test", photos)
    return manifest, {what: len(files) for what, files in listing.cleaned.items()}


CAVI = {
    "Real/Will_Smith/1.jpg": 1,
    "Real/Will_Smith/1 (1).jpg": 1,
    "Real/Will_Smith/notes.db": b"thumbnails",
    "Caricature/will_smith/1.jpg": 2,
    "Real/Vladimir_Putin/1.jpg": 3,
    "Real/Vladimir_Putin/Will_Smith/1.jpg": 1,
    "Caricature/Vladimir_Putin/1.jpg": 4,
    "Caricature/Conan_O_Brien/1.jpg": 5,
    "Real/Aravind_Kejriwal/1.jpg": 6,
    "Real/arvind_kejriwal/1.jpg": 6,
    "Caricature/arvind_kejriwal/1.jpg": 7,
    "Real/Vladimir_Putin/2.jpg": 8,
    "Real/Will_Smith/2.jpg": 8,
}
OWN = {"cartoons/007/a.PNG": 1, "cartoons/NA/a.jpg": 2, "Portraits/007/a.png": 3, "Portraits/na/old/a.png": 4}


def test_cavis_quirks(tmp_path):
    write(tmp_path / "CaVINet-master/CaVI_Dataset", CAVI)
    manifest, counts = cleaned(list_pictures(Request(tmp_path, "data.source", None, tmp_path)))
    assert manifest.people == ["arvind_kejriwal", "vladimir_putin", "will_smith"]
    assert sorted(zip(manifest.person, manifest.modality, strict=True)) == [
        (p, m) for p in range(3) for m in (0, 1)
    ]
    assert counts == {
        "copy_of_another": 2,
        "in_misplaced_folder": 1,
        "merged_with_other_spelling": 1,
        "not_a_picture": 1,
        "person_has_one_modality": 1,
        "same_picture_under_two_labels": 2,
    }


def test_the_real_cavi_cleans_to_the_known_counts(shared, tmp_path):
    manifest, _ = cleaned(
        list_pictures(
            Request(as_folder(shared / "data/cavi_reduced.zip", tmp_path), "data.source", None, tmp_path)
        )
    )
    assert (len(manifest.people), len(manifest), manifest.modality.sum()) == (204, 4789 + 6549, 6549)


def test_cavi_is_fetched_at_its_pinned_commit(tmp_path, monkeypatch):
    def git(*arguments):
        return subprocess.check_output(["git", "-C", remote, *arguments], text=True).strip()

    monkeypatch.setenv("FDRD_CACHE", str(tmp_path / "cache"))
    remote = write(tmp_path / "remote", {"CaVI_Dataset/Real/a/1.jpg": 1})
    git("init", "-q")
    for name in ("pinned", "later"):
        write(remote, {f"CaVI_Dataset/{name}": b""})
        git("add", ".")
        git("commit", "-qm", name)
    fetched = fetch_cavi(remote.as_uri(), git("rev-parse", "HEAD~"))
    assert sorted(file.name for file in fetched.iterdir()) == ["Real", "pinned"]
    with pytest.raises(UserError, match=r"could not fetch CaVI.*data\.source"):
        fetch_cavi(remote.as_uri(), "0" * 40)
    assert [path for path in (tmp_path / "cache").iterdir() if path.is_dir()] == [fetched]


def test_own_data_as_people_keep_it(tmp_path):
    composed, decomposed = (unicodedata.normalize(form, "Zoë") for form in ("NFC", "NFD"))
    clutter = [
        "cartoons/007/.DS_Store",
        "cartoons/007/Thumbs.db",
        "cartoons/007/._a.png",
        "__MACOSX/x/y/z.png",
    ]
    extra = {
        f"cartoons/{composed}/a.png": 5,
        f"Portraits/{decomposed.upper()}/a.png": 6,
        "cartoons/NA/cut.jpg": b"",
    }
    listing = list_folder(write(tmp_path, OWN | extra | dict.fromkeys(clutter, b"x")))
    manifest, counts = cleaned(listing)
    assert manifest.modalities == ("cartoons", "portraits")
    assert len(manifest.people) == 3
    assert "007" in manifest.people
    assert manifest.people_with(0) == manifest.people_with(1)
    assert counts == {"unreadable": 1}
    assert listing.cleaned["unreadable"][0].startswith("cartoons/NA/cut.jpg: empty")


def test_the_photo_modality_can_be_named(tmp_path):
    assert cleaned(list_folder(write(tmp_path, OWN)), "Cartoons")[0].modalities == ("portraits", "cartoons")


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_gives_what_its_folder_gives_and_half_of_one_is_refused(tmp_path, kind):
    root = write(tmp_path / "faces", OWN)
    archive = tmp_path / shutil.make_archive(tmp_path / "faces", kind, tmp_path, "faces")
    unpacked, original = (
        cleaned(list_folder(as_folder(source, tmp_path / "a")))[0] for source in (archive, root)
    )
    assert (unpacked.paths, unpacked.digests) == (original.paths, original.digests)
    archive.write_bytes(archive.read_bytes()[: archive.stat().st_size // 2])
    with pytest.raises(UserError, match="whole zip or tar"):
        as_folder(archive, tmp_path / "b")


def test_a_table_can_label_the_pictures(tmp_path):
    rows = "".join(f"{name},{name.split('/')[1]},{name.split('/')[0]}\n" for name in OWN)
    write(tmp_path, OWN | {"labels.csv": f"path,identity,modality\n{rows}".encode()})
    assert cleaned(list_folder(tmp_path))[0].identities == ["007", "NA", "007", "NA"]


@pytest.mark.parametrize(
    "files", [{"Ada/1.png": 1, "Bob/1.png": 2}, {"photo/Ada/1.png": 1}, OWN | {"x/Ada/1.png": 9}]
)
def test_a_wrong_shape_is_explained(tmp_path, files):
    with pytest.raises(UserError, match=r"two modality folders.*It holds"):
        list_folder(write(tmp_path, files))
