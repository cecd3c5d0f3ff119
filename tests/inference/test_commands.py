import csv
import json
import re
import shlex
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from fdrd.datasets.demo import draw_people
from tools.closure import ROOT

FORMULA, MARKUP = "=HYPERLINK(1)", "<b onmouseover=alert(1)>Zoë\x1b[2J"


def test_the_guides_commands_run(here, portraits):
    guide = (ROOT / "docs/guide.md").read_text()
    commands = re.findall(
        r"^fdrd (?:enroll|identify|verify|people|remove|embed|export) .*", guide, re.MULTILINE
    )
    assert len(commands) >= 7
    for modality, folder in (("photo", portraits), ("caricature", here.root / "cartoons")):
        shutil.copytree(folder, here.root / "faces" / modality)
        person = (here.root / "faces" / modality / "demo_00500").rename(
            here.root / "faces" / modality / "Ada"
        )
        (person / "000.jpg").rename(person / "1.jpg")
    shutil.copytree(here.root / "cartoons", here.root / "unknown")
    for command in commands:
        words = shlex.split(command.replace("../", ""), comments=True)
        if words[1:3] == ["enroll", "matches.csv"]:  # the reader corrects its names first
            table = here.root / "matches.csv"
            rows = pd.read_csv(table, dtype=str)
            rows.loc[0, "identity"] = "Ada"
            rows.to_csv(table, index=False)
        here.run(*words, *["--demo"] * (words[1] not in ("people", "remove")))
    assert np.load(here.root / "features.npz")["features"].shape == (
        3,
        64 + 3 * 64 + 144,
    )  # identity, detail, gradients
    assert (here.root / "matches.html").read_text().count("<section>") == 3


def test_verify_prints_json_and_loads_no_training_library(here):
    picture = "cartoons/demo_00500/000.jpg"
    done = here.run(
        "fdrd", "verify", picture, picture, "--json", "--demo", env={"PYTHONPROFILEIMPORTTIME": "1"}
    )
    answer = json.loads(done.stdout)
    assert (list(answer), answer["same"], answer["score"]) == (
        ["same", "score", "threshold", "flaws"],
        True,
        pytest.approx(1),
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "onnxruntime" in imported
    assert not imported & {"torch", "dvc", "mlflow"}
    assert "--demo" in here.refuses("fdrd", "verify", picture, picture, "--model", "models/final")


def test_bad_files_are_named_and_the_rest_go_on(here, gallery):
    good = (here.root / "cartoons/demo_00500/000.jpg").read_bytes()
    for name, content in {
        "empty.jpg": b"",
        "cut.jpg": good[:800],
        ".DS_Store": b"x",
        "._a.jpg": b"x",
    }.items():
        (here.root / "cartoons" / name).write_bytes(content)
    Image.new("RGB", (80, 80), "white").save(here.root / "cartoons/blank.png")
    done = here.run(
        "fdrd", "identify", "cartoons", "absent.jpg", "--gallery", gallery, "--json", "--demo", status=1
    )
    answer = json.loads(done.stdout)
    assert len(answer["faces"]) == 3
    named = ["cartoons/blank.png", "cartoons/cut.jpg", "cartoons/empty.jpg", "absent.jpg"]
    assert [failure["source"] for failure in answer["failures"]] == named
    assert all(name in done.stderr for name in named)


def test_names_stay_text_in_the_csv_the_page_and_the_terminal(here, portraits):
    rows = [f"portraits\\demo_0050{n}\\000.jpg;{name}" for n, name in enumerate((FORMULA, MARKUP, "007"))]
    (here.root / "people.csv").write_text("\r\n".join(["Path;Identity", *rows]), "utf-8-sig")
    here.run("fdrd", "enroll", "people.csv", "--gallery", "g", "--demo")
    for sheet in ("m.png", "m.html"):
        out = here.run(
            "fdrd", "identify", "cartoons", "--gallery", "g", "--csv", "m.csv", "--sheet", sheet, "--demo"
        ).stdout
    assert "\x1b" not in out
    with (here.root / "m.csv").open(encoding="utf-8-sig") as table:
        assert {row["match"] for row in csv.DictReader(table)} == {f"'{FORMULA}", MARKUP, "007"}
    assert "&lt;b onmouseover" in (page := (here.root / "m.html").read_text())
    assert "<b " not in page
    assert Image.open(here.root / "m.png").size == (4 * 160, 3 * 190)
    assert "left alone" in here.refuses(
        "fdrd", "identify", "cartoons", "--gallery", "g", "--csv", "g", "--demo"
    )


def test_enrolments_at_the_same_time_lose_nobody(here):
    for part in range(3):
        draw_people(here.root / f"part{part}", "photo", range(10 * part, 10 * part + 15), 2)
    processes = [
        here.start("fdrd", "enroll", f"part{part}", "--gallery", "g", "--json", "--demo") for part in range(3)
    ]
    assert sum(json.loads(process.communicate()[0])["added"] for process in processes) == 70
    assert (
        list(json.loads(here.run("fdrd", "people", "--gallery", "g", "--json").stdout).values()) == [2] * 35
    )
