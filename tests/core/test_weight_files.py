import hashlib
import zipfile
from dataclasses import replace

import pytest

from fdrd.core.downloads import Published
from fdrd.core.errors import UserError
from fdrd.core.files import sha256
from fdrd.core.weight_files import Weights


def packed(file, content):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("pack/net.onnx", content)


@pytest.fixture
def weights(served):
    folder, url = served
    packed(folder / "pack.zip", b"the makers'")
    download = Published((f"{url}/pack.zip",), sha256(folder / "pack.zip"))
    return Weights(download, "net.onnx", hashlib.sha256(b"the makers'").hexdigest())


def test_a_download_is_unpacked_and_held_to_both_hashes(weights):
    assert weights.file().read_bytes() == b"the makers'"
    with pytest.raises(UserError, match="another SHA-256"):
        replace(weights, member_sha256="0" * 64).file()


@pytest.mark.parametrize("name", ["net.onnx", "pack/net.onnx", "pack.zip"])
def test_the_offline_folder_comes_first(weights, name, tmp_path, monkeypatch):
    (file := tmp_path / "offline" / name).parent.mkdir(parents=True)
    monkeypatch.setenv("FDRD_WEIGHTS", str(tmp_path / "offline"))
    assert weights.file().read_bytes() == b"the makers'"
    if name == "pack.zip":
        packed(file, b"mine")
    else:
        file.write_bytes(b"mine")
    assert weights.file().read_bytes() == b"mine"


def test_what_cannot_be_had_says_where_to_put_it(weights, served, tmp_path, monkeypatch):
    (served[0] / "pack.zip").unlink()
    with pytest.raises(UserError, match=r"put net\.onnx in a folder that FDRD_WEIGHTS names"):
        weights.file()
    (tmp_path / "pack.zip").write_bytes(b"PK")
    for folder, message in ((tmp_path, "not a whole archive"), (tmp_path / "absent", "not a folder")):
        monkeypatch.setenv("FDRD_WEIGHTS", str(folder))
        with pytest.raises(UserError, match=message):
            weights.file()
