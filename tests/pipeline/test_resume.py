"""Real processes, really interrupted, and really shared out."""

import os
import resource
import signal
import time

import psutil
import pytest

TWO = {"FDRD_LAUNCHER": "torchrun --standalone --nproc-per-node 2"}


def wait_for(project, pattern, process):
    while not list((project.root / ".fdrd/work").glob(pattern)):
        assert process.poll() is None, process.communicate()
        time.sleep(0.005)


def interrupt(project, how, at="stage1-*/stage1-round-02.checkpoint"):
    def heed_ctrl_c():  # a shell makes its background jobs ignore it
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    process = project.start(
        "dvc", "repro", "-f", "-s", "stage1", start_new_session=True, preexec_fn=heed_ctrl_c
    )
    wait_for(project, at, process)
    os.killpg(process.pid, how)
    assert "Traceback" not in process.communicate(timeout=120)[1]
    assert not (project.root / "models/stage1").exists()


def statuses(project, stage):
    return {run.info.status for run in project.runs(stage)[1]}


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_an_interrupted_stage_carries_on_to_the_same_weights(project, trained, how):
    interrupt(project, how)
    assert ("RUNNING" in statuses(project, "stage1")) == (how == signal.SIGKILL)
    said = project.run("dvc", "repro", "--no-run-cache", "-f", "-s", "stage1").stderr
    assert "round-01 took" not in said
    assert project.contents("models/stage1") == trained.contents("models/stage1")
    client, runs = project.runs("stage1")
    assert (len(runs), statuses(project, "stage1")) == (6, {"FINISHED"})
    resumed = next(run for run in runs if run.info.run_name == "round-02")
    assert [x.step for x in client.get_metric_history(resumed.info.run_id, "loss/total")].count(1) == 1


def test_a_checkpoint_of_other_params_is_not_used_and_its_runs_are_closed(project):
    interrupt(project, signal.SIGKILL)
    project.set({"stage1.lr": 0.01})
    said = project.run("dvc", "repro", "-s", "stage1").stderr
    assert "round-01 took" in said
    assert statuses(project, "stage1") == {"FINISHED", "KILLED"}


def test_a_full_disk_loses_nothing(project, trained):
    def no_room_for_a_checkpoint():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000))

    message = project.refuses("python", "-m", "stages.stage2", preexec_fn=no_room_for_a_checkpoint)
    assert "Free some disk space" in message
    assert "round-01 took" in project.stage("stage2").stderr
    assert project.contents("models/stage2") == trained.contents("models/stage2")
    assert statuses(project, "stage2") == {"FINISHED"}


def test_an_edit_during_a_run_is_not_recorded_as_its_result(project):
    process = project.start("dvc", "repro", "-f", "-s", "stage2")
    wait_for(project, "stage2-*/begun", process)
    params = project.root / "params.yaml"
    params.write_text(params.read_text().replace("distillation: 6", "distillation: 5"))
    assert "changed while it ran" in process.communicate(timeout=300)[1]
    assert not (project.root / "models/stage2").exists()


@pytest.mark.parametrize(
    ("stage", "output", "runs"),
    [("stage1", "models/stage1", 3), ("pretrain", "models/backbone.safetensors", 1)],
)
def test_two_workers_give_the_weights_of_one_and_one_set_of_runs(
    project, trained, tmp_path, stage, output, runs
):
    store = f"sqlite:///{tmp_path / 'elsewhere.db'}"
    said = project.run("dvc", "repro", "-f", "-s", stage, env=TWO | {"MLFLOW_TRACKING_URI": store}).stderr
    assert "carrying on" not in said
    assert (project.root / output).exists()
    assert (project.root / "dvc.lock").read_text() == (trained.root / "dvc.lock").read_text()
    assert [run.info.status for run in project.runs(stage, store)[1]] == ["FINISHED"] * runs
    timings = (project.json(file) for file in (project.root / ".fdrd/timings").glob(f"{stage}-*"))
    assert [timing["workers"] for timing in timings] == [2]


@pytest.mark.parametrize("rank", ["0", "1"])
def test_a_dead_worker_fails_the_stage_and_does_not_hang_it(project, rank):
    project.set({"pretrain.epochs": 500})
    process = project.start("dvc", "repro", "-s", "pretrain", env=TWO)
    wait_for(project, "pretrain-*/checkpoint", process)
    next(p for p in psutil.Process(process.pid).children(True) if p.environ().get("RANK") == rank).kill()
    assert "a worker of pretrain failed" in process.communicate(timeout=120)[1]
    assert "RUNNING" not in statuses(project, "pretrain")
