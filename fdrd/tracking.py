"""MLflow: one parent run for a stage, with a child for each round."""

import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from mlflow import MlflowClient
from mlflow.entities import Metric, Param
from mlflow.exceptions import MlflowException

from fdrd.core.errors import UserError, reported
from fdrd.core.files import remove, write_bytes
from fdrd.core.graph import project_root, state_folder
from fdrd.core.params import flatten
from fdrd.core.stage import RANK, ROW, Stage, git_commit

ATTEMPT = "fdrd.attempt"  # shared by a stage's runs, and kept when the stage is resumed


@dataclass(frozen=True)
class Run:
    client: MlflowClient
    id: str

    def log(self, figures: dict[str, float], step: int = 0) -> None:
        now = int(time.time() * 1000)
        # Modalities are named by users, and MLflow refuses most punctuation in a metric's name.
        names = ("".join(c if c.isalnum() or c in "_/" else "_" for c in name) for name in figures)
        metrics = [
            Metric(name, value, now, step) for name, value in zip(names, figures.values(), strict=True)
        ]
        self.client.log_batch(self.id, metrics)

    def log_params(self, params: dict[str, Any]) -> None:
        self.client.log_batch(self.id, params=[Param(key, str(x)) for key, x in flatten(params).items()])

    def attach(self, file: Path) -> None:
        self.client.log_artifact(self.id, str(file))


class Store:
    """The experiment that holds the project's runs."""

    def __init__(self) -> None:
        self.alive = state_folder() / "alive"
        self.alive.mkdir(parents=True, exist_ok=True)
        own = os.environ.get("MLFLOW_TRACKING_URI")
        name = os.environ.get("MLFLOW_EXPERIMENT_NAME", "fdrd")
        # A URI would take a ? or % in the project's path for its own syntax. A relative path holds neither.
        database = Path(os.path.relpath(project_root() / "mlflow.db")).as_posix()
        # Processes that create the database at the same time crash.
        with _explained(), FileLock(state_folder() / "mlflow.lock"):
            if not own:
                _clear_file_store(project_root() / "mlruns")
            self.client = MlflowClient(own or f"sqlite:///{database}")
            experiment = self.client.get_experiment_by_name(name)
            if experiment is None:
                artifacts = None if own else (project_root() / "mlruns").as_uri()
                self.experiment = self.client.create_experiment(name, artifacts)
            else:
                self.experiment = experiment.experiment_id
                if experiment.lifecycle_stage == "deleted":  # its name cannot be used again
                    self.client.restore_experiment(self.experiment)

    def search(self, attempt: str, condition: str) -> list[str]:
        wanted = f"tags.`{ATTEMPT}` = '{attempt}' and attributes.{condition}"
        return [run.info.run_id for run in self.client.search_runs([self.experiment], wanted)]

    def close_abandoned(self) -> None:
        """A killed process cannot close its runs. Its launcher does, or else the next stage to start."""
        for marker in self.alive.iterdir():
            if not marker.suffix:
                with suppress(Timeout), FileLock(f"{marker}.lock", blocking=False), _explained():
                    for run in self.search(marker.name, "status = 'RUNNING'"):
                        self.client.set_terminated(run, "KILLED")
                    marker.unlink(missing_ok=True)


def _clear_file_store(mlruns: Path) -> None:
    """MLflow's commands prefer a store of files in mlruns to mlflow.db. Older ones leave an empty one."""
    experiments = [file.parent for file in mlruns.glob("*/meta.yaml") if file.parent.name.isdigit()]
    if any(len(list(experiment.iterdir())) > 1 for experiment in experiments):
        raise UserError(
            f"{mlruns} holds runs of an older MLflow, which `mlflow ui` would show in place of this "
            "project's. Move that folder elsewhere, or set MLFLOW_TRACKING_URI, and run `dvc repro` again."
        )
    for experiment in experiments:
        remove(experiment)


class Tracker:
    """Every worker makes one. The first worker's `parent` must be open before any `child`."""

    def __init__(self, stage: Stage, dataset: str) -> None:
        self._stage, self._dataset, self._commit = stage, dataset, git_commit()
        # A row of a comparison runs the usual stages again, and their runs go by its name.
        self._row = os.environ.get(ROW)
        self._name = f"{self._row} {stage.name}" if self._row else stage.name
        self._attempt_file = stage.scratch / "attempt"
        self._store = Store()
        self._client = self._store.client

    @contextmanager
    def parent(self) -> Iterator[Run | None]:
        """The stage's run, or None on all workers but the first."""
        if RANK:
            yield None
            return
        self._store.close_abandoned()
        if not self._attempt_file.exists():
            write_bytes(self._attempt_file, uuid.uuid4().hex.encode())
        # Held while the stage lives. A lock that is there but free marks runs that need closing.
        marker = self._store.alive / self._attempt_file.read_text()
        try:
            with FileLock(f"{marker}.lock"):
                marker.touch()
                with self._run(self._name, {}) as run:
                    yield run
                marker.unlink()
        except KeyboardInterrupt:  # it may have come while a run was being opened or closed
            self._store.close_abandoned()
            raise

    @contextmanager
    def child(self, name: str) -> Iterator[Run]:
        (parent,) = self._store.search(self._attempt_file.read_text(), f"run_name = '{self._name}'")
        with self._run(name, {"mlflow.parentRunId": parent}) as run:
            yield run

    @contextmanager
    def _run(self, name: str, tags: dict[str, str]) -> Iterator[Run]:
        attempt = self._attempt_file.read_text()
        with _explained():
            if earlier := self._store.search(attempt, f"run_name = '{name}'"):
                run = earlier[0]
                self._client.update_run(run, "RUNNING")
            else:
                tags = tags | {ATTEMPT: attempt, "stage": self._row or self._name, "dataset": self._dataset}
                tags |= {"mlflow.source.git.commit": self._commit, "hardware": self._stage.hardware}
                if experiment := os.environ.get("DVC_EXP_NAME"):
                    tags["dvc.experiment"] = experiment
                run = self._client.create_run(self._store.experiment, tags=tags, run_name=name).info.run_id
            opened = Run(self._client, run)
            opened.log_params(self._stage.params)
            try:
                yield opened
            except BaseException as error:
                with suppress(MlflowException):  # on a full disk, the next stage closes the run
                    self._client.set_terminated(run, "FAILED" if isinstance(error, Exception) else "KILLED")
                raise
            self._client.set_terminated(run)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except MlflowException as error:
        raise UserError(
            f"MLflow could not record this run: {error.message.splitlines()[0][:300]}. Check "
            "MLFLOW_TRACKING_URI and the free disk space, then run `dvc repro` again."
        ) from None


if __name__ == "__main__":
    with reported():
        Store().close_abandoned()
