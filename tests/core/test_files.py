import hashlib
import re
import select
import subprocess
import sys

import numpy as np
import pytest

from fdrd.core.arrays import RowFile, write_rows
from fdrd.core.downloads import Published, fetch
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


def published(content, *urls):
    return Published(urls, hashlib.sha256(content).hexdigest())


def test_a_download_is_fetched_once_from_the_first_address_that_has_it(served):
    folder, url = served
    (folder / "weights").write_bytes(b"content")
    file = published(b"content", f"{url}/moved", f"{url}/weights")
    assert fetch(file, "").read_bytes() == b"content"
    (folder / "weights").unlink()
    assert fetch(file, "").read_bytes() == b"content"


def test_a_failed_download_names_the_cause_and_the_remedy(served, tmp_path):
    with pytest.raises(UserError, match=r"404.*or name a copy"):
        fetch(published(b"", f"{served[1]}/absent"), "name a copy")
    assert list((tmp_path / "cache").iterdir()) == []


def test_another_file_than_the_pinned_one_is_neither_used_nor_kept(served, tmp_path):
    folder, url = served
    file = published(b"content", f"{url}/weights")
    (folder / "weights").write_bytes(b"Content")
    with pytest.raises(UserError, match=f"another file .* {file.sha256}"):
        fetch(file, "")
    assert list((tmp_path / "cache").iterdir()) == []
    (folder / "weights").write_bytes(b"content")
    fetch(file, "").write_bytes(b"damaged in the cache")
    assert fetch(file, "").read_bytes() == b"content"


def test_progress_reaches_a_pipe_in_whole_lines_while_the_work_lasts():
    work = (
        "import sys, time; from fdrd.core import progress as p; p.LOG_DELAY = p.LOG_INTERVAL = 0.01\n"
        "with p.progress('faces', 9, 'pages') as bar: time.sleep(0.05); bar.update(); sys.stdin.read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", work], **pipes) as process:
        assert select.select([process.stderr], [], [], 120)[0]
        assert re.fullmatch(rb"faces: +11% 1/9 [^\r]*\n", process.stderr.readline())
