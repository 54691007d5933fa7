"""How a server that starts takes over from the ones that it restarts."""

import time
from collections.abc import Iterable

from lexmesh_protos.v1.node_pb2 import DescribeResponse as Description
from lexmesh_services.mesh.discovery.view import ServiceKey, View, configuration_of, service_keys

TICK_S = 1e-5  # Orders two times that would otherwise tie.


class Succession:
    """The seniority of one server's services. A restart keeps it, so it never changes which replicas are called."""

    def __init__(self, view: View, description: Description) -> None:
        self._view = view
        # After every known server, even if this machine's clock is behind.
        latest = max((service.since for node in view.nodes.values() for service in node.services), default=0.0)
        self._started_at = max(time.time(), latest + TICK_S)
        self._since: dict[ServiceKey, float] = dict.fromkeys(service_keys(description), self._started_at)
        self._predecessors: dict[ServiceKey, str] = {}

    def take_over(self, description: Description, ended: Iterable[Description], *, is_starting: bool) -> None:
        """Take the services and the seniority of those of `ended` that the server `description` restarts.

        `ended` are the same member's servers that no longer run. One at this address, or configured alike, is surely
        a predecessor. Only without any does a server that starts stand for the rest, since it was then reconfigured.
        Each service replaces one dead server at most, so that a replica that is still dead stays listed.
        """
        is_starting |= self._yield_claims(description)
        earlier = [node for node in ended if node.described_at < description.started_at]
        configuration = configuration_of(description) if earlier else None
        sure = [node for node in earlier if is_same_place(node, description) or configuration_of(node) == configuration]
        for node in _likeliest_first(sure or (earlier if is_starting else []), description):
            is_displaced = is_same_place(node, description)
            free = self._since.keys() - (() if node.stopped or is_displaced else self._predecessors)
            taken = {key: service for service in node.services if (key := (service.name, service.language)) in free}
            for key, service in taken.items():
                self._since[key] = min(self._since[key], service.since + TICK_S)  # If it was only cut off, it wins.
                self._predecessors.setdefault(key, node.id)
            if taken or (is_displaced and not node.stopped):
                self._view.amend(node.id, without=taken, stopped=is_displaced)
        for service in description.services:
            key = (service.name, service.language)
            service.since = self._since.setdefault(key, self._started_at)
            service.predecessor = self._predecessors.get(key, "")

    def _yield_claims(self, description: Description) -> bool:
        """Give up the predecessors that a server with a lower id also took. Tell whether there were any."""
        contested = {
            key
            for node in self._view.nodes.values()
            for service in node.services
            if node.id < description.id
            and self._predecessors.get(key := (service.name, service.language)) == service.predecessor
        }
        for key in contested:
            del self._predecessors[key]
        return bool(contested)


def _likeliest_first(ended: list[Description], new: Description) -> list[Description]:
    """Order servers by how likely `new` is their restart: the nearest, then one just stopped, then the senior dead."""
    last_end = max((node.described_at for node in ended), default=0.0)
    return sorted(
        ended,
        key=lambda node: (
            not is_same_place(node, new),
            node.host != new.host,
            not (node.stopped and node.described_at == last_end),
            node.stopped,
            min((service.since for service in node.services), default=0.0),
        ),
    )


def is_same_place(old: Description, new: Description) -> bool:
    """Tell whether `new` listens where `old` did. Two machines may share an address, such as a container bridge's."""
    shared = set(old.addresses) & set(new.addresses)
    return bool(shared) and (old.host == new.host or shared == set(old.addresses))
