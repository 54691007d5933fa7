"""The mesh as one server sees it, itself included, with the history that gives call rates and departed servers."""

import itertools
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from lexmesh_services.mesh.discovery.inventory import MeshResourceInfo, mesh_inventory
from lexmesh_services.mesh.discovery.listing import ServiceStatus, service_statuses
from lexmesh_services.mesh.discovery.peers import MIN_INTERVAL_S
from lexmesh_services.mesh.discovery.problems import Problem, find_problems
from lexmesh_services.mesh.discovery.view import Peer
from lexmesh_services.mesh.remote import Remote
from lexmesh_services.mesh.security.membership import iso_date
from lexmesh_services.mesh.server import Server

RATE_WINDOW_S = 10.0
DEPARTED_TTL_S = 120.0  # How long a server that withdrew stays on the page.


class ServiceRow(NamedTuple):
    """One service of a server, with the services that it calls and its call rate."""

    status: ServiceStatus
    calls: list[str]
    rate: float | None  # Calls a second, once there are two counts to compare.


class ServerView(NamedTuple):
    """One server. Its number names it in the graph, and stays while others come and go."""

    number: int
    address: str
    host: str
    member: str
    is_local: bool
    has_left: bool
    round_trip_s: float | None
    rows: list[ServiceRow]
    lapse: str = ""  # Why its member is out of the mesh, if it is.
    certificate_expires: str = ""

    @property
    def is_alive(self) -> bool:
        return self.round_trip_s is not None


@dataclass
class _History:
    number: int
    peer: Peer
    seen_at: float = 0.0
    descriptions: deque[Peer] = field(default_factory=deque)

    def record(self, peer: Peer, now: float) -> None:
        self.peer, self.seen_at = peer, self.seen_at if peer.node.stopped else now
        if not self.descriptions or peer.node.described_at > self.descriptions[-1].node.described_at:
            self.descriptions.append(peer)
        while self.descriptions[0].node.described_at < peer.node.described_at - RATE_WINDOW_S:
            self.descriptions.popleft()

    def rate(self, status: ServiceStatus) -> float | None:
        """Return the service's calls a second, or None if unknown.

        It goes by the server's own clock, since a description may be seconds old when it arrives.
        """
        earliest = self.descriptions[0].node
        seconds = self.peer.node.described_at - earliest.described_at
        counts = {(service.name, service.language): service.load.requests for service in earliest.services}
        before = counts.get((status.service, status.language), 0)
        return (status.requests - before) / seconds if seconds > 0 and status.healthy else None


class MeshMonitor:
    """Reports on the mesh from what gossip has already brought, so a silent server never holds an answer up."""

    def __init__(self, server: Server) -> None:
        assert isinstance(server.node.remote, Remote), "a server always has a way to its mesh"
        self._server, self.peers = server, server.node.remote.peers
        self._lock = threading.Lock()
        self._seen: set[tuple[str | None, str]] = set()
        self._histories: dict[str, _History] = {}
        self._numbers = itertools.count(1)

    def servers(self) -> list[Peer]:
        """Return every server that has not left, this one first. Those that answer have a round trip."""
        servers = [peer for peer in self._known() if not peer.node.stopped]
        offers = {(service.name, service.language) for peer in servers for service in peer.node.services}
        self._seen = self._seen | offers | {(None, language) for _, language in offers}
        return servers

    def statuses(self) -> list[ServiceStatus]:
        return service_statuses(self._known(), self.peers)

    def resources(self) -> list[MeshResourceInfo]:
        return mesh_inventory(self._known(), self.peers)

    def has_seen(self, service: str | None, language: str) -> bool:
        """Tell whether the mesh has had `service`, or with None any service, in that language."""
        if (service, language) not in self._seen:
            self.servers()
        return (service, language) in self._seen

    def languages(self) -> list[str]:
        return sorted({service.language for peer in self.servers() for service in peer.node.services})

    def problems(self) -> list[Problem]:
        """Return what the mesh has lost, and what that breaks."""
        return find_problems(self._known(), self.peers)

    def own_problems(self) -> list[Problem]:
        """Return the problems that break a service of this server."""
        servers = self._known()
        return [problem for problem in find_problems(servers, self.peers, caller=servers[0]) if problem.broken]

    def views(self) -> list[ServerView]:
        """Return a view of each server, including those that left a short while ago."""
        self.peers.wait_for_update(MIN_INTERVAL_S)  # Someone is looking, so ask sooner than gossip would.
        servers, now = self._known(), time.monotonic()
        statuses = service_statuses(servers, self.peers)
        with self._lock:
            self._histories = {
                peer.node.id: self._histories.get(peer.node.id) or _History(next(self._numbers), peer)
                for peer in servers
                if not peer.node.stopped or peer.node.id in self._histories
            }
            for peer in servers:
                if history := self._histories.get(peer.node.id):
                    history.record(peer, now)
            taken = {peer.address for peer in servers if peer.is_alive}
            return [
                self._view(history, servers, statuses)
                for history in self._histories.values()
                if not history.peer.node.stopped
                or (now - history.seen_at < DEPARTED_TTL_S and history.peer.address not in taken)
            ]

    def _known(self) -> list[Peer]:
        self.peers.await_newcomers()
        description = self._server.describe()
        description.unreached[:] = self.peers.unreached()
        for announced in self.peers.local():  # Only what was announced has each service's seniority.
            for service, stamped in zip(description.services, announced.node.services, strict=True):
                service.since = stamped.since
        return [Peer(description, self._server.address, None, 0.0), *self.peers.known()]

    def _view(self, history: _History, servers: list[Peer], statuses: list[ServiceStatus]) -> ServerView:
        peer, membership = history.peer, self.peers.membership
        server_statuses = (
            service_statuses(servers, self.peers, [peer])
            if peer.node.stopped
            else [status for status in statuses if (status.address, status.healthy) == (peer.address, peer.is_alive)]
        )
        calls = {service.name: list(service.calls) for service in peer.node.services}
        member, expires_at = membership.name_of(peer.node.member), membership.expires_at(peer.node.member)
        return ServerView(
            number=history.number,
            address=peer.address,
            host=peer.node.host,
            member=member,
            is_local=peer is servers[0],
            has_left=peer.node.stopped,
            round_trip_s=peer.round_trip_s,
            rows=[
                ServiceRow(status, calls.get(status.service, []), history.rate(status)) for status in server_statuses
            ],
            lapse=membership.lapse_of(member),
            certificate_expires=iso_date(expires_at) if expires_at else "",
        )
