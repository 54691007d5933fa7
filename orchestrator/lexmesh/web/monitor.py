"""The mesh as one server sees it, itself included, with the history that gives call rates and departed servers."""

import itertools
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from lexmesh_core import contracts
from lexmesh_services.judges import judge_class
from lexmesh_services.mesh.discovery.listing import ServiceStatus, service_statuses
from lexmesh_services.mesh.discovery.peers import MIN_INTERVAL_S, Peer
from lexmesh_services.mesh.discovery.view import is_restart_of
from lexmesh_services.mesh.remote import Remote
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
        self.peer, self.seen_at = peer, now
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
        """Return every server, this one first. Those that answer have a round trip."""
        servers = [Peer(self._server.describe(), self._server.address, None, 0.0), *self.peers.all()]
        offers = {(service.name, service.language) for peer in servers for service in peer.node.services}
        self._seen = self._seen | offers | {(None, language) for _, language in offers}
        return servers

    def statuses(self) -> list[ServiceStatus]:
        return service_statuses(self.servers(), self.peers)

    def has_seen(self, service: str | None, language: str) -> bool:
        """Tell whether the mesh has had `service`, or with None any service, in that language."""
        if (service, language) not in self._seen:
            self.servers()
        return (service, language) in self._seen

    def languages(self) -> list[str]:
        return sorted({service.language for peer in self.servers() for service in peer.node.services})

    def is_ready(self) -> bool:
        """Tell whether some server answers for all that this one's services call, however indirectly."""
        node = self._server.node
        needs = {
            (contract.name, language if contract.is_basic else None)
            for contract in contracts.reachable(node.local, judge_class(node.config.judge).needs)
            for language in node.languages
        }
        alive = [status for status in self.statuses() if status.healthy]
        return needs <= {(status.service, language) for status in alive for language in (status.language, None)}

    def views(self) -> list[ServerView]:
        """Return a view of each server, including those that left a short while ago."""
        self.peers.wait_for_update(MIN_INTERVAL_S)  # Someone is looking, so ask sooner than gossip would.
        servers, now = self.servers(), time.monotonic()
        statuses = service_statuses(servers, self.peers)
        with self._lock:
            for peer in servers:
                if peer.node.id not in self._histories:
                    self._histories[peer.node.id] = _History(next(self._numbers), peer)
                self._histories[peer.node.id].record(peer, now)
            self._histories = {
                id: history for id, history in self._histories.items() if _is_listed(history, servers, now)
            }
            return [self._view(history, servers, statuses) for history in self._histories.values()]

    def _view(self, history: _History, servers: list[Peer], statuses: list[ServiceStatus]) -> ServerView:
        has_left = history.peer not in servers
        peer = history.peer._replace(link=None, round_trip_s=None) if has_left else history.peer
        key = (peer.address, peer.round_trip_s is not None)
        server_statuses = (
            service_statuses([peer], self.peers)
            if has_left
            else [status for status in statuses if (status.address, status.healthy) == key]
        )
        calls = {service.name: list(service.calls) for service in peer.node.services}
        return ServerView(
            number=history.number,
            address=peer.address,
            host=peer.node.host,
            member=self.peers.membership.name_of(peer.node.member),
            is_local=peer is servers[0],
            has_left=has_left,
            round_trip_s=peer.round_trip_s,
            rows=[
                ServiceRow(status, calls.get(status.service, []), history.rate(status)) for status in server_statuses
            ],
        )


def _is_listed(history: _History, servers: list[Peer], now: float) -> bool:
    """Tell whether to show a server. One that has left is shown for a while, unless another has taken its place."""
    node = history.peer.node
    return history.peer in servers or (
        now - history.seen_at < DEPARTED_TTL_S and not any(is_restart_of(peer.node, node) for peer in servers)
    )
