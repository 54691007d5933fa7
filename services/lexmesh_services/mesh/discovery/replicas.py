"""Which servers can stand in for one another."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lexmesh_core.contracts import LOOKUPS, AnyContract
from lexmesh_protos.v1.node_pb2 import ResourceDescription, ServiceDescription
from lexmesh_services.mesh.discovery.peers import Peer


class ResourceKey(NamedTuple):
    """What makes two resources versions of one another."""

    imported: bool
    name: str


class ReplicatedResource(NamedTuple):
    """The newest version of a resource, and who serves it."""

    resource: ResourceDescription
    peers: list[Peer]


def age_order(resource: ResourceDescription) -> tuple[int, str]:
    """Sorts the newest last. The hash breaks ties the same way on every machine."""
    return resource.serial, resource.version


def replicated_resources(peers: Iterable[Peer], service: str, language: str) -> dict[ResourceKey, ReplicatedResource]:
    """Every resource behind `service`. The dead count, or losing a server would silently change answers."""
    copies: dict[ResourceKey, list[tuple[ResourceDescription, Peer]]] = {}
    for peer, offer in _offers(peers, service, language):
        for resource in offer.resources:
            copies.setdefault(ResourceKey(resource.imported, resource.name), []).append((resource, peer))
    found = {}
    for key, held in copies.items():
        newest = max((resource for resource, _ in held), key=age_order)
        found[key] = ReplicatedResource(newest, [peer for resource, peer in held if resource.version == newest.version])
    return found


def replicas(peers: Iterable[Peer], contract: AnyContract, language: str, model: str = "") -> list[Peer]:
    """The servers, dead or alive, that give a call the same answer.

    Any lookup server will do, since each merges the resources of all. Of parsers and neural services,
    only those with one model in one version will: the model asked for, or else the largest.
    """
    offers = list(_offers(peers, contract.name, language if contract.is_basic else None))
    if contract in LOOKUPS or not contract.is_basic:
        return list({peer.node.id: peer for peer, _ in offers}.values())
    models = replicated_resources((peer for peer, _ in offers), contract.name, language).values()
    named = [holding for holding in models if holding.resource.name == model]
    chosen = max(named or models, key=lambda one: (one.resource.size_bytes, one.resource.name), default=None)
    return chosen.peers if chosen else []


def _offers(peers: Iterable[Peer], service: str, language: str | None) -> Iterator[tuple[Peer, ServiceDescription]]:
    for peer in peers:
        for offer in peer.node.services:
            if offer.name == service and language in (None, offer.language):
                yield peer, offer
