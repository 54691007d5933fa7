"""What `lexmesh services` shows."""

from typing import Any, NamedTuple

from lexmesh_protos.v1.node_pb2 import ServiceDescription
from lexmesh_services.mesh.peers import Peer, Peers
from lexmesh_services.mesh.replicas import ResourceKey, holdings, replicas
from lexmesh_services.registry import CONTRACTS


class Sighting(NamedTuple):
    """One service on one server. For a dead server, the figures are the last that it gave."""

    service: str
    language: str
    address: str
    healthy: bool
    host: str
    member: str
    resources: list[dict[str, Any]]  # Each has name, version, licence, shared and in_use.
    round_trip_ms: float | None  # From here to the server.
    latency_ms: float | None  # The mean time that a call has taken there.
    running: int
    queued: int
    requests: int
    errors: int
    refused: int
    note: str  # What it lacks in this language.


def survey(peers: Peers) -> list[Sighting]:
    """Every service that the mesh knows of, after asking every server afresh."""
    peers.sync()
    found = peers.all()
    if not found:
        peers.check_reached()
    return sightings_of(found, peers)


def sightings_of(servers: list[Peer], peers: Peers) -> list[Sighting]:
    sightings = [_sight(peer, service, servers, peers) for peer in servers for service in peer.node.services]
    return sorted(sightings, key=lambda one: one[:4])


def _sight(peer: Peer, service: ServiceDescription, everyone: list[Peer], peers: Peers) -> Sighting:
    newest = holdings(everyone, service.name, service.language)
    contract = CONTRACTS.get(service.name)
    is_called = contract is not None and peer in replicas(everyone, contract, service.language)
    resources = [
        {
            "name": resource.name,
            "version": resource.version,
            "licence": resource.licence,
            "shared": resource.shared,
            "in_use": is_called
            and resource.version == newest[ResourceKey(resource.imported, resource.name)].resource.version,
        }
        for resource in service.resources
    ]
    load = service.load
    return Sighting(
        service=service.name,
        language=service.language,
        address=peer.address,
        healthy=peer.round_trip_s is not None,
        host=peer.node.host,
        member=peers.membership.name_of(peer.node.member),
        resources=resources,
        round_trip_ms=None if peer.round_trip_s is None else round(peer.round_trip_s * 1000, 1),
        latency_ms=round(load.total_seconds / load.requests * 1000, 1) if load.requests else None,
        running=load.running,
        queued=load.queued,
        requests=load.requests,
        errors=load.errors,
        refused=load.refused,
        note=service.note,
    )
