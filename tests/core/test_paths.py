import pytest

from lexmesh_core.paths import home_dir


def mode(path):
    return path.stat().st_mode & 0o7777


@pytest.mark.parametrize("exists", [True, False])
def test_the_home_is_closed_to_other_accounts(home, exists):
    if exists:
        home.mkdir()
        home.chmod(0o755)
    assert mode(home_dir()) == 0o700


def test_a_home_that_accounts_share_stays_open_and_its_contents_are_closed(home):
    (home / "imports").mkdir(parents=True)
    home.chmod(0o1777)
    assert mode(home_dir()) == 0o1777
    assert mode(home / "imports") == mode(home / "judges") == 0o700
