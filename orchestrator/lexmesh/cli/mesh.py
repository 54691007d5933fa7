"""`lexmesh mesh`."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from lexmesh import nodes
from lexmesh.cli.options import FINDING, Given, Json, with_settings
from lexmesh.cli.output import print_json, print_table, printable
from lexmesh.settings import Settings
from lexmesh_core.errors import InputError
from lexmesh_core.progress import say
from lexmesh_services.mesh.addresses import is_address
from lexmesh_services.mesh.discovery.peers import Peers
from lexmesh_services.mesh.rpc import links
from lexmesh_services.mesh.security import admin
from lexmesh_services.mesh.security.membership import DEFAULT_MESH, Membership, day

app = typer.Typer(no_args_is_help=True, help="Set up a mesh that several machines share, and say who belongs to it.")

MemberName = Annotated[str, typer.Argument(help="What the member is called, such as a lab or a machine.")]
Days = Annotated[int, typer.Option(min=1, max=36_500, help="How long certificates hold.")]


@app.command()
@with_settings("mesh")
def init(
    given: Given,
    name: Annotated[str, typer.Argument(help="The name of the new mesh.")] = "",
    member: Annotated[str, typer.Option("--as", metavar="NAME", help="Your own name as a member.")] = "admin",
    days: Days = admin.CERTIFICATE_DAYS,
) -> None:
    """Found a mesh. This account becomes its admin and its first member.

    Example: lexmesh mesh init lab --as north
    """
    if not (name := name or Settings.load(**given).mesh):
        raise InputError("The mesh needs a name. Write, for example, `lexmesh mesh init lab`.")
    membership = admin.init(name, member, days)
    say(f"Founded the mesh {name}, with the fingerprint {membership.fingerprint}.")
    say(f"Its signing key is in {membership.folder}. Back that folder up, and give it to nobody.")
    say(f"Next: lexmesh mesh invite NAME --mesh {name}")


@app.command()
@with_settings(*FINDING)
def invite(
    given: Given,
    name: MemberName,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: NAME.invitation.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Revoke the key that this member has now.")] = False,
    days: Days = admin.CERTIFICATE_DAYS,
) -> None:
    """Add a member, and write the file with which it joins.

    Example: lexmesh mesh invite south --mesh lab
    """
    settings, membership = _set_up(given)
    file = output or Path(f"{name}.invitation")
    with _spreading(settings, membership, is_urgent=replace):
        admin.invite(membership, name, file, days, replace=replace)
    say(printable(f"Wrote {file}. Whoever holds it is {name}, so send it as you would a password."))
    say(printable(f"On the other machine: lexmesh mesh join {file.name}"))


@app.command()
def join(file: Annotated[Path, typer.Argument(help="The file from `lexmesh mesh invite`.")]) -> None:
    """Become a member of a mesh.

    Example: lexmesh mesh join south.invitation
    """
    membership = admin.join(file)
    say(printable(f"Joined the mesh {membership.mesh} as {membership.me.name}. You can delete {file} now."))
    say(f"Its fingerprint, which should be the one that the admin sees, is {membership.fingerprint}.")
    say(f"Next: lexmesh services --mesh {membership.mesh}")


@app.command()
@with_settings(*FINDING)
def revoke(given: Given, name: MemberName) -> None:
    """Shut a member out, and tell the running servers.

    Example: lexmesh mesh revoke south --mesh lab
    """
    settings, membership = _set_up(given)
    with _spreading(settings, membership):
        admin.revoke(membership, name)
        say(f"Revoked {name}.")


@app.command()
@with_settings(*FINDING)
def renew(given: Given, days: Days = admin.CERTIFICATE_DAYS) -> None:
    """Renew every member's certificate. Those that have not yet expired receive theirs over the mesh."""
    settings, membership = _set_up(given)
    members = membership.list.members
    lapsed = [one.name for one in members[1:] if not one.revoked and one.expires_at <= time.time()]
    with _spreading(settings, membership):
        admin.renew(membership, days)
        say(f"Renewed the certificates until {day(membership.me.expires_at)}.")
    if lapsed:
        say(f"Too late for {', '.join(lapsed)}, who cannot connect. Send each `lexmesh mesh invite NAME --replace`.")


@app.command()
@with_settings("mesh")
def members(given: Given, json: Json = False) -> None:
    """List the members, as this machine last heard of them."""
    _, membership = _set_up(given)
    rows = [
        {
            "name": one.name,
            "id": one.id,
            "state": "revoked" if one.revoked else "member" if one.expires_at > time.time() else "expired",
            "expires": day(one.expires_at),
        }
        for one in membership.list.members
    ]
    if json:
        print_json(rows)
        return
    print_table(["Name", "Id", "State", "Expires"], (list(row.values()) for row in rows))
    say(f"The fingerprint of {membership.mesh} is {membership.fingerprint}. You are {membership.me.name}.")


@app.command()
@with_settings(*FINDING)
def forget(given: Given, address: Annotated[str, typer.Argument(help="As `lexmesh services` shows it.")]) -> None:
    """Give up a dead server, so that lookups go on without its resources.

    Example: lexmesh mesh forget 192.0.2.7:7710 --mesh lab
    """
    with nodes.mesh_peers(Settings.load(**given)) as peers:
        peers.sync()
        dead = [peer for peer in peers.all() if not peer.link]
        ids = [peer.node.id for peer in dead if address in peer.node.addresses]
        if not ids:
            listed = ", ".join(peer.address for peer in dead) or "none"
            raise InputError(f"No dead server is at {address!r}. The dead ones are: {listed}.")
        peers.forget(ids)
    say(f"Forgot the server at {address}. If it comes back, it is used again.")


@app.command()
@with_settings("mesh")
def check(given: Given, address: Annotated[str, typer.Argument(help="The server's HOST:PORT.")]) -> None:
    """Ask one server for its health over mutual TLS, and exit with 0 if it serves. For probes.

    Example: lexmesh mesh check 127.0.0.1:7710 --mesh lab
    """
    if not is_address(address):
        raise InputError(f"{address!r} is not an address. Write HOST:PORT.")
    links.check_health(Membership.of(Settings.load(**given).mesh or DEFAULT_MESH), address)
    say(f"{address} is serving.")


def _set_up(given: Given) -> tuple[Settings, Membership]:
    """The mesh that was named, or else the only one that is set up."""
    meshes = admin.set_up_meshes()
    mesh = Settings.load(**given).mesh or (meshes[0] if len(meshes) == 1 else "")
    if mesh not in meshes:
        raise InputError(
            f"Pass --mesh one of the meshes that are set up here: {', '.join(meshes)}."
            if meshes
            else "No mesh is set up here. Run `lexmesh mesh init` or `lexmesh mesh join` first."
        )
    return Settings.load(**given | {"mesh": mesh}), Membership.of(mesh)


@contextmanager
def _spreading(settings: Settings, membership: Membership, *, is_urgent: bool = True) -> Iterator[None]:
    """Fetch the mesh's newest list before a change, in case this one came from a backup, and spread it after."""
    admin.check_is_admin(membership)
    with closing(Peers(membership, settings.peer, mdns=settings.mdns)) as peers:
        peers.sync()
        yield
        peers.sync()
        servers = peers.all()
    told = [peer for peer in servers if peer.link and peer.link.list_serial == membership.list.serial]
    if told:
        say(f"{len(told)} of {len(servers)} servers have the new list, and pass it on to whoever they talk to.")
    elif is_urgent:
        say(
            "No server took the new list, so only this machine knows. To tell them, run: "
            f"lexmesh services --mesh {membership.mesh} --peer HOST:PORT"
        )
