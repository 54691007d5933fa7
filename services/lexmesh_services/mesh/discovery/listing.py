"""The status of every service on a mesh, as `lexmesh services` shows it."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from lexmesh_core.contracts import LOOKUPS
from lexmesh_protos.v1.node_pb2 import ServiceDescription
from lexmesh_services.mesh.discovery.catalogue import mesh_resources
from lexmesh_services.mesh.discovery.holdings import ResourceKey
from lexmesh_services.mesh.discovery.peers import Peers
from lexmesh_services.mesh.discovery.problems import Problem, find_problems
from lexmesh_services.mesh.discovery.replicas import Replicas, Wanted, differences, digest_of
from lexmesh_services.mesh.discovery.view import Peer
from lexmesh_services.mesh.security.membership import iso_date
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
    variant: str  # A hash of what decides its answers. Only servers with the same one stand in for each other.
    differences: list[str]  # From the servers that are called. Calls to which one applies pass this server over.
    problems: list[str]  # What the mesh has lost that this service needs.
    certificate_expires: str | None  # The date for its member. None on a personal mesh.


def list_services(peers: Peers) -> list[ServiceStatus]:
    """Sync with every server, then return the status of each service on the mesh."""
    peers.sync()
    if not peers.all():
        peers.check_reached()
    return service_statuses(peers.known(), peers)


def service_statuses(servers: list[Peer], peers: Peers, listed: Sequence[Peer] = ()) -> list[ServiceStatus]:
    """Return the status of each service of `listed`, or else of all `servers` that have not left, in sorted order."""
    problems = find_problems(servers, peers)
    replicas = cache(lambda wanted: Replicas(servers, wanted))
    statuses = [
        _service_status(peer, service, servers, peers, replicas, problems)
        for peer in listed or [server for server in servers if not server.node.stopped]
        for service in peer.node.services
    ]
    return sorted(statuses, key=lambda status: status[:4])


def _differences(
    peer: Peer, service: ServiceDescription, servers: list[Peer], replicas: Callable[[Wanted], Replicas]
) -> list[str]:
    """Describe how `service` differs from the chosen one, for its default judge and for any that is trained."""
    if not (contract := CONTRACTS.get(service.name)):
        return []
    judges = [judge for server in servers for offer in server.node.services for judge in offer.judges]
    trained = {Wanted(language, judge.name) for judge in judges for language in judge.trained if contract.takes_judge}
    described: dict[str, str] = {}
    for wanted in (Wanted(service.language), *sorted(trained)):
        among = replicas(wanted)
        for difference in differences(among.variant(peer, contract), among.variant(among.of(contract)[0], contract)):
            condition = f" (with --judge {wanted.judge} --lang {wanted.language})" if wanted.judge else ""
            described.setdefault(difference, difference + condition)
    return list(described.values())


def _service_status(
    peer: Peer,
    service: ServiceDescription,
    servers: list[Peer],
    peers: Peers,
    replicas: Callable[[Wanted], Replicas],
    problems: list[Problem],
) -> ServiceStatus:
    contract, among = CONTRACTS.get(service.name), replicas(Wanted(service.language))
    newest = mesh_resources(servers, peers.holdings(), service.name, service.language)
    resources = [
        {
            "name": resource.name,
            "version": resource.version,
            "licence": resource.licence,
            "shared": resource.shared,
            "in_use": (key := ResourceKey.of(resource)) in newest and resource.version == newest[key].resource.version
            if contract in LOOKUPS
            else contract is not None and peer in among.of(contract),
        }
        for resource in service.resources
    ]
    expires_at = peers.membership.expires_at(peer.node.member)
    load, is_complex = service.load, contract and not contract.is_basic
    return ServiceStatus(
        service=service.name,
        language=service.language,
        address=peer.address,
        healthy=peer.is_alive,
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
        variant=digest_of(among.variant(peer, contract)) if contract else "",
        differences=_differences(peer, service, servers, replicas),
        problems=[
            problem.message
            for problem in problems
            if any(
                name == service.name and (language == service.language or is_complex)
                for name, language in problem.broken
            )
        ],
        certificate_expires=None if expires_at is None else iso_date(expires_at),
    )
