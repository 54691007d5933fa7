"""Tests share the user's cache of downloads and stores, and get an empty LEXMESH_HOME and cache of results."""

import os
import signal

import pytest
from hypothesis import settings

from lexmesh import Client
from lexmesh.nodes import client_node
from lexmesh.settings import Settings

SLOWEST = {"test_default_model", "test_docs", "test_hosts", "test_pitfalls", "test_records"}

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

# A job started in the background ignores Ctrl-C, and so would every command that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    """Start with the files that take minutes, so that no core is left to finish one alone."""
    items.sort(key=lambda item: item.path.stem not in SLOWEST)


@pytest.fixture(scope="session", autouse=True)
def _empty_home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEXMESH_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("LEXMESH_RESULTS", str(tmp_path_factory.mktemp("results")))
        patch.setenv("LEXMESH_CORPORA", os.environ.get("LEXMESH_CORPORA", "conda-forge"))
        patch.delenv("LEXMESH_CONFIG", raising=False)
        yield


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A home of this test's own, for a test that imports or trains."""
    monkeypatch.setenv("LEXMESH_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def client(_empty_home):
    """An embedded client of the rules judge."""
    with Client(judge="rules") as client:
        yield client


@pytest.fixture(scope="session")
def node(_empty_home):
    """Every service, embedded, to be called by its contract."""
    with client_node(Settings(judge="rules")) as node:
        yield node
