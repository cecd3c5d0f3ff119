import numpy as np

from fdrd.datasets.demo import draw
from fdrd.pretraining.demo import draw_pairs
from tests.project import SMALL, Project
from tests.records import write_rec
from tools.closure import ROOT

RESULT = "metrics/results/demo/run.json"


def test_rounds_run_in_parts_merge_into_the_result_of_one_run(project, tmp_path):
    (tmp_path / "names.txt").write_text("0000045 Demo\n")
    assert "names nobody" in project.refuses(
        "fdrd", "save", "whole", "--group", f"x={tmp_path / 'names.txt'}"
    )
    (tmp_path / "names.txt").write_text("Demo 00003\n")
    project.run("fdrd", "save", "whole", "--group", f"listed={tmp_path / 'names.txt'}")
    whole, summary = project.json("metrics/results/demo/whole.json"), project.json("metrics/summary.json")
    figures = whole["caricature_to_photo"]
    assert figures.items() >= summary["caricature_to_photo"].items()
    counted = [x["inside_listed"].split("/")[1] for x in whole["per_round"]["round-01"]["model"].values()]
    assert sorted(counted) == ["0", "4"]  # that one person's pictures, in one direction
    assert whole["parts"][0]["wall_seconds"] > 0

    (project.root / "README.md").write_text("Mine\n<!-- results: demo/whole -->\n<!-- /results -->\nEnd\n")
    project.run("fdrd", "tables")
    table = project.run("fdrd", "tables", "metrics/results/demo/whole.json").stdout
    assert f"| whole | 2 | {np.mean(figures['rank1_rounds']):.1f} ±" in table.replace("**", "")
    assert "| untuned gradients | 2 |" in table
    assert f"-->\n{table}<!-- /results -->\nEnd" in (project.root / "README.md").read_text()

    project.run("fdrd", "save", "run")
    project.set({"split.only": [2]})
    assert "out of date" in project.refuses("fdrd", "save", "run")
    project.commit()
    project.repro("evaluate")
    project.run("fdrd", "save", "run")
    merged = project.json(RESULT)
    assert merged["parts"][1]["commit"] == project.run("git", "rev-parse", "HEAD").stdout.strip()
    assert [part["rounds"] for part in merged["parts"]] == [["round-01"], ["round-02"]]
    assert merged["caricature_to_photo"]["rank1_rounds"] == figures["rank1_rounds"]
    assert merged["final_model"] == project.json("metrics/final.json")
    assert str(tmp_path.parent) not in (project.root / RESULT).read_text()
    assert len(project.json("metrics/splits/demo-seed0.json")) == 2

    project.set({"evaluate.centres": 1})
    project.repro("evaluate")
    assert "differs in params.evaluate.centres" in project.refuses("fdrd", "save", "run")
    assert project.json(RESULT) == merged


def test_pretraining_from_a_rec_file_skips_a_broken_picture(project, tmp_path):
    import cv2

    pictures = [cv2.imencode(".jpg", draw(n // 4, "photo", n)[..., ::-1])[1].tobytes() for n in range(256)]
    (source := tmp_path / "faces").mkdir()
    write_rec(source, [*pictures, b"broken"], [n // 4 for n in range(256)] + [0])
    paths = {"pretrain.source": source, "pretrain.pairs": draw_pairs(tmp_path / "lfw")}
    project.set(paths | {"pretrain.mode": "train", "pretrain.epochs": 12})
    project.stage("pretrain")
    report = project.json("metrics/pretrain.json")
    assert (report["pictures"], report["unreadable"]) == (256, 1)
    assert report["pair_accuracy"] > 85


def test_the_wheel_makes_a_project_that_gives_the_same_results_afresh(trained, tmp_path):
    """The new environment borrows this one's third-party packages, but not its fdrd."""
    import site

    outside = Project(tmp_path)
    Project(ROOT).run("python", "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path)
    outside.run("python", "-m", "venv", "--without-pip", "env")
    python = tmp_path / "env/bin/python"
    outside.run(
        "python",
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        "--no-index",
        *tmp_path.glob("*.whl"),
    )
    (next(tmp_path.glob("env/lib/*/site-packages")) / "borrowed.pth").write_text(site.getsitepackages()[0])
    assert outside.run(python, "-c", "import fdrd; print(fdrd.__file__)").stdout.startswith(str(tmp_path))

    project = Project(tmp_path / "study", python.parent).init()
    project.set(SMALL)
    assert len(project.repro()) == 18
    assert project.contents("metrics") == trained.contents("metrics")
    assert project.contents("models/final") == trained.contents("models/final")
    assert project.contents("data/report") == trained.contents("data/report")
    assert "not an empty folder" in project.refuses("fdrd", "init", ".")
