import shutil

import pytest

from fdrd import Recognizer
from fdrd.datasets.demo import draw_people
from tests.project import Project

STRANGERS = range(500, 512)  # the model has never seen them


@pytest.fixture(scope="session")
def model(trained):
    return trained.root / "models/final"


@pytest.fixture(scope="session")
def recognizer(model):
    return Recognizer(model, demo=True)


@pytest.fixture
def portraits(tmp_path):
    draw_people(tmp_path / "portraits", "photo", STRANGERS, 4)
    return tmp_path / "portraits"


@pytest.fixture
def gallery(recognizer, portraits, tmp_path):
    assert recognizer.enroll(portraits, tmp_path / "people.gallery").added == 48
    return tmp_path / "people.gallery"


@pytest.fixture
def here(tmp_path, model):
    """A folder to run commands in, with the model and three cartoons."""
    shutil.copytree(model, tmp_path / "models/final", copy_function=shutil.copyfile)
    draw_people(tmp_path / "cartoons", "caricature", range(500, 503), 1)
    return Project(tmp_path)
