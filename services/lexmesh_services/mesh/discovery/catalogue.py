"""The lookup resources that a mesh's answers rest on, and which of them are lost."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lexmesh_dbs.store import Resource
from lexmesh_protos.v1.mesh_pb2 import Holding
from lexmesh_protos.v1.node_pb2 import ResourceDescription
from lexmesh_services.mesh.discovery.holdings import ResourceKey
from lexmesh_services.mesh.discovery.view import Peer
from lexmesh_services.mesh.security.membership import Membership
from lexmesh_services.nlp.listing import series


class MeshResource(NamedTuple):
    """The newest version of a resource."""

    resource: ResourceDescription
    servers: list[Peer]  # Those that answer and have this content. None of them, if it is lost.
    holdings: list[Holding]


def version_order(resource: ResourceDescription) -> tuple[int, str]:
    """Return a sort key that puts the newest version last. The hash breaks ties the same way on every machine."""
    return resource.serial, resource.version


def content_of(resource: ResourceDescription | Resource) -> tuple[str, str]:
    """Return what two stores share if either can stand in for the other, whoever imported them."""
    return resource.name, resource.version


def mesh_resources(
    peers: Iterable[Peer], holdings: Iterable[Holding], service: str, language: str
) -> dict[ResourceKey, MeshResource]:
    """Return the newest version of each resource behind `service`, whether or not any of `peers` still serves it."""
    held = [holding for holding in holdings if (holding.service, holding.language) == (service, language)]
    offered = [
        (resource, peer)
        for peer in peers
        for offer in peer.node.services
        if peer.is_alive and (offer.name, offer.language) == (service, language)
        for resource in offer.resources
    ]
    known = [*(holding.resource for holding in held), *(resource for resource, _ in offered)]
    newest = {ResourceKey.of(resource): resource for resource in sorted(known, key=version_order)}
    return {
        key: MeshResource(
            resource,
            [peer for copy, peer in offered if content_of(copy) == content_of(resource)],
            [holding for holding in held if content_of(holding.resource) == content_of(resource)],
        )
        for key, resource in sorted(newest.items())
    }


def holders(peers: Iterable[Peer], holdings: Iterable[Holding], membership: Membership) -> dict[ResourceKey, set[str]]:
    """Return for each import the members who have given it to the mesh: its owner, and any who pulled it."""
    members = defaultdict(set)
    for holding in holdings:
        if holding.resource.imported:
            members[ResourceKey.of(holding.resource)].add(holding.member)
    for node in (peer.node for peer in peers if peer.is_alive):
        for resource in (resource for offer in node.services for resource in offer.resources if resource.imported):
            members[ResourceKey.of(resource)].add(membership.name_of(node.member))
    return dict(members)


def describe_loss(losses: Sequence[tuple[str, MeshResource]], membership: Membership) -> str:
    """Say who served some lost resources, why they cannot if that is known, and what to do.

    Each is given with its service, and all have the same `holders_of`.
    """
    services = list(dict.fromkeys(service for service, _ in losses))
    names, first = list(dict.fromkeys(lost.resource.name for _, lost in losses)), losses[0][1]
    holding, is_one = next(iter(first.holdings), None), len(names) == 1
    if not holding:
        what = names[0]
    else:
        what = f"{holding.member}/{names[0]}" if is_one else next(iter(holding.addresses), holding.member)
    them, mesh = "it" if is_one else "them", membership.mesh
    give_up = f"give {them} up with `lexmesh mesh forget {shlex.quote(what)} --mesh {mesh}`."
    in_mesh = {member.name for member in membership.list.members if not member.revoked}
    if any(each.member in in_mesh for each in first.holdings):
        remedy = (
            f"The owner can run `lexmesh serve {' '.join(services)} --mesh {mesh}` again or, if that runs, import "
            f"{them} again. The owner or the admin can {give_up}"
        )
    else:
        remedy = f"The admin can {give_up}"
    return (
        f"The {series(services)} {'service has' if len(services) == 1 else 'services have'} lost the "
        f"{'resource' if is_one else 'resources'} {series(list(map(repr, names)))}, "
        f"served by {holders_of(first, membership)}. {remedy}"
    )


def describe_unreached(seeds: Sequence[str]) -> str:
    """Say why a server that has never reached its `seeds` answers no lookup, and what to do."""
    return (
        f"A server has not yet reached {series(seeds)} or any other member, so it cannot tell which imports it lacks. "
        "Start what runs there, or restart the server with another --peer."
    )


def holders_of(lost: MeshResource, membership: Membership) -> str:
    """Name those who last served a resource."""
    return ", ".join(dict.fromkeys(_holder(holding, membership) for holding in lost.holdings)) or "nobody"


def _holder(holding: Holding, membership: Membership) -> str:
    standing = membership.lapse_of(holding.member)
    return " at ".join([holding.member, *holding.addresses[:1]]) + (f" ({standing})" if standing else "")
