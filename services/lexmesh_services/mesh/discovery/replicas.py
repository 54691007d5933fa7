"""Finding replicas: the servers that give a call the same answer."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lexmesh_core.contracts import LOOKUPS, AnyContract
from lexmesh_protos.v1.node_pb2 import ResourceDescription, ServiceDescription
from lexmesh_services.mesh.discovery.peers import Peer


class ResourceKey(NamedTuple):
    """The identity of a resource, which all its versions share."""

    imported: bool
    name: str


class ReplicatedResource(NamedTuple):
    """The newest version of a resource, and who serves it."""

    resource: ResourceDescription
    peers: list[Peer]


def version_order(resource: ResourceDescription) -> tuple[int, str]:
    """Return a sort key that puts the newest version last. The hash breaks ties the same way on every machine."""
    return resource.serial, resource.version


def replicated_resources(peers: Iterable[Peer], service: str, language: str) -> dict[ResourceKey, ReplicatedResource]:
    """Return the newest version of each resource behind `service`, with the servers that hold it.

    Dead servers count, or losing one would silently change answers.
    """
    copies: dict[ResourceKey, list[tuple[ResourceDescription, Peer]]] = {}
    for peer, offer in _offers(peers, service, language):
        for resource in offer.resources:
            copies.setdefault(ResourceKey(resource.imported, resource.name), []).append((resource, peer))
    resources = {}
    for key, versions in copies.items():
        newest = max((resource for resource, _ in versions), key=version_order)
        resources[key] = ReplicatedResource(
            newest, [peer for resource, peer in versions if resource.version == newest.version]
        )
    return resources


def replicas(peers: Iterable[Peer], contract: AnyContract, language: str, model: str = "") -> list[Peer]:
    """Return the servers, dead or alive, that give a call the same answer.

    Any lookup server will do, since each merges the resources of all. Of parsers and neural services, only those with
    one model in one version will: the model asked for, or else the largest.
    """
    offers = list(_offers(peers, contract.name, language if contract.is_basic else None))
    if contract in LOOKUPS or not contract.is_basic:
        return list({peer.node.id: peer for peer, _ in offers}.values())
    models = replicated_resources((peer for peer, _ in offers), contract.name, language).values()
    named = [replicated for replicated in models if replicated.resource.name == model]
    chosen = max(
        named or models, key=lambda replicated: (replicated.resource.size_bytes, replicated.resource.name), default=None
    )
    return chosen.peers if chosen else []


def _offers(peers: Iterable[Peer], service: str, language: str | None) -> Iterator[tuple[Peer, ServiceDescription]]:
    for peer in peers:
        for offer in peer.node.services:
            if offer.name == service and language in (None, offer.language):
                yield peer, offer
