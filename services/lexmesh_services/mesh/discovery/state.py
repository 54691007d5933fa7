"""What one process knows of its mesh, and how gossip changes that. Its caller does the locking."""

import secrets
import time
from collections.abc import Callable, Iterable

from lexmesh_core.contracts import AnyContract
from lexmesh_protos.v1.mesh_pb2 import Gossip, SavedView
from lexmesh_protos.v1.node_pb2 import DescribeResponse as Description
from lexmesh_services.mesh.addresses import is_address, is_loopback
from lexmesh_services.mesh.discovery.holdings import Holdings
from lexmesh_services.mesh.discovery.replicas import Replicas, Wanted
from lexmesh_services.mesh.discovery.succession import Succession, is_same_place
from lexmesh_services.mesh.discovery.view import Peer, View, configuration_of
from lexmesh_services.mesh.security.membership import Membership
from lexmesh_services.runtime.registry import CONTRACTS

DEAD_TTL_S = 24 * 3600.0  # How long a dead or stopped server is remembered, if no answer depends on that.

IsDead = Callable[[Description], bool]


class MeshState:
    """The servers and the holdings of a mesh. Without `explore`, only servers that speak for themselves count."""

    def __init__(self, membership: Membership, *, explore: bool) -> None:
        self._membership, self._explore = membership, explore
        self.id = secrets.token_hex(8)
        self.view, self.holdings = View(), Holdings()
        self.description: Description | None = None  # Of this process, if it is a server.
        self.is_leaving = False
        self._succession: Succession | None = None

    def may_try(self, address: str) -> bool:
        return is_address(address) and self._membership.allows(address)

    def restore(self, saved: SavedView) -> None:
        """Take in the servers that an earlier run knew."""
        self.view.tombstone(saved.gone)
        for node in saved.nodes:
            self.view.learn(node, filter(self.may_try, node.addresses), first_hand=False)

    def describe_self(self, description: Description, is_dead: IsDead) -> None:
        """Make `description` that of this server. The first time, it takes over from the servers that it restarts."""
        is_starting = self._succession is None
        self._succession = self._succession or Succession(self.view, description)
        description.id, description.stopped = self.id, self.is_leaving
        member = self._membership.me.name
        ended = [node for node in self.view.nodes.values() if node.stopped or is_dead(node)]
        for node in ended:
            if not node.stopped and self._name_of(node) != member and is_same_place(node, description):
                self.view.amend(node.id, stopped=True)
        same_member = [node for node in ended if self._name_of(node) == member]
        self._succession.take_over(description, same_member, is_starting=is_starting)
        if not self.is_leaving:
            self.holdings.record_served(member, description, self._membership.home)
        self.description = description

    def gossip(self, list_serial: int, holdings_digest: bytes) -> Gossip:
        """Return what to tell a peer that has that member list and those holdings."""
        gossip = Gossip(
            sender=self.description,
            nodes=self.view.nodes.values(),
            gone=self.view.gone,
            list_serial=self._membership.list.serial,
            holdings_digest=self.holdings.digest,
            holdings=self.holdings.records() if holdings_digest != self.holdings.digest else (),
        )
        if list_serial < gossip.list_serial:
            gossip.members.CopyFrom(self._membership.signed)
        return gossip

    def merge(self, gossip: Gossip, member: str, *, is_local: bool, reached_at: str = "") -> None:
        """Take in what `member` has said. `is_local` tells whether it is on this machine."""

        def usable_addresses(node: Description) -> list[str]:
            # Another machine's loopback is not this one's.
            return [
                address
                for address in node.addresses
                if self.may_try(address) and (is_local or not is_loopback(address))
            ]

        if self._membership.is_revoked(member):
            return
        self.view.tombstone(gossip.gone)
        self.holdings.merge(gossip.holdings)
        if self.id in self.view.gone and not self.is_leaving:
            self.id = secrets.token_hex(8)  # Given up for dead while cut off, it returns as a new server.
        if gossip.HasField("sender") and gossip.sender.id != self.id:
            gossip.sender.member = member
            addresses = filter(None, [reached_at, *usable_addresses(gossip.sender)])
            self.view.learn(gossip.sender, addresses, first_hand=True)
        for node in gossip.nodes if self._explore else ():
            if node.id != self.id:
                self.view.learn(node, usable_addresses(node), first_hand=False)

    def knows_other_members(self) -> bool:
        """Tell whether any server or holding, past or present, is another member's."""
        names = {*map(self._name_of, self.view.nodes.values()), *(each.member for each in self.holdings.records())}
        return bool(names - {self._membership.me.name})

    def record_removals(self) -> None:
        """Withdraw the imports that this account has removed."""
        self.holdings.record_removals(self._membership.me.name, self._membership.home)

    def stop_revoked(self) -> None:
        """Mark the servers of revoked members as stopped."""
        for node in list(self.view.nodes.values()):
            if not node.stopped and self._membership.is_revoked(node.member):
                self.view.amend(node.id, stopped=True)

    def prune(self, is_dead: IsDead) -> None:
        """Drop the servers that ended more than DEAD_TTL_S ago, unless other answers would then take over."""
        for node in list(self.view.nodes.values()):
            is_stale = time.time() - node.described_at > DEAD_TTL_S and (node.stopped or is_dead(node))
            if is_stale and not self._decides_answers(node):
                self.view.tombstone([node.id])

    def to_save(self) -> SavedView:
        return SavedView(nodes=self._all_nodes(), gone=self.view.gone, holdings=self.holdings.records())

    def summary(self) -> object:
        """Return a value that changes whenever something worth saving does, which load and time are not."""
        nodes = {node.id: (node.stopped, list(node.addresses), configuration_of(node)) for node in self._all_nodes()}
        return nodes, self.holdings.digest

    def _decides_answers(self, node: Description) -> bool:
        peers = [Peer(known, "", None, None) for known in self._all_nodes()]
        remaining = [peer for peer in peers if peer.node is not node]
        for language in {service.language for peer in peers for service in peer.node.services}:
            before, after = (Replicas(servers, Wanted(language)) for servers in (peers, remaining))
            for contract in _contracts_of(node):
                successors = after.of(contract)
                if successors and successors[0] not in before.of(contract):
                    return True
        return False

    def _all_nodes(self) -> list[Description]:
        return [*self.view.nodes.values(), *([self.description] if self.description else [])]

    def _name_of(self, node: Description) -> str:
        return self._membership.name_of(node.member)


def _contracts_of(node: Description) -> Iterable[AnyContract]:
    return (CONTRACTS[service.name] for service in node.services if service.name in CONTRACTS)
