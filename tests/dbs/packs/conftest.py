import shutil

import pytest

from lexmesh_dbs.packs import BUILT_IN

MARKER = "languages"


def pytest_configure(config):
    config.addinivalue_line(
        "markers", f"{MARKER}: needs the parser and stores of one more language, so runs only with -m"
    )


def pytest_collection_modifyitems(config, items):
    if MARKER not in config.option.markexpr:
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker(MARKER)])
        items[:] = [item for item in items if not item.get_closest_marker(MARKER)]


@pytest.fixture
def german(home):
    """The German pack as a user's own."""
    return shutil.copytree(BUILT_IN / "de", home / "languages" / "de")
