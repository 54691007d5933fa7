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

    def stamp(self, description: Description) -> None:
        """Write each service's seniority into `description`."""
        for service in description.services:
            service.since = self._since.setdefault((service.name, service.language), self._started_at)

    def take_over(self, description: Description, ended: Iterable[Description], *, is_starting: bool) -> None:
        """Take the services and the seniority of those of `ended` that the server `description` restarts.

        `ended` are the same member's servers that no longer run. One at this address, or configured alike, is surely
        a predecessor. Only without any does a server that starts stand for the rest, since it was then reconfigured.
        """
        earlier = [node for node in ended if node.described_at < description.started_at]
        configuration = configuration_of(description) if earlier else None
        sure = [node for node in earlier if is_same_place(node, description) or configuration_of(node) == configuration]
        for node in sure or (earlier if is_starting else ()):
            taken = {
                key: service for service in node.services if (key := (service.name, service.language)) in self._since
            }
            for key, service in taken.items():
                self._since[key] = min(self._since[key], service.since + TICK_S)  # If it was only cut off, it wins.
            is_displaced = is_same_place(node, description)
            if taken or (is_displaced and not node.stopped):
                self._view.amend(node.id, without=taken, stopped=is_displaced)
        self.stamp(description)


def is_same_place(old: Description, new: Description) -> bool:
    """Tell whether `new` listens where `old` did. Two machines may share an address, such as a container bridge's."""
    shared = set(old.addresses) & set(new.addresses)
    return bool(shared) and (old.host == new.host or shared == set(old.addresses))
