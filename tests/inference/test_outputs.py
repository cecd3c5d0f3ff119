"""No command loses a file, and an interrupted one keeps what it had done."""

import csv
import io
import json
import os
import shutil
import signal
import time

import numpy as np
import pytest

from fdrd import UserError
from fdrd.core.outputs import claim
from fdrd.inference import matches, output
from fdrd.inference.bundle import GRAPH
from fdrd.inference.database import GALLERY
from fdrd.inference.gallery import Gallery
from tests.project import bound_by_permissions

IDENTIFY = ("fdrd", "identify", "cartoons", "--gallery", "people.gallery", "--demo")
EMBED = ("fdrd", "embed", "cartoons", "--demo")
KINDS = {
    "m.csv": matches.MATCHES,
    "m.html": output.SHEET,
    "m.png": output.SHEET,
    "m.jpg": output.SHEET,
    "m.npz": output.ARRAYS,
    "m.onnx": GRAPH,
    "people.gallery": GALLERY,
}


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def test_only_an_earlier_output_of_the_same_kind_may_be_replaced(recognizer, here, gallery):
    report, root = recognizer.identify(here.root / "cartoons", gallery), here.root
    matches.write_csv(root / "m.csv", report)
    output.write_arrays(root / "m.npz", [found.face for found in report.results])
    recognizer.export(root / "m.onnx")
    for sheet in ("m.html", "m.png", "m.jpg"):
        output.write_sheet(root / sheet, report, Gallery(gallery))
    np.savez(root / "mine.npz", features=np.ones(3))
    (root / "labels.csv").write_text("path,identity\n")
    (root / "page.html").write_text("<!doctype html><title>Matches</title>")
    (root / "link").symlink_to(root / "models/final/recognizer.onnx")
    others = ["mine.npz", "labels.csv", "page.html", "link", "cartoons", "cartoons/demo_00500/000.jpg"]
    for name in (*KINDS, *others, *(root / "models/final").iterdir()):
        for kind in set(KINDS.values()):
            if kind is KINDS.get(name):
                claim([(root / name, kind)])
            else:
                with pytest.raises(UserError, match="left alone"):
                    claim([(root / name, kind)])
    with pytest.raises(UserError, match="another output"):
        claim([(root / "new", matches.MATCHES), (root / "cartoons/../new", output.SHEET)])


@pytest.mark.parametrize(
    "command",
    [
        (*EMBED, "--out", "people.gallery"),
        ("fdrd", "export", "--demo", "--onnx", "people.gallery"),
        (*IDENTIFY, "--sheet", "cartoons/demo_00500/000.jpg"),
        (*IDENTIFY, "--csv", "cartoons/labels.csv"),
        ("fdrd", "enroll", "portraits", "--demo", "--gallery", "cartoons/labels.csv"),
    ],
    ids=lambda command: command[-2],
)
def test_each_command_asks_that_rule(here, gallery, command):
    (here.root / "cartoons/labels.csv").write_text("path,identity\n")
    before = (here.root / command[-1]).read_bytes()
    assert "left alone" in here.refuses(*command)
    assert (here.root / command[-1]).read_bytes() == before


def test_a_place_that_cannot_be_written_is_refused_before_any_work(here):
    (here.root / "locked").mkdir(0o555)
    command = (*IDENTIFY, "--model", "absent", "--csv", "locked/new/m.csv")
    assert "m.csv cannot be written" in here.refuses(*command, preexec_fn=bound_by_permissions)


def test_pipes_are_written_through(here, gallery):
    assert len(rows_of(here.run(*IDENTIFY, "--csv", "/dev/stdout").stdout)) == 3 * 5
    os.mkfifo(fifo := here.root / "fifo")
    process = here.start(*EMBED, "--out", fifo)
    assert len(np.load(io.BytesIO(fifo.read_bytes()))["features"]) == 3
    process.communicate()
    assert (process.returncode, fifo.is_fifo()) == (0, True)


def test_our_own_outputs_are_not_inputs(here, gallery):
    shutil.copy(gallery, here.root / "cartoons/g")
    for _ in range(2):
        done = here.run(*IDENTIFY, "--json", "--sheet", "cartoons/m.png", "--csv", "cartoons/m.csv")
        assert len(json.loads(done.stdout)["faces"]) == 3
    assert all(f"passed over cartoons/{name}" in done.stderr for name in ("g", "m.png", "m.csv"))


def test_a_sheet_is_made_though_someone_is_removed_meanwhile(recognizer, here, gallery):
    report = recognizer.identify(here.root / "cartoons", gallery)
    Gallery(gallery).remove(report.results[0].matches[0].identity)
    output.write_sheet(here.root / "m.html", report, Gallery(gallery))
    assert (here.root / "m.html").read_text().count("<figure>") == 3 * 6


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_search_keeps_its_results_and_names_the_rest(here, gallery, how):
    many = ["cartoons/demo_00500/000.jpg"] * 40_000
    process = here.start(*IDENTIFY, *many, "--csv", "m.csv", "--sheet", "m.html", stdout=None)
    while not (here.root / "m.csv").exists():
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(how)
    said = process.communicate()[1]
    rows = rows_of((here.root / "m.csv").read_text())
    done, left = sum(row["rank"] == "1" for row in rows), sum("not reached" in row["error"] for row in rows)
    assert min(done, left) > 0
    assert done + left - 40_003 in (0, 1)  # the signal may come between a result and its tick
    if how == signal.SIGTERM:
        assert (process.returncode, f"{left} pictures were not reached" in said) == (130, True)
        assert (here.root / "m.html").read_text().count("<section>") == done


def test_an_interrupted_enrolment_keeps_its_faces_and_the_next_goes_on(
    recognizer, portraits, tmp_path, monkeypatch
):
    run = recognizer._model.engine().run

    def interrupted(*arguments, **options):
        for number, outcome in enumerate(run(*arguments, **options)):
            if number == 10:
                raise KeyboardInterrupt
            yield outcome

    with monkeypatch.context() as patch:
        patch.setattr(recognizer._model.engine(), "run", interrupted)
        with pytest.raises(KeyboardInterrupt):
            recognizer.enroll(portraits, tmp_path / "g")
    again = recognizer.enroll(portraits, tmp_path / "g")
    assert (again.skipped, again.added) == (10, 38)
