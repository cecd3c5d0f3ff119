import numpy as np
import pytest

from fdrd.core.arrays import RowFile, write_rows
from fdrd.core.downloads import fetch
from fdrd.core.errors import UserError
from fdrd.core.files import replacing


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def write_half():
        with replacing(tmp_path / "file") as file:
            file.write(b"ne")
            raise KeyboardInterrupt

    (tmp_path / "file").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("file", "old")]


def test_rows_written_in_blocks_are_an_ordinary_npy_file(tmp_path):
    rows = np.arange(60, dtype=np.float16).reshape(5, 3, 4)
    write_rows(tmp_path / "rows.npy", 5, [rows[:2], rows[2:]])
    assert (np.load(tmp_path / "rows.npy") == rows).all()
    assert (RowFile(tmp_path / "rows.npy")[np.array([4, 0, 4])] == rows[[4, 0, 4]]).all()


def test_a_download_is_fetched_once(served):
    folder, url = served
    (folder / "weights").write_bytes(b"content")
    assert fetch(f"{url}/weights", "").read_bytes() == b"content"
    (folder / "weights").unlink()
    assert fetch(f"{url}/weights", "").read_bytes() == b"content"


def test_a_failed_download_names_the_cause_and_the_remedy(served, tmp_path):
    with pytest.raises(UserError, match=r"404.*or name a copy"):
        fetch(f"{served[1]}/absent", "name a copy")
    assert list((tmp_path / "cache").iterdir()) == []
