import pytest

from labs import Lab, crash, meanings
from lexmesh import Client, UnavailableError
from lexmesh_dbs import importers
from support import wait_until

NORTH = ("acronyms", "north.tsv", ("QVB", "Quality Veterinary Board"))
SOUTH = ("acronyms", "south.tsv", ("ZRC", "Zinc Research Council"))
PAIR = ("The QVB sued the ZRC.", "The Quality Veterinary Board sued the Zinc Research Council.")


def test_one_verdict_uses_acronyms_from_two_labs_and_names_both(north, south, impatient):
    north.add(*NORTH)
    south.add(*SOUTH)
    with north.serve() as judge, south.serve("acronyms", peer=judge) as other, north.client(judge) as client:
        verdict = client.entail(*PAIR)
        assert verdict.label == "ENTAILMENT"
        assert all(name in str(verdict.to_json()["alignment"]) for name in ("north.tsv", "south.tsv"))
        crash(other)
        with pytest.raises(UnavailableError, match=r"acronyms.*south\.tsv.*south at"):
            client.entail(*PAIR)
        with north.client(judge, allow_degraded=True) as lenient:
            partial = lenient.entail(*PAIR)
            assert meanings(lenient, "QVB")
        assert partial.degraded == ["acronyms/south.tsv"]
        assert "north.tsv" in str(partial.to_json()["alignment"])


def test_merged_lookups_equal_those_of_one_machine_that_has_everything(north, south, tmp_path):
    everything = Lab(tmp_path / "everything")
    for lab, table in [
        (north, ("background", "a.tsv", ("Velmora", "in", "Ostrel"), ("Quenby", "in", "Portugal"))),
        (south, ("background", "b.tsv", ("Ostrel", "in", "Quenby"), ("Velmora", "is", "Old Velm"))),
        (north, ("paraphrases", "c.tsv", ("glorp", "snarf", "0.7"), ("glorp", "wibble", "0.7"))),
        (south, ("antonyms", "d.tsv", ("glorp", "snarf"))),
        (north, ("synonyms", "f.tsv", ("car", "jalopy"), ("car", "auto"))),
        (south, ("synonyms", "e.tsv", ("car", "banger"), ("car", "auto"))),
    ]:
        lab.add(*table)
        everything.add(*table)
    services = ("background", "paraphrases", "antonyms", "synonyms")
    with (
        north.serve(*services) as first,
        south.serve(*services, peer=first),
        south.client(first) as merged,
        everything.at_home(),
        Client() as embedded,
    ):
        assert {"Portugal", "Europe"} <= {fact.value for fact in merged.lookup("background", "Velmora")}
        assert [fact.value for fact in merged.lookup("paraphrases", "glorp")] == ["wibble"]
        for kind in services:
            for term in ("Velmora", "Ostrel", "Quenby", "glorp", "car", "buy"):
                assert merged.lookup(kind, term) == merged.lookup(kind, term) == embedded.lookup(kind, term)


def test_only_the_newest_version_answers_and_changes_need_no_restart(north, south):
    north.add("acronyms", "ours.tsv", ("QVB", "First Meaning"))
    south.add("acronyms", "ours.tsv", ("QVB", "Second Meaning"))
    with north.serve("acronyms") as first, south.serve("acronyms", peer=first), north.client(first) as client:

        def both_say():
            return {*meanings(client, "QVB"), *meanings(client, "QVB")}

        assert both_say() == {"Second Meaning"}
        in_use = {one.member: one.resources[0]["in_use"] for one in client.services()}
        assert in_use == {"north": False, "south": True}
        north.add("acronyms", "ours.tsv", ("QVB", "Third Meaning"))
        wait_until(lambda: both_say() == {"Third Meaning"})
        with north.at_home():
            importers.remove("en", "ours.tsv")
        wait_until(lambda: both_say() == {"Second Meaning"})


def test_a_lost_resource_fails_calls_until_it_is_withdrawn_restarted_or_forgotten(north, south, impatient):
    south.add(*SOUTH)
    with north.serve("acronyms") as first, north.client(first) as client:

        def lose():
            with south.serve("acronyms", peer=first) as second:
                assert meanings(client, "ZRC")
                crash(second)
            with north.client(first) as newcomer, pytest.raises(UnavailableError, match=r"south\.tsv"):
                newcomer.lookup("acronym", "EU")
            return second.address

        lost = lose()
        assert {one.address: one.healthy for one in client.services()} == {first.address: True, lost: False}
        with south.serve("acronyms", peer=first):  # On another port.
            assert meanings(client, "ZRC") == {"Zinc Research Council": "south.tsv"}
            assert all(one.healthy for one in client.services())
        assert meanings(client, "ZRC") == {}
        forgetting = north.run("mesh", "forget", lose(), "--mesh", "lab", "--no-mdns", "--peer", first.address)
        assert forgetting.returncode == 0, forgetting.stderr
        assert meanings(client, "ZRC") == {}


def test_a_server_that_was_given_up_for_dead_is_used_again(north, south):
    south.add(*SOUTH)
    with north.serve("acronyms") as first, south.serve("acronyms", peer=first) as second:
        first.peers.forget([old := second.peers.id])
        wait_until(lambda: [peer for peer in first.peers.all() if peer.link and peer.node.id != old])
