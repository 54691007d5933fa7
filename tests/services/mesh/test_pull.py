import json
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

from labs import MESH, meanings
from lexmesh import Client, InputError, LexmeshError
from lexmesh_core.contracts import FETCH
from lexmesh_dbs.importers import Import
from lexmesh_dbs.importers.copies import install_copy
from lexmesh_protos.v1.resources_pb2 import FetchRequest
from lexmesh_services.mesh.resources.sharing import ResourceServicer
from lexmesh_services.mesh.rpc.links import Link
from support import COMMAND, wait_until

ROWS = [(f"Q{number}X", f"Quarry Number {number} Exchange") for number in range(2_000)]


@pytest.fixture
def blocks(monkeypatch):
    """The offsets that servers were asked for. `blocks.spoil` changes what they send."""
    fetch = ResourceServicer.fetch

    class Blocks(list):
        spoil = staticmethod(lambda response: None)

    def noting(self, request):
        response = fetch(self, request)
        if request.length_bytes:
            asked.append(request.offset_bytes)
        asked.spoil(response)
        return response

    asked = Blocks()
    monkeypatch.setattr(ResourceServicer, "fetch", noting)
    return asked


@pytest.fixture(autouse=True)
def _own_pulls(tmp_path, monkeypatch):
    monkeypatch.setattr("lexmesh_services.mesh.resources.pull.cache_dir", lambda: tmp_path / "cache")


def pull(lab, server, name, **options):
    with lab.client(server) as client, lab.at_home():
        return client.pull_resource(name, **options)


def test_a_pull_killed_halfway_resumes(north, south, blocks, tmp_path):
    original = north.add("acronyms", "big.tsv", *ROWS)
    with north.serve("acronyms", shared=["big.tsv"]) as server:
        south.env["LEXMESH_CACHE"] = str(tmp_path / "cache")
        command = ["resources", "pull", "big.tsv", "--mesh", MESH, "--no-mdns", "--peer", server.address]
        with subprocess.Popen([*COMMAND, *command, "--limit-rate", "100k"], env=south.env) as slow:
            wait_until(lambda: blocks and blocks[-1] > original.size_bytes / 2)
            slow.send_signal(signal.SIGKILL)
        assert blocks[1] == 25_000
        assert not list(south.home.rglob("*.db"))
        blocks.clear()
        assert "Resuming" in south.run(*command).stderr
        assert min(blocks) > original.size_bytes / 3
    (copy,) = [one for one in json.loads(south.run("resources", "list", "--json").stdout) if one["name"] == "big.tsv"]
    assert (copy["version"], copy["entries"]) == (original.version, original.entries)


def test_a_corrupted_pull_leaves_the_old_database_in_service(north, south, blocks):
    north.add("acronyms", "ours.tsv", ("QVB", "Old Meaning"))
    with north.serve("acronyms", shared=["ours.tsv"]) as server, south.at_home(), Client() as embedded:
        pull(south, server, "ours.tsv")
        north.add("acronyms", "ours.tsv", ("QVB", "New Meaning"))
        for spoil, words in [
            (lambda response: setattr(response, "data", response.data.replace(b"New", b"Bad")), "does not match"),
            (lambda response: setattr(response, "sha256", "../escaped"), "no valid hash"),
        ]:
            blocks.spoil = spoil
            with pytest.raises(LexmeshError, match=words):
                pull(south, server, "ours.tsv")
            assert meanings(embedded, "QVB") == {"Old Meaning": "ours.tsv"}
        del blocks.spoil
        pull(south, server, "ours.tsv")
        assert meanings(embedded, "QVB") == {"New Meaning": "ours.tsv"}


def test_only_shared_resources_can_be_read_and_only_pulled_ones_are_overwritten(north, south):
    for lab, name in [(north, "open.tsv"), (north, "secret.tsv"), (south, "open.tsv")]:
        lab.add("acronyms", name, ("QVB", f"Meaning of {lab.home.name}"))
    with pytest.raises(InputError, match=r"open\.tsv, secret\.tsv"), north.serve("acronyms", shared=["opne.tsv"]):
        pass
    with north.serve("acronyms", shared=["open.tsv"]) as server:
        link = Link(south.membership(), server.address)
        for name in ("secret.tsv", "wordnet", "../../meshes/lab/member.key", "./open.tsv", ""):
            with pytest.raises(InputError, match="shares no resource"):
                link.call(FETCH, FetchRequest(language="en", name=name, length_bytes=100), 10)
        link.retire()
        with pytest.raises(InputError, match=r"share is: open\.tsv"):
            pull(south, server, "secret.tsv")
        with pytest.raises(InputError, match="--replace"):
            pull(south, server, "open.tsv")
        assert pull(south, server, "open.tsv", replace=True).kind == "pulled"


@pytest.mark.parametrize(
    "change",
    [
        "ALTER TABLE links RENAME TO real; CREATE VIEW links AS SELECT * FROM real",
        "UPDATE links SET score = 'high'",
        "UPDATE links SET score = 7",
        "UPDATE links SET source = x'00ff'",
        "UPDATE resource SET language = '../zh'",
        "DELETE FROM resource",
        "DROP TABLE links",
        "PRAGMA user_version = 99",
    ],
)
def test_a_copy_that_is_no_sound_store_is_not_installed(north, home, change):
    north.add("acronyms", "ours.tsv", ("QVB", "Some Meaning"))
    (file,) = north.home.rglob("*.db")
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(change)
    with pytest.raises(InputError):
        install_copy(Import("en", "ours.tsv", "pulled", "the mesh", ""), file)
    assert not list(home.rglob("*.db"))
