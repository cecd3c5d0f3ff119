"""What a user keeps in a project is neither deleted nor committed."""

import json
import shutil

import pytest

from fdrd.core.ownership import stage_outputs
from fdrd.datasets.demo import draw_people
from tests.project import SMALL, Project
from tools.closure import ROOT

FOLDERS = {out: persists for out, persists in stage_outputs(ROOT).items() if "." not in out}


def leave_notes(project, persists):
    notes = [project.root / folder / "mine/notes.txt" for folder, x in FOLDERS.items() if x == persists]
    for file in notes:
        file.parent.mkdir(parents=True)
        file.write_text("mine")
    return notes


def test_files_in_output_folders_outlast_the_first_run_a_rerun_and_an_experiment(tmp_path):
    project = Project(tmp_path / "a%20b why?").init()
    project.set(SMALL | {"split.rounds": 1, "stage1.epochs": 1, "stage2.epochs": 1, "pretrain.epochs": 1})
    project.commit()
    (project.root / "mlruns/0").mkdir(parents=True)  # as an older `mlflow ui` leaves it
    (project.root / "mlruns/0/meta.yaml").write_text("name: Default\n")
    notes = leave_notes(project, persists=True)
    project.repro()
    assert project.repro() == []
    project.run("dvc", "exp", "run", "-S", "evaluate.centres=1")
    project.run("dvc", "repro", "--force", "--single-item", "download")
    assert [file.read_text() for file in notes] == ["mine"] * len(notes)

    assert [path.name for path in tmp_path.iterdir()] == [project.root.name]
    search = "import mlflow; print(len(mlflow.search_runs(experiment_names=['fdrd'])))"
    assert int(project.run("python", "-c", search).stdout) > 5


@pytest.mark.parametrize("change", ["params", "code"])
def test_files_in_folders_that_dvc_empties_stop_the_run_first(project, change):
    notes = leave_notes(project, persists=False)
    if change == "code":
        assert project.repro() == []
        with (project.root / "fdrd/methods/fdrd/objective.py").open("a") as source:
            source.write("# edited\n")
    command = ("repro",) if change == "code" else ("exp", "run", "-S", "stage1.lr=0.01")
    assert "models/stage1/mine" in project.refuses("dvc", *command)
    assert all(file.exists() for file in notes)


def test_training_still_comes_back_from_the_run_cache(project):
    for value in (0.5, 1):
        project.set({"stage2.lambda": value})
        ran = project.repro("stage2")
    assert ran == ["check"]


def test_nothing_is_written_into_an_output_and_nothing_written_is_seen_by_git(project, tmp_path):
    draw_people(project.root / "portraits", "photo", range(3), 2)
    (tmp_path / "link").symlink_to(project.root / "models/final")
    for gallery in ("models/final/people.gallery", "data/features/a/g", tmp_path / "link/g"):
        assert "`dvc repro` makes anew" in project.refuses(
            "fdrd", "enroll", "portraits", "--gallery", gallery, "--demo"
        )
    assert "`dvc repro` makes anew" in project.refuses(
        "fdrd", "bundle", "--round", 1, "--out", "models/final/1"
    )
    for command in (
        ("enroll", "portraits", "--gallery", "my [1] people"),
        ("identify", "portraits", "--gallery", "my [1] people", "--csv", "out/a.csv", "--sheet", "b.html"),
        ("embed", "portraits", "--out", "features"),
    ):
        project.run("fdrd", *command, "--demo")
    assert project.run("git", "status", "--porcelain").stdout == ""


def test_runs_of_an_older_mlflow_are_neither_removed_nor_left_to_hide_ours(project):
    (run := project.root / "mlruns/0/0123abcd").mkdir(parents=True)
    (run.parent / "meta.yaml").write_text("name: Default\n")
    assert "older MLflow" in project.refuses("python", "-m", "stages.evaluate")
    assert run.exists()


def test_a_disk_without_links_gets_copies(project, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import errno, os\n"
        "def refuse(*_, **__): raise OSError(errno.EPERM, 'Operation not permitted')\n"
        "os.link = os.symlink = refuse\n"
    )
    shutil.rmtree(project.root / "data/labels")
    project.repro("download", env={"PYTHONPATH": str(tmp_path)})
    assert (project.root / "data/labels/manifest.json").stat().st_nlink == 1
    assert json.loads(project.run("dvc", "status", "--json", "download").stdout) == {}


def test_init_warns_of_a_path_under_which_dvcs_queue_hangs(tmp_path):
    assert "--queue" in Project(tmp_path).run("fdrd", "init", "étude").stderr
