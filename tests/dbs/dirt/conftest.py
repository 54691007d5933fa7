"""A client's services keep the home that they started in, so tests that install rules need their own."""

import shutil

import pytest

from lexmesh import Client
from lexmesh_dbs import importers
from lexmesh_dbs.dirt.table import write_table
from lexmesh_dbs.packs import BUILT_IN


@pytest.fixture(scope="package")
def _dirt_home(tmp_path_factory):
    """A home whose English pack has no rules, so that a verdict rests on the test's own."""
    home = tmp_path_factory.mktemp("dirt-home")
    write_table(shutil.copytree(BUILT_IN / "en", home / "languages" / "en") / "dirt.tsv", [])
    return home


@pytest.fixture(scope="package")
def _dirt_client():
    with Client(judge="rules", model="xsmall") as client:
        yield client


@pytest.fixture
def client(_dirt_home, _dirt_client, monkeypatch):
    monkeypatch.setenv("LEXMESH_HOME", str(_dirt_home))
    yield _dirt_client
    for store in importers.installed("en"):
        store.unlink()
