"""Whose imports count, what the catalogue shows of them, and what stays private."""

import json
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from labs import Lab, meanings
from lexmesh import Client, InputError
from lexmesh_core.contracts import FETCH
from lexmesh_protos.v1.resources_pb2 import FetchRequest
from support import wait_until

PAIRS = {
    "north": ("Ana bought a zorb.", "Ana bought a quib."),
    "south": ("Ana bought a wug.", "Ana bought a florp."),
    "sofa": ("Ana bought a sofa.", "Ana bought a couch."),
}


@pytest.fixture(scope="module")
def labs(tmp_path_factory, _empty_home):
    """Two labs have an import of one name, and the third withdraws a built-in link."""
    north = Lab.found(tmp_path_factory.mktemp("labs") / "north")
    south, east = north.invite("south"), north.invite("east")
    north.add("synonyms", "ours.tsv", ("zorb", "quib"))
    south.add("synonyms", "ours.tsv", ("wug", "florp"))
    east.add("synonyms", "doubts.tsv", ("sofa", "couch", "0"))
    with ExitStack() as stack:
        judge = stack.enter_context(north.serve())
        sharing = stack.enter_context(south.serve("synonyms", peer=judge, shared=["ours.tsv"]))
        stack.enter_context(east.serve("synonyms", "paraphrases", "acronyms", "background", peer=judge))
        yield SimpleNamespace(north=north, south=south, east=east, judge=judge, sharing=sharing)


@pytest.mark.parametrize("cache", [True, False])
def test_each_choice_of_imports_gives_its_verdicts(labs, cache):
    choices = [
        ({}, {"north", "south"}),
        ({"only_imports": ["north"]}, {"north", "sofa"}),
        ({"only_imports": ["south/ours.tsv", "east"]}, {"south"}),
        ({"only_imports": ["ours.tsv"]}, {"north", "south", "sofa"}),
        ({"only_imports": ["none"]}, {"sofa"}),
        ({"only_imports": []}, {"sofa"}),
        ({"without_imports": ["east"]}, {"north", "south", "sofa"}),
        ({"without_imports": ["north/ours.tsv"]}, {"south"}),
        ({"only_imports": ["ours.tsv"], "without_imports": ["south"]}, {"north", "sofa"}),
    ]
    with labs.east.client(labs.judge, cache=cache) as client:
        for choice, expected in choices * 2:
            verdicts = zip(PAIRS, client.batch(PAIRS.values(), **choice), strict=True)
            assert {name for name, verdict in verdicts if verdict.label == "ENTAILMENT"} == expected, choice
        assert "The import doubts.tsv withdraws" in client.entail(*PAIRS["sofa"]).rules[0].reason


def test_a_choice_in_the_settings_holds_until_a_call_makes_another(labs):
    with labs.east.client(labs.judge, without_imports=["south"]) as client:
        assert client.entail(*PAIRS["south"]).label == "UNKNOWN"
        assert client.check(PAIRS["south"][1], [PAIRS["south"][0]]).claims[0].status == "UNSUPPORTED"
        assert client.lookup("synonyms", "wug") == []
        assert client.entail(*PAIRS["south"], without_imports=[]).label == "ENTAILMENT"
        assert client.lookup("synonyms", "wug", without_imports=[])[0].imports == ["south/ours.tsv"]
        with pytest.raises(InputError, match=r"'suoth'. Choose from: .*south/ours.tsv"):
            client.entail(*PAIRS["south"], only_imports=["suoth"])


def test_an_embedded_caller_chooses_among_its_own_imports_with_the_cache_on_disk(labs):
    with labs.north.at_home(), Client(judge="rules") as client:
        labels = [client.entail(*PAIRS["north"], without_imports=names).label for names in ([], ["ours.tsv"]) * 2]
        assert labels == ["ENTAILMENT", "UNKNOWN"] * 2
        with pytest.raises(InputError, match="on this machine is called 'south'"):
            client.entail(*PAIRS["north"], only_imports=["south"])


def test_the_catalogue_has_every_resource_and_no_path(labs):
    result = labs.east.run("resources", "list", "--mesh", "lab", "--no-mdns", "--peer", labs.judge.address, "--json")
    rows = json.loads(result.stdout)
    imports = [(row["members"], row["name"], row["shared"]) for row in rows if row["imported"]]
    assert sorted(imports) == [
        (["east"], "doubts.tsv", False),
        (["north"], "ours.tsv", False),
        (["south"], "ours.tsv", True),
    ]
    (wordnet,) = (row for row in rows if row["name"] == "wordnet")
    assert wordnet["members"] == ["east", "north", "south"]
    assert all(wordnet[key] for key in ("description", "language", "size_bytes", "licence", "version", "entries"))
    assert str(labs.south.home) not in result.stdout

    (link,) = (peer.link for peer in labs.judge.peers.all() if peer.address == labs.sharing.address)
    copy = link.call(FETCH, FetchRequest(language="en", name="ours.tsv", length_bytes=2**20), 30).data
    assert b"florp" in copy
    assert bytes(labs.south.home) not in copy


def test_a_private_import_counts_on_its_owners_machine_alone(north, south):
    south.add("acronyms", "secret.tsv", ("QZX", "Quiet Zone X"))
    with north.serve("acronyms") as server, south.serve("acronyms", peer=server), north.client(server) as client:
        assert wait_until(lambda: meanings(client, "QZX"))
        with south.at_home(), Client() as owner:
            owner.set_private("secret.tsv")
            assert meanings(owner, "QZX")
        wait_until(lambda: "secret.tsv" not in [resource.name for resource in client.mesh_resources()])
        wait_until(lambda: not meanings(client, "QZX"))
        assert south.add("acronyms", "secret.tsv", ("QZX", "Quieter Zone X")).private

        with south.client(server) as owner:
            with pytest.raises(InputError, match=r"private import 'secret.tsv'.*--without-imports"):
                meanings(owner, "QZX")
            assert not meanings(owner.choosing(without_imports=["secret.tsv"]), "QZX")
        with pytest.raises(InputError, match="it is private"), south.serve("acronyms", shared=["secret.tsv"]):
            pass
        with south.at_home(), Client() as owner:
            owner.set_private("secret.tsv", False)
        assert wait_until(lambda: meanings(client, "QZX")) == {"Quieter Zone X": "secret.tsv"}
