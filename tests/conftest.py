import os

import pytest
from harness import SHOP, Project
from services import StandIn


@pytest.fixture
def project(tmp_path):
    """An empty folder, in no git repository."""
    return Project(tmp_path / "project", tmp_path / "home")


@pytest.fixture
def shop(tmp_path):
    """A small committed project that a test may change."""
    return Project(tmp_path / "shop", tmp_path / "home").add(SHOP).commit()


@pytest.fixture(scope="session")
def indexed_shop(tmp_path_factory):
    """The same project, indexed once, for tests that only read."""
    folder = tmp_path_factory.mktemp("indexed")
    shop = Project(folder / "shop", folder / "home").add(SHOP).commit()
    shop.text("index")
    return shop


@pytest.fixture
def isolated(tmp_path, monkeypatch):
    """For the Python API, which reads this process's environment."""
    for name in [name for name in os.environ if name.startswith(("VERA_", "EMBEDDING_", "RERANKER_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("VERA_HOME", str(tmp_path / "home" / "vera"))
    monkeypatch.setenv("VERA_MODEL", "none")
    monkeypatch.setenv("VERA_RESCORER", "none")


@pytest.fixture
def service():
    with StandIn() as stand_in:
        yield stand_in
