import pytest

from labs import Lab
from lexmesh_services.mesh import remote


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(remote, "DISCOVERY_WAIT_S", 1.0)


@pytest.fixture
def north(tmp_path):
    """The admin of the mesh "lab"."""
    return Lab.found(tmp_path / "north")


@pytest.fixture
def south(north):
    return north.invite("south")
