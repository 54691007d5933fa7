"""The status of every service on a mesh, as `lexmesh services` shows it."""

from typing import Any, NamedTuple

from lexmesh_protos.v1.node_pb2 import ServiceDescription
from lexmesh_services.mesh.discovery.peers import Peer, Peers
from lexmesh_services.mesh.discovery.replicas import ResourceKey, replicas, replicated_resources
from lexmesh_services.runtime.registry import CONTRACTS


class ServiceStatus(NamedTuple):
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


def list_services(peers: Peers) -> list[ServiceStatus]:
    """Sync with every server, then return the status of each service on the mesh."""
    peers.sync()
    servers = peers.all()
    if not servers:
        peers.check_reached()
    return service_statuses(servers, peers)


def service_statuses(servers: list[Peer], peers: Peers) -> list[ServiceStatus]:
    """Return the status of each service of `servers`, sorted by service, language and address."""
    statuses = [_service_status(peer, service, servers, peers) for peer in servers for service in peer.node.services]
    return sorted(statuses, key=lambda status: status[:4])


def _service_status(peer: Peer, service: ServiceDescription, servers: list[Peer], peers: Peers) -> ServiceStatus:
    newest = replicated_resources(servers, service.name, service.language)
    contract = CONTRACTS.get(service.name)
    is_called = contract is not None and peer in replicas(servers, contract, service.language)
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
    return ServiceStatus(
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
