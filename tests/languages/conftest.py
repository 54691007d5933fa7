import shutil
from pathlib import Path

import pytest

GERMAN = Path(__file__).parents[2] / "examples" / "languages" / "de"


@pytest.fixture
def german(home):
    """The example pack, installed as the guide says."""
    return shutil.copytree(GERMAN, home / "languages" / "de")
