import shutil

import pytest

from support import EXAMPLES

GERMAN = EXAMPLES / "languages" / "de"


@pytest.fixture
def german(home):
    """The example pack, installed as the guide says."""
    return shutil.copytree(GERMAN, home / "languages" / "de")
