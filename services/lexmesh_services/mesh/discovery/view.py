"""One process's view of the servers of its mesh, as plain state with no sockets and no locks."""

import random
from collections.abc import Collection, Iterable
from typing import NamedTuple

from lexmesh_protos.v1.node_pb2 import DescribeResponse as Description
from lexmesh_services.mesh.rpc.links import Link

MAX_TOMBSTONES = 512
MAX_AMENDMENT_S = 0.001

ServiceKey = tuple[str, str]  # A service's name and language.


class Peer(NamedTuple):
    """A server as last described. It has a link while it answers."""

    node: Description
    address: str
    link: Link | None
    round_trip_s: float | None

    @property
    def is_alive(self) -> bool:
        """Whether it answers. A server's own entry has a round trip and no link."""
        return self.round_trip_s is not None

    def is_stalled(self, service: str) -> bool:
        """Tell whether every worker of `service` there was held up when the server last said."""
        return any(offer.load.stalled for offer in self.node.services if offer.name == service)


class View:
    """Servers by id. One that dies or stops stays, so that no server that answers differently takes its place."""

    def __init__(self) -> None:
        self.nodes: dict[str, Description] = {}  # Each is replaced, never changed, since other threads read it.
        self.gone: dict[str, None] = {}  # An ordered set.

    def learn(self, node: Description, addresses: Iterable[str], *, first_hand: bool) -> None:
        """Record `node`, if `addresses` or an earlier report give a way to reach it.

        Tombstoned servers are ignored, and so are second-hand reports that are no newer than the known one.
        """
        known = self.nodes.get(node.id)
        if node.id in self.gone or (known and not first_hand and known.described_at >= node.described_at):
            return
        if reachable := list(dict.fromkeys([*(known.addresses if known else ()), *addresses])):
            copy = self.nodes[node.id] = _copy(node)  # A part of a message would keep all of it alive.
            copy.addresses[:] = reachable
            if known and known.stopped and known.described_at >= node.described_at:  # Reports arrived out of order.
                copy.stopped = True

    def amend(self, id: str, *, without: Collection[ServiceKey] = (), stopped: bool = False) -> None:
        """Take services off a server that no longer runs, or mark it as stopped, in a way that gossip spreads."""
        node = _copy(self.nodes[id])
        kept = [service for service in self.nodes[id].services if (service.name, service.language) not in without]
        if not kept:
            self.tombstone([id])
            return
        del node.services[:]
        node.services.extend(kept)
        node.stopped |= stopped
        node.described_at += random.uniform(MAX_AMENDMENT_S / 2, MAX_AMENDMENT_S)  # So that two amendments never tie.
        self.nodes[id] = node

    def tombstone(self, ids: Iterable[str]) -> None:
        """Remove the servers `ids`, and remember them so that gossip cannot bring them back."""
        for id in ids:
            self.nodes.pop(id, None)
            self.gone[id] = None
        while len(self.gone) > MAX_TOMBSTONES:
            del self.gone[next(iter(self.gone))]


def service_keys(node: Description) -> set[ServiceKey]:
    return {(service.name, service.language) for service in node.services}


def configuration_of(node: Description) -> list[object]:
    """Return what a server runs and how, which a plain restart keeps. Imports and load are no part of it."""
    return [
        (
            service.name,
            service.language,
            service.default_judge,
            sorted(service.traits.items()),
            [(judge.name, judge.version, sorted(judge.trained.items())) for judge in service.judges],
            [(resource.name, resource.version) for resource in service.resources if not resource.imported],
        )
        for service in sorted(node.services, key=lambda service: (service.name, service.language))
    ]


def _copy(node: Description) -> Description:
    copy = Description()
    copy.CopyFrom(node)
    return copy
