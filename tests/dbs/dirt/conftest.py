"""A client's services keep the home that they started in, so tests that install rules need their own."""

import pytest

from lexmesh import Client
from lexmesh_dbs import importers


@pytest.fixture(scope="package")
def _dirt_home(tmp_path_factory):
    return tmp_path_factory.mktemp("dirt-home")


@pytest.fixture(scope="package")
def _dirt_client():
    with Client(judge="rules") as client:
        yield client


@pytest.fixture
def client(_dirt_home, _dirt_client, monkeypatch):
    monkeypatch.setenv("LEXMESH_HOME", str(_dirt_home))
    yield _dirt_client
    for store in importers.installed("en"):
        store.unlink()
