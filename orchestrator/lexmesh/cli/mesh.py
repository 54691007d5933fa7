"""`lexmesh mesh`."""

import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from lexmesh import nodes
from lexmesh.cli.options import DISCOVERY_OPTIONS, Json, Overrides, with_settings
from lexmesh.cli.output import print_json, print_table, printable
from lexmesh.settings import Settings
from lexmesh_core.errors import InputError
from lexmesh_core.progress import say
from lexmesh_protos.v1.mesh_pb2 import Holding
from lexmesh_services.mesh.addresses import is_address
from lexmesh_services.mesh.discovery import forgetting
from lexmesh_services.mesh.discovery.peers import Peers
from lexmesh_services.mesh.rpc import links
from lexmesh_services.mesh.security import admin
from lexmesh_services.mesh.security.membership import DEFAULT_MESH, Membership, iso_date

app = typer.Typer(no_args_is_help=True, help="Set up a mesh that several machines share, and say who belongs to it.")

MemberName = Annotated[str, typer.Argument(help="What the member is called, such as a lab or a machine.")]
Days = Annotated[int, typer.Option(min=1, max=36_500, help="How long certificates hold.")]


@app.command()
@with_settings("mesh")
def init(
    overrides: Overrides,
    name: Annotated[str, typer.Argument(help="The name of the new mesh.")] = "",
    member: Annotated[str, typer.Option("--as", metavar="NAME", help="Your own name as a member.")] = "admin",
    days: Days = admin.CERTIFICATE_DAYS,
) -> None:
    """Found a mesh. This account becomes its admin and its first member.

    Example: lexmesh mesh init lab --as north
    """
    if not (name := name or Settings.load(**overrides).mesh):
        raise InputError("The mesh needs a name. Write, for example, `lexmesh mesh init lab`.")
    membership = admin.init(name, member, days)
    say(f"Founded the mesh {name}, with the fingerprint {membership.fingerprint}.")
    say(f"Its signing key is in {membership.folder}. Back that folder up, and give it to nobody.")
    say(f"Next: lexmesh mesh invite NAME --mesh {name}")


@app.command()
@with_settings(*DISCOVERY_OPTIONS)
def invite(
    overrides: Overrides,
    name: MemberName,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: NAME.invitation.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Revoke the key that this member has now.")] = False,
    days: Days = admin.CERTIFICATE_DAYS,
    temporary: Annotated[bool, typer.Option("--temporary", help="End the membership after --days.")] = False,
) -> None:
    """Add a member, and write the file with which it joins.

    Example: lexmesh mesh invite south --mesh lab
    """
    settings, membership = _select_mesh(overrides)
    file = output or Path(f"{name}.invitation")
    with _syncing_members(settings, membership, if_untold="warn" if replace else "pass") as peers:
        admin.invite(membership, name, file, days, replace=replace, temporary=temporary, peers=peers.seeds_for(name))
    say(printable(f"Wrote {file}. Whoever holds it is {name}, so send it as you would a password."))
    say(printable(f"On the other machine: lexmesh mesh join {file.name}"))


@app.command()
@with_settings("peer")
def join(
    overrides: Overrides, file: Annotated[Path, typer.Argument(help="The file from `lexmesh mesh invite`.")]
) -> None:
    """Become a member of a mesh. If the invitation has expired, --peer is asked whether its member was renewed.

    Example: lexmesh mesh join south.invitation
    """
    membership = admin.join(
        file, lambda invitation: links.fetch_member_lists(Settings.load(**overrides).peer, invitation)
    )
    say(printable(f"Joined the mesh {membership.mesh} as {membership.me.name}. You can delete {file} now."))
    say(f"Its fingerprint, which should be the one that the admin sees, is {membership.fingerprint}.")
    say(f"Next: lexmesh services --mesh {membership.mesh}")


@app.command()
@with_settings(*DISCOVERY_OPTIONS)
def revoke(overrides: Overrides, name: MemberName) -> None:
    """Shut a member out, and tell the running servers. The exit status is 1 if none was told.

    Example: lexmesh mesh revoke south --mesh lab
    """
    settings, membership = _select_mesh(overrides)
    with _syncing_members(settings, membership, if_untold="fail") as peers:
        admin.revoke(membership, name)
        say(f"Revoked {name}.")
        if imports := _import_names(holding for holding in peers.holdings() if holding.member == name):
            say(
                printable(
                    f"Calls will miss its imports: {imports}. "
                    f"To go on without them, run: lexmesh mesh forget {name} --mesh {membership.mesh}"
                )
            )


@app.command()
@with_settings(*DISCOVERY_OPTIONS)
def renew(overrides: Overrides, days: Days = admin.CERTIFICATE_DAYS) -> None:
    """Renew the certificates now. Members that have not yet expired receive theirs over the mesh.

    Any command or server of the admin's that reaches the mesh does this for certificates past half their life.
    """
    settings, membership = _select_mesh(overrides)
    members = membership.list.members
    lapsed = [
        member.name
        for member in members[1:]
        if not (member.revoked or member.temporary) and member.expires_at <= time.time()
    ]
    with _syncing_members(settings, membership):
        admin.renew(membership, days)
        say(f"Renewed the certificates until {iso_date(membership.me.expires_at)}.")
    if lapsed:
        say(f"Too late for {', '.join(lapsed)}, who cannot connect. Send each `lexmesh mesh invite NAME --replace`.")


@app.command()
@with_settings("mesh")
def members(overrides: Overrides, json: Json = False) -> None:
    """List the members, as this machine last heard of them."""
    _, membership = _select_mesh(overrides)
    rows = [
        {
            "name": member.name,
            "id": member.id,
            "state": "revoked" if member.revoked else "member" if member.expires_at > time.time() else "expired",
            "expires": iso_date(member.expires_at),
        }
        for member in membership.list.members
    ]
    if json:
        print_json(rows)
        return
    print_table(["Name", "Id", "State", "Expires"], (list(row.values()) for row in rows))
    say(f"The fingerprint of {membership.mesh} is {membership.fingerprint}. You are {membership.me.name}.")


@app.command()
@with_settings(*DISCOVERY_OPTIONS)
def forget(
    overrides: Overrides,
    what: Annotated[str, typer.Argument(help="A server's HOST:PORT, a member, or an import as NAME or MEMBER/NAME.")],
) -> None:
    """Give up servers and imports that are lost, so that calls go on without them. For their owner or the admin.

    Example: lexmesh mesh forget 192.0.2.7:7710 --mesh lab
    """
    with nodes.mesh_peers(Settings.load(**overrides)) as peers:
        imports = _import_names(forgetting.forget(peers, what))
        is_told = any(peer.link for peer in peers.all())
    say(
        printable(
            f"Forgot {what}{f', and so the imports: {imports}' if imports else ''}. What comes back is used again."
        )
    )
    if not is_told:
        say("No server answers, so only this machine knows. It tells the next one that it reaches.")


def _import_names(holdings: Iterable[Holding]) -> str:
    return ", ".join(sorted({holding.resource.name for holding in holdings if holding.resource.imported}))


@app.command()
@with_settings("mesh")
def check(overrides: Overrides, address: Annotated[str, typer.Argument(help="The server's HOST:PORT.")]) -> None:
    """Ask one server for its health over mutual TLS, and exit with 0 if it serves. For probes.

    Example: lexmesh mesh check 127.0.0.1:7710 --mesh lab
    """
    if not is_address(address):
        raise InputError(f"{address!r} is not an address. Write HOST:PORT.")
    links.check_health(Membership.of(Settings.load(**overrides).mesh or DEFAULT_MESH), address)
    say(f"{address} is serving.")


def _select_mesh(overrides: Overrides) -> tuple[Settings, Membership]:
    """Return the settings and membership of the mesh that was named, or else of the only one that is set up."""
    meshes = admin.list_meshes()
    mesh = Settings.load(**overrides).mesh or (meshes[0] if len(meshes) == 1 else "")
    if mesh not in meshes:
        raise InputError(
            f"Pass --mesh one of the meshes that are set up here: {', '.join(meshes)}."
            if meshes
            else "No mesh is set up here. Run `lexmesh mesh init` or `lexmesh mesh join` first."
        )
    return Settings.load(**overrides | {"mesh": mesh}), Membership.of(mesh)


@contextmanager
def _syncing_members(
    settings: Settings, membership: Membership, *, if_untold: Literal["pass", "warn", "fail"] = "warn"
) -> Iterator[Peers]:
    """Fetch the mesh's newest list before a change, in case this one came from a backup, and spread it after."""
    admin.check_is_admin(membership)
    with closing(Peers(membership, settings.peer, mdns=settings.mdns)) as peers:
        peers.sync()
        yield peers
        peers.sync()
        servers = peers.all()
    updated = [peer for peer in servers if peer.link and peer.link.list_serial == membership.list.serial]
    if updated:
        say(f"{len(updated)} of {len(servers)} servers have the new list, and pass it on to whoever they talk to.")
    elif if_untold != "pass":
        say(
            "No server took the new list, so only this machine knows. To tell them, run: "
            f"lexmesh services --mesh {membership.mesh} --peer HOST:PORT"
        )
        if if_untold == "fail":
            raise typer.Exit(1)
