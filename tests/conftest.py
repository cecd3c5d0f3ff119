import http.server
import os
import threading
import zipfile
from functools import partial
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

import fdrd  # noqa: F401  (turns telemetry off before any test imports MLflow or ONNX Runtime)
from tests.project import SMALL, Project

# One thread: tests run side by side, and sums then come out the same in every process.
os.environ["OMP_NUM_THREADS"] = "1"
for name in ("MLFLOW_TRACKING_URI", "MLFLOW_EXPERIMENT_NAME", "FDRD_LAUNCHER", "DVC_ROOT"):
    os.environ.pop(name, None)
for role in ("AUTHOR", "COMMITTER"):
    os.environ |= {f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.org"}

settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def kept_models(tmp_path_factory):
    """Not the user's own, and not their weights either."""
    os.environ.pop("FDRD_WEIGHTS", None)
    os.environ["FDRD_MODELS"] = str(tmp_path_factory.mktemp("kept"))


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """Fill a folder once for all test processes."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def build(name, fill):
        with FileLock(base / f"{name}.lock"):
            if not (base / f"{name}.done").exists():
                (base / name).mkdir()
                fill(base / name)
                (base / f"{name}.done").touch()
        return base / name

    return build


@pytest.fixture(scope="session")
def trained(once):
    """A small demo that has been reproduced and committed. Tests must not change it."""

    def fill(root):
        project = Project(root).init()
        project.set(SMALL)
        project.commit()
        project.repro()
        project.commit()

    return Project(once("trained", fill))


@pytest.fixture
def project(trained, tmp_path):
    return trained.copy(tmp_path / "project")


@pytest.fixture(scope="session")
def shared():
    if "FDRD_SHARED" not in os.environ:
        pytest.skip("FDRD_SHARED does not name a folder of real faces and weights")
    return Path(os.environ["FDRD_SHARED"])


@pytest.fixture(scope="session")
def real_faces(shared, once):
    """Six pictures of each of ten CaVI people, in each modality."""

    def fill(root):
        with zipfile.ZipFile(shared / "data/cavi_reduced.zip") as archive:
            names = sorted(
                name for name in archive.namelist() if name.count("/") == 3 and name.endswith(".jpg")
            )
            for person in sorted({name.split("/")[2] for name in names})[:10]:
                for modality, folder in (("caricature", "Caricature"), ("photo", "Real")):
                    (root / modality / person).mkdir(parents=True)
                    for number, name in enumerate([n for n in names if f"/{folder}/{person}/" in n][:6]):
                        (root / modality / person / f"{number}.jpg").write_bytes(archive.read(name))

    return once("real_faces", fill)


@pytest.fixture(scope="session")
def detectors(shared):
    names = {"scrfd": "scrfd_500m_bnkps", "retinaface": "retinaface_mnet025"}
    return {name: shared / f"models/{file}.onnx" for name, file in names.items()}


@pytest.fixture(scope="session")
def stand_ins(shared, detectors, once):
    """For FDRD_WEIGHTS: all that the model `fast` needs."""

    def fill(root):
        (root / "det_500m.onnx").symlink_to(detectors["scrfd"])
        (root / "w600k_mbf.onnx").symlink_to(shared / "models/w600k_mbf.onnx")

    return once("stand_ins", fill)


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder, and the local URL that serves it. Downloads go to an empty cache."""
    monkeypatch.setenv("FDRD_CACHE", str(tmp_path / "cache"))
    (folder := tmp_path / "served").mkdir()
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
