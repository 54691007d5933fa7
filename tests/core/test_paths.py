import pytest

from lexmesh_core.paths import derived, home_dir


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


def read_derived(sources, content):
    with derived("table", sources, lambda path: path.write_text(content)) as path:
        return path.read_text()


def test_a_derived_file_is_made_again_only_when_its_sources_change(tmp_path, monkeypatch):
    monkeypatch.setenv("LEXMESH_CACHE", str(tmp_path))
    assert [read_derived(1, "a"), read_derived(1, "b"), read_derived(2, "c")] == ["a", "a", "c"]


def test_a_derived_file_needs_no_writable_cache(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("LEXMESH_CACHE", str(tmp_path / "file" / "cache"))
    assert [read_derived(1, "a"), read_derived(1, "b")] == ["a", "b"]
