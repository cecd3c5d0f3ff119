"""A real DVC project to run real commands in."""

import ctypes
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

SMALL = {
    "data.demo_people": 30,
    "data.demo_pictures": 4,
    "split.rounds": 2,
    "pretrain.epochs": 2,
    "stage1.epochs": 3,
    "stage2.epochs": 2,
}


def bound_by_permissions():
    """For `preexec_fn`. Root gives up its right to read and write any file."""
    if os.geteuid() == 0:
        drop_from_bounding_set, override, read_and_search = 24, 1, 2  # from prctl.h and capability.h
        for capability in (override, read_and_search):
            ctypes.CDLL(None).prctl(drop_from_bounding_set, capability, 0, 0, 0)


class Project:
    def __init__(self, root, scripts=Path(sys.executable).parent):
        self.root = root
        self.env = os.environ | {
            "PATH": f"{scripts}{os.pathsep}{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        }

    def start(self, *command, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        return subprocess.Popen(list(map(str, command)), cwd=self.root, env=self.env | (env or {}), **options)

    def run(self, *command, status=0, **options):
        process = self.start(*command, **options)
        out, err = process.communicate(timeout=900)
        allowed = status if isinstance(status, tuple) else (status,)
        assert process.returncode in allowed or (status is None and process.returncode), out + err
        return subprocess.CompletedProcess(command, process.returncode, out, err)

    def refuses(self, *command, **options):
        """The one message with which a command fails."""
        err = self.run(*command, status=None, **options).stderr
        assert "Traceback" not in err
        (message,) = [line for line in err.splitlines() if line.startswith("error: ")]
        return message

    def stage(self, name, **options):
        return self.run("python", "-m", f"stages.{name}", **options)

    def repro(self, *arguments, **options):
        """The stages that ran."""
        return re.findall(
            r"Running stage '(.+?)(?:@fdrd|@dvg)?'", self.run("dvc", "repro", *arguments, **options).stdout
        )

    def set(self, settings, *presets):
        self.run("fdrd", "preset", *presets, *(f"--set={key}={value}" for key, value in settings.items()))

    def commit(self):
        self.run("git", "add", "--all")
        self.run("git", "commit", "-qm", "Run")

    def json(self, path):
        return json.loads((self.root / path).read_text())

    def contents(self, folder):
        return {file.name: file.read_bytes() for file in (self.root / folder).iterdir()}

    def runs(self, stage, uri=None):
        from mlflow import MlflowClient

        client = MlflowClient(uri or f"sqlite:///{self.root / 'mlflow.db'}")
        experiment = client.get_experiment_by_name("fdrd").experiment_id
        return client, client.search_runs([experiment], f"tags.stage = '{stage}'")

    def init(self):
        self.root.mkdir(exist_ok=True)
        self.run("fdrd", "init", ".")
        return self

    def copy(self, target):
        shutil.copytree(self.root, target, ignore=shutil.ignore_patterns("tmp"))
        return Project(target)
