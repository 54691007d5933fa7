"""An import is missed until its owner removes it or an admin forgets it, and the mesh is found without its seed."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from labs import MESH, Lab, crash, meanings
from lexmesh import InputError, LexmeshError, UnavailableError
from lexmesh_core.contracts import ACRONYMS
from lexmesh_dbs import importers
from lexmesh_protos.v1.mesh_pb2 import Holding
from lexmesh_services.mesh import remote
from lexmesh_services.mesh.discovery import forgetting
from lexmesh_services.mesh.discovery.holdings import Holdings
from lexmesh_services.mesh.discovery.problems import server_warnings
from lexmesh_services.mesh.security import admin
from support import wait_until

SOUTH = ("acronyms", "south.tsv", ("ZRC", "Zinc Research Council"))


@pytest.fixture(autouse=True)
def _hardly_waiting(monkeypatch):
    monkeypatch.setattr(remote, "DISCOVERY_WAIT_S", 0.3)


def forget(lab, server, what):
    with lab.client(server) as client:
        forgetting.forget(client._node.remote.peers, what)


def assert_missed(lab, server, cause=""):
    with lab.client(server) as client, pytest.raises(UnavailableError, match=rf"south\.tsv.*south at .*{cause}"):
        meanings(client, "EU")


@pytest.mark.parametrize("end", ["stopped", "killed", "revoked"])
def test_an_import_is_missed_across_restarts_until_the_admin_forgets_it(north, south, end):
    south.add(*SOUTH)
    with north.serve("acronyms") as first, south.serve("acronyms", peer=first) as second:
        if end == "revoked":
            admin.revoke(north.membership(), "south")
            assert_missed(north, first, "revoked")
        if end != "stopped":
            crash(second)
    east = north.invite("east")  # It has never seen the import, so it cannot remind the server.
    with north.serve("acronyms") as restarted:
        assert_missed(east, restarted)
        with pytest.raises(InputError, match="owner or the admin"):
            forget(east, restarted, second.address)
        forget(north, restarted, {"stopped": "south.tsv", "killed": second.address, "revoked": "south"}[end])
        with east.client(restarted) as client:
            assert meanings(client, "ZRC") == {}
            assert not any(status.problems for status in client.services())


def test_an_import_that_is_removed_while_its_server_is_down_is_no_longer_missed(north, south):
    south.add(*SOUTH)
    with north.serve("acronyms") as first:
        with south.serve("acronyms", peer=first):
            pass
        listing = north.run("services", "--mesh", MESH, "--no-mdns", "--peer", first.address).stdout
        assert all(words in listing for words in ("BROKEN", "south.tsv", "This breaks: acronyms", "certificate until"))
        assert south.run("resources", "remove", "south.tsv").returncode == 0
        with north.client(first) as client:
            assert meanings(client, "ZRC") == {}


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_text("?")], ids=["gone", "damaged"])
def test_an_import_whose_file_is_spoilt_under_its_server_is_missed_until_it_is_imported_again(north, south, spoil):
    south.add(*SOUTH)
    with south.at_home():  # A withdrawal that was undone excuses no later loss.
        importers.set_private("en", "south.tsv", True)
        importers.set_private("en", "south.tsv", False)
    with north.serve("acronyms") as first, south.serve("acronyms", peer=first) as second, north.client(first) as client:
        assert meanings(client, "ZRC")
        spoil(south.home / "imports" / "en" / "south.tsv.db")
        wait_until(lambda: all(status.healthy and status.problems for status in client.services()))
        for server in (first, second):
            refusal = pytest.raises(UnavailableError, match=r"south\.tsv.*import it again")
            with north.client(use={"acronyms": server.address}) as pinned, refusal:
                meanings(pinned, "ZRC")
        south.add(*SOUTH)
        wait_until(lambda: not any(status.problems for status in client.services()))
        assert meanings(client, "ZRC")


def test_a_server_does_not_start_with_a_damaged_import(south):
    south.add(*SOUTH)
    (south.home / "imports" / "en" / "south.tsv.db").write_text("?")
    with pytest.raises(LexmeshError, match=r"south\.tsv\.db is damaged"), south.serve("acronyms"):
        pass


def test_a_revoked_members_server_is_not_taken_for_one_that_refuses_this_member(north, south):
    with south.serve("acronyms") as revoked, north.serve("acronyms", peer=revoked) as server:
        admin.revoke(north.membership(), "south")
        wait_until(lambda: server.peers.sync() or server.peers.problems())
        server.peers.sync()
        assert "not trusted" in str(server.peers.problems()[0])
        assert server.peers.refusal() is None


def test_an_import_that_is_replaced_by_another_kind_is_not_missed(north):
    north.add(*SOUTH)
    with north.serve("acronyms"):
        pass
    north.add("synonyms", "south.tsv", ("car", "banger"))
    with north.serve("acronyms") as server, north.client(server) as client:
        assert meanings(client, "ZRC") == {}


def test_a_restarted_seed_answers_its_first_call_from_the_others_imports(north, south):
    south.add(*SOUTH)
    with north.serve("acronyms") as first, south.serve("acronyms", peer=first):
        crash(first)
        with north.serve("acronyms") as restarted, north.client(use={"acronyms": restarted.address}) as client:
            assert meanings(client, "ZRC")


def test_a_server_that_has_never_reached_its_peer_does_not_answer_as_if_it_were_the_mesh(north, south):
    north.add("acronyms", "north.tsv", ("QVB", "Quality Veterinary Board"))
    with north.serve("acronyms") as down:
        pass
    with south.serve("acronyms", peer=down) as new, south.client(new) as client:
        with pytest.raises(UnavailableError, match=f"has not yet reached {down.address}"):
            meanings(client, "QVB")
        assert "has not yet reached" in client.services()[0].problems[0]
        assert meanings(client.choosing(only_imports=["south"]), "EU")
        lenient = ACRONYMS.request(queries=[{"term": "EU"}], allow_degraded=True)
        assert client._node.call(ACRONYMS, lenient).degraded == ["acronyms/*"]
        with north.serve("acronyms", port=down.port):
            wait_until(lambda: not any(status.problems for status in client.services()))
            assert meanings(client, "QVB")


def test_a_new_server_with_no_peer_misses_the_imports_of_the_mesh_that_invited_it(north, tmp_path):
    north.add("acronyms", "north.tsv", ("QVB", "Quality Veterinary Board"))
    with north.serve("acronyms") as down:
        pass
    assert north.run("mesh", "invite", "south", "--no-mdns", cwd=tmp_path).returncode == 0
    with (south := Lab(tmp_path / "south")).at_home():
        admin.join(tmp_path / "south.invitation")
    with south.serve("acronyms") as new, south.client(new) as client:
        with pytest.raises(UnavailableError, match=f"has not yet reached {down.address}"):
            meanings(client, "QVB")
        with north.serve("acronyms", port=down.port):  # It is told of no server, so the new one must find it.
            wait_until(lambda: not new.peers.unreached())
            assert meanings(client, "QVB")


@pytest.mark.parametrize("order", [1, -1], ids=["the admin's", "a member's"])
def test_the_first_server_of_a_mesh_answers_and_warns_that_it_has_met_no_other_member(north, south, order):
    first, second = (north, south)[::order]
    with first.serve("acronyms") as new, first.client(new) as client:
        assert meanings(client, "EU")
        assert "no other member" in next(server_warnings(new.peers))
        with second.serve("acronyms", peer=new):
            assert not list(server_warnings(new.peers))


def test_a_client_whose_peer_is_down_calls_a_server_that_it_has_met(north, south):
    with north.serve("acronyms") as first, north.serve("acronyms", peer=first):
        with south.client(first) as client:
            assert meanings(client, "EU")
        crash(first)
        with south.client(first) as client:
            assert meanings(client, "EU")


def test_a_server_restarted_on_its_port_with_fewer_services_is_listed_once(north, south):
    with north.serve("acronyms", "synonyms") as first, north.client(first) as client:
        with south.serve("acronyms", "synonyms", peer=first) as second:
            crash(second)
        with south.serve("acronyms", peer=first, port=second.port):
            listed = [(status.service, status.healthy) for status in client.services() if status.member == "south"]
            assert listed == [("acronyms", True)]
            assert all(client.lookup("synonyms", "car") and meanings(client, "EU") for _ in range(2))


def test_a_damaged_view_is_named(north):
    (north.membership().folder / f"{MESH}.view").write_bytes(b"\xff\xff")
    with pytest.raises(LexmeshError, match=r"lab\.view is damaged"):
        north.client()


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(1, 3), st.booleans())), st.randoms())
def test_holdings_merge_to_the_same_in_any_order(records, random):
    records = [Holding(member=member, revision=revision, withdrawn=gone) for member, revision, gone in records]
    singly, together = Holdings(), Holdings()
    for record in records:
        singly.merge([record])
    together.merge(random.sample(records, len(records)))
    assert singly.digest == together.digest


def test_the_admins_server_renews_certificates_in_good_time_but_not_a_guests(north):
    days = 8 / 86_400
    south, guest = north.invite("south", days=days), north.invite("guest", days=days, temporary=True)
    first_end = south.membership().me.expires_at
    with north.serve("acronyms") as first, south.serve("acronyms", peer=first):
        wait_until(lambda: south.membership().me.expires_at > first_end)
    assert north.membership().expires_at(guest.membership().id) == guest.membership().me.expires_at
