import shutil

import pytest

from lexmesh_dbs.packs import BUILT_IN


@pytest.fixture
def german(home):
    """The German pack as a user's own."""
    return shutil.copytree(BUILT_IN / "de", home / "languages" / "de")
