"""The commands in the README, with the real dvc and mlflow."""

import csv
import os
import re
import signal
import socket
import time

import pytest
import requests

WAYS = ("caricature_to_photo", "photo_to_caricature")


def test_training_beats_the_untuned_backbone_and_a_second_run_does_nothing(project):
    summary = project.json("metrics/summary.json")
    assert (summary["dataset"], summary["rounds"]) == ("demo", 2)
    assert summary[WAYS[0]]["probes"] == 15 * 4
    assert summary[WAYS[0]]["rank1"] > summary["untuned"][WAYS[0]]["rank1"] + 10
    assert all(row[way]["rank1_std"] >= 0 for row in (summary, summary["untuned"]) for way in WAYS)
    assert (project.root / "data/faces/least_confident.jpg").exists()
    assert project.repro() == []
    assert project.run("git", "status", "--porcelain").stdout == ""


def test_outputs_share_their_disk_space_with_the_cache(trained):
    for output in ("data/crops/crops.npy", "models/stage2/round-01.safetensors"):
        assert (trained.root / output).stat().st_nlink > 1


def test_a_new_lambda_reruns_stage_2_onwards_and_shows_in_diffs_and_plots(project):
    out = project.run("dvc", "exp", "run", "-n", "half", "-S", "stage2.lambda=0.5").stdout
    assert set(re.findall(r"Running stage '(\w+)", out)) == {
        "check",
        "views",
        "report",
        "stage2",
        "embed",
        "evaluate",
        "final",
        "bundle",
    }
    assert 2 < len(project.run("dvc", "metrics", "diff").stdout.strip().splitlines()) <= 7
    shown = project.run("dvc", "exp", "show", "--only-changed", "--drop", "data/|models/", "--csv").stdout
    (experiment,) = (x for x in csv.DictReader(shown.splitlines()) if x["Experiment"] == "half")
    assert experiment["stage2.lambda"] == "0.5"
    assert len(experiment) <= 12
    (run,) = (
        x
        for x in project.runs("evaluate")[1]
        if x.data.tags.get("dvc.experiment") == "half" and "model.width" in x.data.params
    )
    assert run.data.params["stage2.lambda"] == "0.5"
    assert run.data.metrics[f"{WAYS[0]}/rank1"] == project.json("metrics/headline.json")[WAYS[0]]["rank1"]
    project.run("dvc", "plots", "show")
    assert "model_to_photos" in (project.root / "dvc_plots/index.html").read_text()


def test_temporary_and_queued_experiments_log_to_the_projects_store(project):
    project.run("dvc", "exp", "run", "--temp", "-S", "evaluate.centres=1", "evaluate")
    project.run("dvc", "exp", "run", "--queue", "-S", "evaluate.centres=2", "evaluate")
    project.run("dvc", "exp", "run", "--run-all")
    assert {run.data.params["evaluate.centres"] for run in project.runs("evaluate")[1]} == {"1", "2", "3"}
    assert project.run("git", "status", "--porcelain").stdout == ""


@pytest.mark.parametrize("stage", ["stage1", "stage2"])
def test_mlflow_has_a_parent_with_a_child_for_each_round(trained, stage):
    client, runs = trained.runs(stage)
    named = {run.info.run_name: run for run in runs}
    assert sorted(run.info.run_name for run in runs) == ["round-01", "round-02", stage]
    child = named["round-02"]
    assert child.data.tags["mlflow.parentRunId"] == named[stage].info.run_id
    assert (
        child.data.tags["mlflow.source.git.commit"] == trained.run("git", "rev-parse", "HEAD~").stdout.strip()
    )
    epochs = int(child.data.params[f"{stage}.epochs"])
    for metric in ("loss/restoration", "pictures_per_second"):
        assert [x.step for x in client.get_metric_history(child.info.run_id, metric)] == [
            *range(1, epochs + 1)
        ]


def test_a_bare_mlflow_ui_shows_the_evaluation(project):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (run,) = [run for run in project.runs("evaluate")[1] if run.info.run_name == "evaluate"]
    url = f"http://127.0.0.1:{port}/api/2.0/mlflow/runs/get?run_id={run.info.run_id}"
    server = project.start(
        "mlflow", "ui", "--port", port, "--workers", 1, start_new_session=True, stdout=None, stderr=None
    )
    try:
        for _ in range(240):
            try:
                answer = requests.get(url, timeout=60).json()
                break
            except requests.ConnectionError:
                time.sleep(0.5)
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()
    shown = {metric["key"]: metric["value"] for metric in answer["run"]["data"]["metrics"]}
    assert shown[f"{WAYS[0]}/rank1"] == project.json("metrics/summary.json")[WAYS[0]]["rank1"]


def test_a_co_author_who_pulls_retrains_nothing(project, tmp_path):
    project.run("dvc", "remote", "add", "-d", "store", tmp_path / "store")
    project.run("dvc", "push")
    project.commit()
    project.run("git", "clone", "-q", ".", tmp_path / "clone")
    clone = type(project)(tmp_path / "clone")
    clone.run("python", "-m", "fdrd.project.freshness")
    clone.run("dvc", "pull")
    assert clone.repro(env={"FDRD_LAUNCHER": "torchrun --nproc-per-node 2", "CUDA_VISIBLE_DEVICES": ""}) == []

    with (clone.root / "fdrd/evaluation/metrics.py").open("a") as source:
        source.write("# edited\n")
    clone.set({"stage2.lambda": 2})
    stale = clone.run("python", "-m", "fdrd.project.freshness", status=1).stderr
    assert "evaluate: fdrd/evaluation/metrics.py" in stale
    assert "stage2@fdrd: params.yaml" in stale
    assert "stage1" not in stale
