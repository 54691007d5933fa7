import pytest

from lexmesh import Client


@pytest.fixture(scope="session")
def hybrid(_empty_home):
    with Client(judge="hybrid", model="xsmall") as client:
        yield client
