import sqlite3
from contextlib import closing

import pytest

from labs import Lab, crash, meanings
from lexmesh import Client, InputError, UnavailableError
from lexmesh_dbs import importers
from lexmesh_dbs.store import Entry, Resource, write_store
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
        (south, ("background", "b.tsv", ("Ostrel", "in", "Quenby"), ("Velmora", "same as", "Old Velm"))),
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


def test_imports_of_one_name_from_two_labs_are_both_used(north, south):
    north.add("acronyms", "acronyms.tsv", ("QVB", "First Meaning"))
    south.add("acronyms", "acronyms.tsv", ("QVB", "Second Meaning"))
    with (
        north.serve("acronyms", shared=["acronyms.tsv"]) as first,
        south.serve("acronyms", peer=first, shared=["acronyms.tsv"]),
        (east := north.invite("east")).client(first) as client,
        east.at_home(),
    ):
        assert meanings(client, "QVB").keys() == meanings(client, "QVB").keys() == {"First Meaning", "Second Meaning"}
        assert all(status.resources[0]["in_use"] for status in client.services())
        with pytest.raises(InputError, match=r"north/acronyms\.tsv, south/acronyms\.tsv"):
            client.pull_resource("acronyms.tsv")
        client.pull_resource("south/acronyms.tsv")
        with pytest.raises(InputError, match="--replace"):
            client.pull_resource("north/acronyms.tsv")


def test_stores_written_by_hand_under_one_version_are_not_taken_for_each_other(north, south):
    for lab in (north, south):
        (folder := lab.home / "imports/en").mkdir(parents=True)
        entry = Entry("acronyms", "QVB", "stands_for", lab.home.name)
        write_store(folder / f"{lab.home.name}.db", Resource("ours", "1", "en", "", "ours"), [entry])
    with north.serve("acronyms") as first, south.serve("acronyms", peer=first), north.client(first) as client:
        assert meanings(client, "QVB").keys() == meanings(client, "QVB").keys() == {"north", "south"}


@pytest.mark.parametrize("has_id", [True, False])
def test_only_the_newest_version_of_a_copy_answers_and_changes_need_no_restart(north, south, has_id):
    north.add("acronyms", "ours.tsv", ("QVB", "First Meaning"))
    if not has_id:  # As version 0.1.0 wrote it.
        with closing(sqlite3.connect(north.home / "imports/en/ours.tsv.db")) as connection:
            connection.execute("DROP TABLE identity")
    with north.serve("acronyms", shared=["ours.tsv"]) as first, south.client(first) as client:

        def both_say():
            return {*meanings(client, "QVB"), *meanings(client, "QVB")}

        with south.at_home():
            client.pull_resource("ours.tsv")
        with south.serve("acronyms", peer=first):
            north.add("acronyms", "ours.tsv", ("QVB", "Second Meaning"))
            wait_until(lambda: both_say() == {"Second Meaning"})
            in_use = {status.member: status.resources[0]["in_use"] for status in client.services()}
            assert in_use == {"north": True, "south": False}
            with north.at_home():
                importers.remove("en", "ours.tsv")
            wait_until(lambda: both_say() == {"First Meaning"})
            south.add("acronyms", "ours.tsv", ("QVB", "Third Meaning"))  # No longer a copy.
            north.add("acronyms", "ours.tsv", ("QVB", "Fourth Meaning"))
            wait_until(lambda: both_say() == {"Third Meaning", "Fourth Meaning"})


def test_a_callers_own_import_is_used_or_the_call_says_how_to_serve_it(north, south):
    south.add(*SOUTH)
    with north.serve("acronyms", "synonyms") as first, south.client(first) as client:
        with pytest.raises(InputError, match=r"your import 'south\.tsv'.*lexmesh serve acronyms"):
            meanings(client, "ZRC")
        assert client.lookup("synonyms", "car")
        with (
            south.at_home(),
            Client(mesh="lab", mdns=False, use={"acronyms": first.address}) as pinned,
            pytest.raises(InputError),
        ):
            meanings(pinned, "ZRC")
        with south.serve("acronyms", peer=first):
            assert meanings(client, "ZRC") == meanings(client, "ZRC") != {}
            south.add("acronyms", "more.tsv", ("YTT", "Young Tree Trust"))
            assert meanings(client, "YTT") == meanings(client, "YTT") != {}


def test_a_verdict_without_the_callers_own_import_and_judge_lists_them(north, south):
    south.add(*SOUTH)
    south.train_differently()
    with north.serve() as server, south.client(server, allow_degraded=True) as client:
        assert client.entail(*PAIR).degraded == ["acronyms/south.tsv", "judges/rules"]


def test_a_server_that_was_given_up_for_dead_is_used_again(north, south):
    south.add(*SOUTH)
    with north.serve("acronyms") as first, south.serve("acronyms", peer=first) as second:
        first.peers.forget([old := second.peers.id])
        wait_until(lambda: [peer for peer in first.peers.all() if peer.link and peer.node.id != old])
