import pytest

from fdrd import Collection
from tests.archive import MODEL, fill, serving


@pytest.fixture
def root(tmp_path):
    fill(tmp_path / "archive")
    return tmp_path / "archive"


@pytest.fixture
def collection(root):
    collection = Collection(root / "fdrd.gallery", root, model=MODEL, demo=True)
    collection.update()
    return collection


@pytest.fixture
def server(collection, root):
    with serving(root) as server:
        yield server
