"""One process's view of the servers of its mesh, as plain state with no sockets and no locks."""

from collections.abc import Callable, Iterable

from lexmesh_protos.v1.node_pb2 import DescribeResponse as Description

MAX_TOMBSTONES = 512
DEAD_TTL_S = 24 * 3600.0  # How long a dead server is listed if no resource was lost with it.


class View:
    """Servers by id. One that dies stays, so that its resources count as lost rather than withdrawn."""

    def __init__(self) -> None:
        self.nodes: dict[str, Description] = {}
        self.gone: dict[str, None] = {}  # An ordered set.

    def learn(self, node: Description, addresses: Iterable[str], *, first_hand: bool) -> None:
        """Record `node`, if `addresses` or an earlier report give a way to reach it.

        Tombstoned servers are ignored, and so are second-hand reports that are no newer than the known one.
        """
        known = self.nodes.get(node.id)
        if node.id in self.gone or (known and not first_hand and known.described_at >= node.described_at):
            return
        if reachable := list(dict.fromkeys([*(known.addresses if known else ()), *addresses])):
            copy = Description()  # A part of a message would keep all of it alive.
            copy.CopyFrom(node)
            copy.addresses[:] = reachable
            self.nodes[node.id] = copy

    def tombstone(self, ids: Iterable[str]) -> None:
        """Remove the servers `ids`, and remember them so that gossip cannot bring them back."""
        for id in ids:
            self.nodes.pop(id, None)
            self.gone[id] = None
        while len(self.gone) > MAX_TOMBSTONES:
            del self.gone[next(iter(self.gone))]

    def prune(self, is_dead: Callable[[Description], bool], local_node: Description | None, now: float) -> None:
        """Drop dead servers that have restarted, or that held no import and have been dead for DEAD_TTL_S."""
        servers = [*self.nodes.values(), *([local_node] if local_node else [])]
        for node in list(filter(is_dead, self.nodes.values())):
            is_stale = now - node.described_at > DEAD_TTL_S and not _imports(node)
            if is_stale or any(is_restart_of(server, node) for server in servers):
                self.tombstone([node.id])


def is_restart_of(new: Description, old: Description) -> bool:
    """Tell whether `new` is `old` after a restart. A container comes back under another host name."""
    return (
        new.member == old.member
        and new.started_at > old.described_at
        and _services(new) >= _services(old)
        and (new.host == old.host or _imports(new) >= _imports(old))
    )


def _services(node: Description) -> set[tuple[str, str]]:
    return {(service.name, service.language) for service in node.services}


def _imports(node: Description) -> set[str]:
    return {resource.name for service in node.services for resource in service.resources if resource.imported}
