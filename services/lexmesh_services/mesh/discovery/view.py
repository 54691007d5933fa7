"""What one process believes about the servers of its mesh. No sockets and no locks."""

from collections.abc import Callable, Iterable

from lexmesh_protos.v1.node_pb2 import DescribeResponse as Description

MAX_GONE = 512
DEAD_TTL_S = 24 * 3600.0  # How long a dead server is listed if no resource was lost with it.


class View:
    """Servers by id. One that dies stays, so that its resources count as lost rather than withdrawn."""

    def __init__(self) -> None:
        self.nodes: dict[str, Description] = {}
        self.gone: dict[str, None] = {}  # An ordered set.

    def learn(self, node: Description, addresses: Iterable[str], *, first_hand: bool) -> None:
        """Note `node`, if `addresses` or an earlier report give a way to reach it."""
        known = self.nodes.get(node.id)
        if node.id in self.gone or (known and not first_hand and known.described_at >= node.described_at):
            return
        if reachable := list(dict.fromkeys([*(known.addresses if known else ()), *addresses])):
            copy = Description()  # A part of a message would keep all of it alive.
            copy.CopyFrom(node)
            copy.addresses[:] = reachable
            self.nodes[node.id] = copy

    def tombstone(self, ids: Iterable[str]) -> None:
        for id in ids:
            self.nodes.pop(id, None)
            self.gone[id] = None
        while len(self.gone) > MAX_GONE:
            del self.gone[next(iter(self.gone))]

    def tidy(self, is_dead: Callable[[Description], bool], me: Description | None, now: float) -> None:
        """Bury the dead that were restarted, or that nobody will miss."""
        everyone = [*self.nodes.values(), *([me] if me else [])]
        for node in list(filter(is_dead, self.nodes.values())):
            is_stale = now - node.described_at > DEAD_TTL_S and not _imports(node)
            if is_stale or any(succeeds(other, node) for other in everyone):
                self.tombstone([node.id])


def succeeds(new: Description, old: Description) -> bool:
    """True if `new` is `old` started again. A container comes back under another host name."""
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
