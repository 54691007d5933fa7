import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from labs import MESH, Lab, meanings
from lexmesh import Client, InputError, MembershipError, UnavailableError
from lexmesh.nodes import serving
from lexmesh.settings import Settings
from lexmesh_core.contracts import ACRONYMS, GREET
from lexmesh_protos.v1.lookup_pb2 import LookupRequest, Query
from lexmesh_protos.v1.mesh_pb2 import GreetResponse, MemberList
from lexmesh_services.mesh.discovery.mdns import MdnsAnnouncement
from lexmesh_services.mesh.rpc.links import fetch_member_lists, open_channel
from lexmesh_services.mesh.security import admin, certificates
from lexmesh_services.mesh.security.invitations import Invitation
from lexmesh_services.mesh.security.membership import Membership
from support import assert_refused, lexmesh, mesh_name, wait_until

SECONDS = 1 / 86_400  # In days.


def ask(channel):
    return channel.unary_unary(ACRONYMS.path)(LookupRequest(queries=[Query(term="EU")]).SerializeToString(), 10)


class Impostor(grpc.GenericRpcHandler):
    """Answers greetings as told, and notes every call that reaches it."""

    def __init__(self, credentials, greeting):
        self.methods, self._greeting = [], greeting
        self.server = grpc.server(ThreadPoolExecutor(2), [self])
        self.port = self.server.add_secure_port("127.0.0.1:0", credentials)
        self.server.start()

    def service(self, details):
        self.methods.append(details.method)
        return grpc.unary_unary_rpc_method_handler(lambda *_: self._greeting.SerializeToString())

    def close(self):
        self.server.stop(0).wait()


def shown_by(membership):
    return grpc.ssl_server_credentials([(membership.key, membership.me.certificate)])


def test_the_commands_take_two_labs_from_nothing_to_a_mesh_and_keep_keys_private(tmp_path):
    north, south, file = Lab(tmp_path / "north"), Lab(tmp_path / "south"), tmp_path / "south.invitation"
    assert north.run("mesh", "init", MESH, "--as", "north", umask=0).returncode == 0
    assert north.run("mesh", "invite", "south", "--no-mdns", cwd=tmp_path, umask=0).returncode == 0
    assert south.run("mesh", "join", file, umask=0).returncode == 0
    assert {path.stat().st_mode & 0o777 for path in [file, *tmp_path.rglob("*.key")]} == {0o600}
    signing_key = (north.membership().folder / "authority.key").read_text()
    assert signing_key.splitlines()[2] not in file.read_text()
    assert [one["name"] for one in json.loads(south.run("mesh", "members", "--json").stdout)] == ["north", "south"]
    assert_refused(south.run("mesh", "revoke", "north", "--no-mdns"), 2, "north", "mesh init")
    with north.serve("acronyms") as server:
        assert south.run("mesh", "check", server.address, "--mesh", MESH).returncode == 0
        assert_refused(lexmesh("mesh", "check", server.address), 1, "did not prove")


def test_mistakes_in_administration_change_nothing(north, south, tmp_path):
    before, file = north.membership().signed, tmp_path / "new"
    for mistake, words in [
        (lambda: admin.invite(north.membership(), "south", file), "--replace"),
        (lambda: admin.invite(north.membership(), "../x", file), "cannot name"),
        (lambda: admin.invite(north.membership(), "east", tmp_path / "south.invitation"), "already exists"),
        (lambda: admin.revoke(north.membership(), "suoth"), "north, south"),
        (lambda: admin.revoke(north.membership(), "north"), "signing key"),
        (lambda: admin.init(MESH, "north"), "already set up"),
        (lambda: admin.init("local", "north"), "loopback"),
        (lambda: admin.join(tmp_path / "south.invitation"), "founded"),
    ]:
        with north.at_home(), pytest.raises(InputError, match=words):
            mistake()
    assert north.membership().signed == before
    with Lab.found(tmp_path / "rival").at_home(), pytest.raises(InputError, match="another mesh"):
        admin.join(tmp_path / "south.invitation")
    for content in ("", "[]", (tmp_path / "south.invitation").read_text()[:-50]):
        file.write_text(content)
        with pytest.raises(InputError, match="not a whole invitation"):
            admin.join(file)


def test_processes_that_start_at_once_end_up_with_the_same_personal_credentials(home):
    code = "from lexmesh_services.mesh.security.membership import Membership; print(Membership.of('local').id)"
    starting = [subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) for _ in range(3)]
    assert {process.communicate()[0].strip() for process in starting} == {Membership.of("local").id}


def test_a_key_that_others_can_read_is_refused(north):
    (north.membership().folder / "member.key").chmod(0o644)
    with pytest.raises(MembershipError, match="chmod 600"):
        north.membership()


def test_the_remedy_for_an_admins_damaged_list_keeps_the_signing_key_and_works(north, south):
    (damaged := north.membership().folder / "members.list").write_text("?")
    with pytest.raises(MembershipError, match=r"Keep authority\.key.*copy members\.list"):
        north.membership()
    damaged.write_bytes((south.membership().folder / "members.list").read_bytes())
    assert north.invite("east").membership().others == {"north", "south"}


def test_a_client_with_no_certificate_or_another_meshs_is_refused(north, tmp_path):
    own, other = north.membership(), Lab.found(tmp_path / "rival").membership()
    options = [("grpc.ssl_target_name_override", certificates.ANY_MEMBER)]
    with north.serve("acronyms") as server:
        for channel in (
            grpc.insecure_channel(server.address),
            grpc.secure_channel(server.address, grpc.ssl_channel_credentials(own.authority), options),
            grpc.secure_channel(
                server.address, grpc.ssl_channel_credentials(own.authority, other.key, other.me.certificate), options
            ),
        ):
            with channel, pytest.raises(grpc.RpcError):
                ask(channel)
        assert server.describe().services[0].load.requests == 0
        with open_channel(own, server.address, certificates.ANY_MEMBER) as channel:
            assert b"European Union" in ask(channel)


def test_another_account_that_copies_an_announcement_receives_nothing(tmp_path, impatient):
    mesh = mesh_name()
    victim = Membership.of(mesh)
    with Lab(tmp_path / "neighbour").at_home():
        neighbour = Membership.of(mesh)
    with closing(Impostor(shown_by(neighbour), GreetResponse(mesh=mesh, member=victim.id))) as impostor:
        record = MdnsAnnouncement(victim, ["127.0.0.1"], impostor.port)
        with Client(mesh=mesh) as client:
            with pytest.raises(UnavailableError):
                client.lookup("acronym", "EU")
            assert "did not prove" in str(client._node.remote.peers.problems())  # So it was tried.
            with serving(Settings(mesh=mesh), ["acronyms"]):
                assert client.lookup("acronym", "EU")
        record.withdraw()
    assert impostor.methods == []


def test_a_revoked_member_cannot_pass_for_another(north, south, impatient):
    old = south.membership()
    admin.revoke(north.membership(), "south")
    claim = GreetResponse(mesh=MESH, member=north.membership().id, members=old.signed)
    with (
        closing(Impostor(shown_by(old), claim)) as impostor,
        north.client(f"127.0.0.1:{impostor.port}") as client,
        pytest.raises(UnavailableError),
    ):
        client.lookup("acronym", "EU")
    assert set(impostor.methods) == {GREET.path}


def test_a_revoked_member_stops_calling_and_receiving_on_connections_that_are_open(north, south, impatient):
    east = north.invite("east")
    with (
        east.serve("acronyms") as kept,
        south.serve("acronyms", peer=kept) as dropped,
        east.client(dropped) as client,
        south.client(kept, use={"acronyms": kept.address}) as outcast,
        open_channel(south.membership(), kept.address, certificates.ANY_MEMBER) as channel,
    ):

        def received():
            for _ in range(4):
                assert meanings(client, "EU")
            return dropped.describe().services[0].load.requests

        assert received() and ask(channel) and meanings(outcast, "EU")
        assert (
            "servers have the new list"
            in north.run("mesh", "revoke", "south", "--no-mdns", "--peer", kept.address).stderr
        )
        wait_until(lambda: received() == received(), 60)
        assert [one.member for one in client.services()] == ["east"]
        for call in (ask, lambda one: health_pb2_grpc.HealthStub(one).Check(health_pb2.HealthCheckRequest(), 10)):
            with pytest.raises(grpc.RpcError) as refusal:
                call(channel)
            assert refusal.value.code() is grpc.StatusCode.PERMISSION_DENIED
        with pytest.raises(MembershipError, match="south was revoked"):
            outcast.lookup("acronym", "EU")


def test_the_list_cannot_be_rolled_back_or_forged(north, south, tmp_path):
    old = north.membership().signed
    admin.revoke(north.membership(), "south")
    member = north.membership()
    restored = MemberList.FromString(old.content)
    restored.serial = 99
    authority = certificates.read_key((member.folder / "authority.key").read_bytes())
    forged = MemberList.FromString(member.signed.content)
    forged.serial = 99
    newest = member.signed
    for signed in (
        old,
        certificates.sign_list(authority, restored),
        certificates.sign_list(certificates.read_key(south.membership().key), forged),
    ):
        member.adopt(signed)
        assert member.signed == north.membership().signed == newest


def test_a_newcomer_brings_its_own_invitation_to_servers_that_have_not_heard_of_it(north, south):
    with south.serve("acronyms") as server, north.invite("east").client(server) as client:
        assert meanings(client, "EU")


def test_an_expired_certificate_says_how_to_renew_it(north, impatient):
    south = north.invite("south", days=3 * SECONDS)
    with south.serve("acronyms") as server:
        time.sleep(max(0, south.membership().me.expires_at + 1.1 - time.time()))
        with north.client(server) as client, pytest.raises(UnavailableError, match=r"expired.*mesh invite"):
            client.lookup("acronym", "EU")
    assert_refused(south.run("services", "--mesh", MESH, "--no-mdns"), 1, "expired", "mesh invite south", "mesh join")
    with north.invite("south").serve("acronyms") as server, north.client(server) as client:
        assert meanings(client, "EU")


def test_a_renewed_certificate_reaches_a_running_server_over_the_mesh(north):
    south = north.invite("south", days=4 * SECONDS)
    expires_at = south.membership().me.expires_at
    with south.serve("acronyms") as server:
        admin.renew(north.membership())
        with north.client(server) as client:
            client.services()
        time.sleep(max(0, expires_at + 1.1 - time.time()))
        with south.client(server) as client:
            assert meanings(client, "EU")


def test_an_expired_invitation_still_joins_while_its_member_is_renewed(north, tmp_path):
    files = {name: tmp_path / f"{name}.invitation" for name in ("lapsed", "revoked", "cluster")}
    for name, file in files.items():
        admin.invite(north.membership(), name, file, days=-SECONDS)
        if name == "revoked":
            admin.revoke(north.membership(), name)
    with admin._editing_members(north.membership()) as (authority, members):
        admin._certify_again(authority, members.members[-1], 1)
    with north.serve("acronyms") as server:
        volume = Lab(tmp_path / "volume")
        assert volume.run("mesh", "join", files["cluster"], "--peer", server.address).returncode == 0
        with volume.client(server) as client:
            assert meanings(client, "EU")
        assert not [*fetch_member_lists([server.address], Invitation.read(files["lapsed"]))]
        assert not [*fetch_member_lists([server.address], Invitation.read(files["revoked"]))]
        authority, key, _, bootstrap, _ = Invitation.read(files["cluster"])
        options = [("grpc.ssl_target_name_override", certificates.ANY_MEMBER)]
        with (
            grpc.secure_channel(
                server.address, grpc.ssl_channel_credentials(authority, key, bootstrap), options
            ) as channel,
            pytest.raises(grpc.RpcError, match="only fetches the member list"),
        ):
            ask(channel)


def test_an_invitation_from_before_bootstrap_certificates_joins(north, tmp_path):
    admin.invite(north.membership(), "south", file := tmp_path / "south.invitation")
    file.write_text(
        json.dumps({key: value for key, value in json.loads(file.read_text()).items() if key != "bootstrap"})
    )
    with Lab(tmp_path / "south").at_home():
        assert admin.join(file).me.name == "south"


def test_use_alone_goes_by_mutual_tls_and_ignores_proxies(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as proxy, serving(Settings(mdns=False), ["acronyms"]) as server:
        for name in ("http_proxy", "https_proxy", "grpc_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.getsockname()[1]}")
        for name in ("no_proxy", "no_grpc_proxy"):
            monkeypatch.delenv(name, raising=False)
        result = lexmesh("lookup", "acronym", "EU", "--use", f"acronyms={server.address}")
        assert "European Union" in result.stdout
        assert server.describe().services[0].load.requests == 1
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()


def test_a_revocation_that_no_server_hears_of_fails_and_is_kept(north, south):
    assert_refused(north.run("mesh", "revoke", "south", "--no-mdns"), 1, "only this machine knows", "--peer")
    assert north.membership().list.members[1].revoked
