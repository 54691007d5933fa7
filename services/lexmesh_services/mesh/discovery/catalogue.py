"""The lookup resources that a mesh's answers rest on, and which of them are lost."""

import shlex
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from lexmesh_dbs.store import Resource
from lexmesh_protos.v1.mesh_pb2 import Holding
from lexmesh_protos.v1.node_pb2 import ResourceDescription
from lexmesh_services.mesh.discovery.holdings import ResourceKey
from lexmesh_services.mesh.discovery.view import Peer
from lexmesh_services.mesh.security.membership import Membership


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


def describe_loss(service: str, lost: MeshResource, membership: Membership) -> str:
    """Say who served a lost resource, why they cannot if that is known, and what to do."""
    holders = ", ".join(dict.fromkeys(_holder(holding, membership) for holding in lost.holdings)) or "nobody"
    name = f"{lost.holdings[0].member}/{lost.resource.name}" if lost.holdings else lost.resource.name
    return (
        f"The {service} service has lost the resource {lost.resource.name!r}, served by {holders}. "
        f"Its owner can run `lexmesh serve {service} --mesh {membership.mesh}` again. Its owner or the admin can give "
        f"it up with `lexmesh mesh forget {shlex.quote(name)} --mesh {membership.mesh}`. "
        "To do without it for now, pass --allow-degraded."
    )


def _holder(holding: Holding, membership: Membership) -> str:
    standing = membership.lapse_of(holding.member)
    return " at ".join([holding.member, *holding.addresses[:1]]) + (f" ({standing})" if standing else "")
