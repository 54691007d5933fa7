"""Tracking every server of a mesh by gossip: the thesis's Finder, and in a server also its Manager."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from lexmesh_core.contracts import EXCHANGE
from lexmesh_core.errors import LexmeshError, MembershipError
from lexmesh_protos.v1.mesh_pb2 import Gossip
from lexmesh_protos.v1.node_pb2 import DescribeResponse as Description
from lexmesh_services.mesh.addresses import is_address, is_loopback
from lexmesh_services.mesh.discovery.mdns import BROWSE_S, MdnsBrowser
from lexmesh_services.mesh.discovery.view import View
from lexmesh_services.mesh.rpc.links import CONTROL_TIMEOUT_S, Link
from lexmesh_services.mesh.security.membership import Membership
from lexmesh_services.runtime import logs

EXCHANGE_INTERVAL_S = 2.0
MIN_INTERVAL_S = 0.2  # However many calls are waiting for news.
SYNC_S = 5.0  # The longest wait for a round of exchanges.


class Peer(NamedTuple):
    """A server as last described. It has a link while it answers."""

    node: Description
    address: str
    link: Link | None
    round_trip_s: float | None


@dataclass
class _Contact:
    """The connection state of one address, which one thread polls."""

    address: str
    link: Link | None = None
    node_id: str = ""
    round_trip_s: float | None = None
    problem: LexmeshError | None = None
    tried_at: float = 0.0  # When the last finished attempt began.
    wake: threading.Event = field(default_factory=threading.Event)

    @property
    def is_live(self) -> bool:
        return self.link is not None and not self.link.is_retired


class Peers:
    """Exchanges gossip with `seeds`, with the servers that mDNS announces and, if `explore`, with all they know."""

    def __init__(self, membership: Membership, seeds: Collection[str], *, mdns: bool, explore: bool = True) -> None:
        for seed in seeds:
            membership.check_address(seed)
        self.membership = membership
        self.id = secrets.token_hex(8)
        self.seeds, self._explore = set(seeds), explore
        self._announced: set[str] = set()
        self._view = View()
        self._contacts: dict[str, _Contact] = {}
        self._describe: Callable[[], Description] | None = None
        self._description: Description | None = None
        self._is_leaving = False
        self._client_heard_at = 0.0
        self._has_synced = False
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._browsed_at = time.monotonic() + (BROWSE_S if mdns else 0)
        self._browser = MdnsBrowser(membership, self._on_announced) if mdns else None
        with self._changed:
            self._update()

    def all(self) -> list[Peer]:
        """Return the other servers, dead or alive. The first call waits for a first round of gossip."""
        if not self._has_synced:
            self._await_round(0.0, thorough=False)
        with self._changed:
            live = self._live_contacts()
            return [
                Peer(node, contact.address, contact.link, contact.round_trip_s)
                if (contact := live.get(id))
                else Peer(node, node.addresses[0], None, None)
                for id, node in self._view.nodes.items()
            ]

    def link_to(self, seed: str) -> Link | None:
        """Return the link to the seed address `seed`, or None if it does not answer."""
        with self._changed:
            return self._contacts[seed].link if self._contacts[seed].is_live else None

    def problems(self, addresses: Iterable[str] | None = None) -> list[LexmeshError]:
        """Return the error of each of `addresses` whose last attempt failed. The default is every address."""
        with self._changed:
            contacts = (self._contacts.get(address) for address in (self._contacts if addresses is None else addresses))
            return [contact.problem for contact in contacts if contact and contact.problem]

    def refusal(self) -> LexmeshError | None:
        """Return the error with which a server rejected this member, or None if none did or any server answers."""
        refusals = (problem for problem in self.problems() if isinstance(problem, MembershipError))
        return None if any(peer.link for peer in self.all()) else next(refusals, None)

    def check_reached(self) -> None:
        """Raise if the mesh only looks empty, because its servers refuse or its seeds cannot be reached."""
        problems = [] if self.all() else self.problems(self.seeds)
        if problem := self.refusal() or next(iter(problems), None):
            raise problem

    def sync(self, *, thorough: bool = True) -> None:
        """Exchange gossip with every server now. If `thorough`, give mDNS its full time even after one has answered."""
        now = time.monotonic()
        self._wake_pollers()
        self._await_round(now, thorough=thorough)

    def wait_for_update(self, seconds: float) -> None:
        """Poll every server now, and wait for an update for up to `seconds` or MIN_INTERVAL_S, whichever is less."""
        self._wake_pollers()
        with self._changed:
            self._changed.wait(min(seconds, MIN_INTERVAL_S))

    def forget(self, ids: Iterable[str]) -> None:
        """Tombstone the servers `ids`, and tell the mesh."""
        with self._changed:
            self._view.tombstone(ids)
        self.sync()

    def advertise(self, describe: Callable[[], Description]) -> None:
        """Advertise this process as a server from now on, with the description that `describe` returns."""
        self._describe, self._description = describe, describe()

    def leave(self) -> None:
        """Withdraw this server from the mesh, so that its resources do not count as lost."""
        with self._changed:
            self._is_leaving = True
            self._view.tombstone([self.id])
            # Clients cannot be called. By then, each that is still there has asked again.
            told_at = self._client_heard_at + EXCHANGE_INTERVAL_S + MIN_INTERVAL_S
        self._browsed_at = 0.0
        self.sync()
        time.sleep(max(0.0, told_at - time.monotonic()))

    def handle_gossip(self, gossip: Gossip, member: str, *, is_local: bool) -> Gossip:
        """Merge the gossip that `member` sent, and return the reply. This is the server's side of an exchange."""
        with self._changed:
            if not gossip.HasField("sender"):
                self._client_heard_at = time.monotonic()
            self._merge_gossip(gossip, member, is_local=is_local)
        return self._build_gossip(gossip.list_serial)

    def close(self) -> None:
        """Stop polling and browsing, and close every link."""
        self._closed.set()
        if self._browser:
            self._browser.close()
        with self._changed:
            for contact in self._contacts.values():
                contact.wake.set()
                if contact.link:
                    contact.link.retire(at_once=True)

    def _live_contacts(self) -> dict[str, _Contact]:
        return {contact.node_id: contact for contact in reversed(self._contacts.values()) if contact.is_live}

    def _wake_pollers(self) -> None:
        with self._changed:
            for contact in self._contacts.values():
                contact.wake.set()

    def _await_round(self, since: float, *, thorough: bool) -> None:
        give_up_at = time.monotonic() + SYNC_S
        with self._changed:
            while (now := time.monotonic()) < give_up_at:
                live = self._live_contacts()
                heard = [node for id, node in self._view.nodes.items() if id in live and live[id].tried_at > since]
                # A server with several addresses need answer on only one.
                covered = {address for node in heard for address in node.addresses}
                is_done = all(
                    contact.tried_at > since or contact.address in covered for contact in self._contacts.values()
                )
                if is_done and (now >= self._browsed_at or (heard and not thorough)):
                    break
                self._changed.wait(MIN_INTERVAL_S)
        self._has_synced = True

    def _on_announced(self, addresses: set[str]) -> None:
        with self._changed:
            self._announced = set(filter(self._may_try, addresses))
            self._update()

    def _may_try(self, address: str) -> bool:
        return is_address(address) and self.membership.allows(address)

    def _update(self) -> None:
        """Bring the contacts in line with the view, and wake whoever waits for news."""
        live = self._live_contacts()

        def is_dead(node: Description) -> bool:
            contacts = (self._contacts.get(address) for address in set(node.addresses) - local_addresses)
            return node.id not in live and all(contact and contact.tried_at for contact in contacts)

        local_addresses = set(self._description.addresses if self._description else ())
        self._view.tombstone([id for id, node in self._view.nodes.items() if self.membership.is_revoked(node.member)])
        self._view.prune(is_dead, self._description, time.time())
        gossiped = {address for node in self._view.nodes.values() for address in node.addresses if self._explore}
        wanted = self.seeds | ((self._announced | gossiped) - local_addresses)
        for address in self._contacts.keys() - wanted:
            self._contacts.pop(address).wake.set()
        for address in () if self._closed.is_set() else sorted(wanted - self._contacts.keys()):
            contact = self._contacts[address] = _Contact(address)
            threading.Thread(target=self._poll_peer, args=[contact], name=f"peer {address}", daemon=True).start()
        self._changed.notify_all()

    def _poll_peer(self, contact: _Contact) -> None:
        while not self._closed.is_set() and self._contacts.get(contact.address) is contact:
            contact.wake.clear()
            began = time.monotonic()
            try:
                self._exchange(contact)
            except LexmeshError as error:
                self._mark_lost(contact, error)
            with self._changed:
                contact.tried_at = began
                self._update()
            self._closed.wait(MIN_INTERVAL_S)
            contact.wake.wait(EXCHANGE_INTERVAL_S - MIN_INTERVAL_S)
        if contact.link:
            contact.link.retire()

    def _exchange(self, contact: _Contact) -> None:
        self.membership.refresh()
        is_new = not contact.is_live
        link = contact.link if contact.link and not is_new else Link(self.membership, contact.address)
        try:
            gossip = self._build_gossip(link.list_serial)
            sent = time.perf_counter()
            reply = link.call(EXCHANGE, gossip, CONTROL_TIMEOUT_S)
        except LexmeshError:
            link.retire(at_once=self.membership.is_revoked(link.member))
            raise
        round_trip_s = time.perf_counter() - sent
        link.list_serial = reply.list_serial
        self.membership.accept(reply.members)
        with self._changed:
            contact.link, contact.node_id, contact.problem = link, reply.sender.id, None
            contact.round_trip_s = round_trip_s
            self._merge_gossip(reply, link.member, is_local=is_loopback(contact.address), reached_at=contact.address)
        if is_new:
            logs.event(logging.INFO, "peer found", address=link.address, member=self.membership.name_of(link.member))

    def _mark_lost(self, contact: _Contact, problem: LexmeshError) -> None:
        if contact.link and contact.node_id not in self._view.gone and not self._closed.is_set():
            logs.event(logging.WARNING, "peer lost", address=contact.address, error=type(problem).__name__)
        with self._changed:
            contact.link, contact.problem = None, problem

    def _build_gossip(self, peer_serial: int) -> Gossip:
        description = self._describe() if self._describe else None
        with self._changed:
            self._description = description
            if description:
                description.id = self.id
            gossip = Gossip(sender=description, nodes=self._view.nodes.values(), gone=self._view.gone)
        gossip.list_serial = self.membership.list.serial
        if peer_serial < gossip.list_serial:
            gossip.members.CopyFrom(self.membership.signed)
        return gossip

    def _merge_gossip(self, gossip: Gossip, member: str, *, is_local: bool, reached_at: str = "") -> None:
        def usable_addresses(node: Description) -> list[str]:
            # Another machine's loopback is not this one's.
            return [
                address
                for address in node.addresses
                if self._may_try(address) and (is_local or not is_loopback(address))
            ]

        if self.membership.is_revoked(member):
            return
        self._view.tombstone(gossip.gone)
        if self.id in self._view.gone and not self._is_leaving:
            self.id = secrets.token_hex(8)  # Given up for dead while cut off, it returns as a new server.
        if gossip.HasField("sender") and gossip.sender.id != self.id:
            gossip.sender.member = member
            self._view.learn(
                gossip.sender, filter(None, [reached_at, *usable_addresses(gossip.sender)]), first_hand=True
            )
        for node in gossip.nodes if self._explore else ():
            if node.id != self.id:
                self._view.learn(node, usable_addresses(node), first_hand=False)
        self._update()
