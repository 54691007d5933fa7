"""Tracking every server of a mesh by gossip: the thesis's Finder, and in a server also its Manager."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from lexmesh_core.contracts import EXCHANGE
from lexmesh_core.deadlines import check_deadline
from lexmesh_core.errors import LexmeshError, MembershipError
from lexmesh_protos.v1.mesh_pb2 import Gossip, Holding
from lexmesh_protos.v1.node_pb2 import DescribeResponse as Description
from lexmesh_services.mesh.addresses import is_loopback
from lexmesh_services.mesh.discovery.mdns import BROWSE_S, MdnsBrowser
from lexmesh_services.mesh.discovery.saved_view import load_view, save_view
from lexmesh_services.mesh.discovery.state import MeshState
from lexmesh_services.mesh.discovery.view import Peer
from lexmesh_services.mesh.rpc.links import CONTROL_TIMEOUT_S, Link
from lexmesh_services.mesh.security import admin
from lexmesh_services.mesh.security.membership import Membership
from lexmesh_services.runtime import logs

EXCHANGE_INTERVAL_S = 2.0
MIN_INTERVAL_S = 0.2  # However many calls are waiting for news.
SYNC_S = 5.0  # The longest wait for a round of exchanges.
UPKEEP_INTERVAL_S = 0.5
NEWCOMER_S = 0.5
FULL_RATE_PEERS = 4  # A server with more asks each less often, or the mesh's gossip would grow with its square.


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
    """Exchanges gossip with `seeds`, with the servers that mDNS announces and, if `explore`, with all they know.

    What it learns is saved for the account's later runs, which then need no seed to be up. Until it has heard of
    another member, the default `seeds` are those of its invitation.
    """

    def __init__(self, membership: Membership, seeds: Collection[str], *, mdns: bool, explore: bool = True) -> None:
        for seed in seeds:
            membership.check_address(seed)
        self.membership = membership
        self._explore = explore
        self._state = MeshState(membership, explore=explore)
        self._saved = load_view(membership)
        self._state.holdings.merge(self._saved.holdings)
        self._state.record_removals()
        is_new = explore and not self._state.knows_other_members()
        self.seeds = set(seeds or filter(self._state.may_try, membership.invited_peers if is_new else ()))
        self._unreached = set(self.seeds)
        # A client may have been away for months, so it takes the servers that it knew only as places to ask.
        remembered = (address for node in self._saved.nodes for address in node.addresses)
        self._remembered = set(filter(self._state.may_try, remembered if explore else ()))
        self._announced: set[str] = set()
        self._local_addresses: set[str] = set()
        self._contacts: dict[str, _Contact] = {}
        self._describe: Callable[[], Description] | None = None
        self._client_heard_at = 0.0
        self._has_synced = False
        self._checked_digest, self._spread_revisions = self._state.holdings.digest, 0
        self._saved_summary = self._state.summary()
        self._changed = threading.Condition()
        self._describing, self._saving = threading.Lock(), threading.Lock()
        self._closed, self._upkeep_due = threading.Event(), threading.Event()
        self._browsed_at = time.monotonic() + (BROWSE_S if mdns else 0)
        self._browser = MdnsBrowser(membership, self._on_announced) if mdns else None
        with self._changed:
            self._update()
        threading.Thread(target=self._keep_up, name="mesh upkeep", daemon=True).start()

    @property
    def id(self) -> str:
        return self._state.id

    def all(self) -> list[Peer]:
        """Return the other servers, dead or alive, that have not left the mesh."""
        return [peer for peer in self.known() if not peer.node.stopped]

    def known(self) -> list[Peer]:
        """Return the other servers, the stopped ones too. The first call waits for a first round of gossip."""
        if not self._has_synced:
            self._await_round(0.0, thorough=False)
        with self._changed:
            live = self._live_contacts()
            return [
                Peer(node, contact.address, contact.link, contact.round_trip_s)
                if (contact := live.get(id)) and not node.stopped
                else Peer(node, node.addresses[0], None, None)
                for id, node in self._state.view.nodes.items()
            ]

    def local(self) -> list[Peer]:
        """Return this process as the others see it, or nothing if it is no server."""
        description = self._state.description
        return [Peer(description, description.addresses[0], None, 0.0)] if description else []

    def holdings(self) -> list[Holding]:
        """Return the lookup resources that members have given the mesh and not withdrawn."""
        if not self._has_synced:
            self._await_round(0.0, thorough=False)
        return self._state.holdings.current()

    def seeds_for(self, member: str) -> list[str]:
        """Return where the members other than `member` answer now, or last served an import."""
        running = (peer.node for peer in self.all() if peer.link)
        places = [(self.membership.name_of(node.member), node.addresses) for node in running]
        places += [(holding.member, holding.addresses) for holding in self.holdings() if holding.resource.imported]
        return sorted({address for owner, addresses in places if owner != member for address in addresses})

    def knows_other_members(self) -> bool:
        """Tell whether this account has ever heard of another member's server."""
        with self._changed:
            return self._state.knows_other_members()

    def unreached(self) -> list[str]:
        """Return the seeds that have never answered, or none once another member has said what the mesh holds."""
        with self._changed:
            return sorted(self._unreached) if self.membership.others else []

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
        with self._changed:  # A server of another mesh may have taken a remembered port.
            current = self.seeds | (self._contacts.keys() - self._remembered) | self._announced
        refusals = (problem for problem in self.problems(current) if isinstance(problem, MembershipError))
        return None if self._reaches_any() else next(refusals, None)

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

    def await_newcomers(self) -> None:
        """Wait a moment for the first attempt at each new address, until which its server would pass for dead."""
        with self._changed:
            self._changed.wait_for(lambda: all(contact.tried_at for contact in self._contacts.values()), NEWCOMER_S)

    def forget(self, ids: Iterable[str], holdings: Iterable[Holding] = ()) -> None:
        """Give up the servers `ids` and `holdings`, and tell the mesh."""
        with self._changed:
            self._state.view.tombstone(ids)
            self._state.holdings.withdraw(holdings)
        self.sync()

    def listen_at(self, addresses: Iterable[str]) -> None:
        """Prepare to be a server at `addresses`. Unlike a client, it goes on from the view that was saved."""
        with self._changed:
            self._local_addresses, self._remembered = set(addresses), set()
            self._state.restore(self._saved)
            self._update()

    def advertise(self, describe: Callable[[], Description]) -> None:
        """Advertise this process as a server from now on, with the description that `describe` returns."""
        self.sync(thorough=False)  # It must know whom it restarts, and what the mesh holds, before any call.
        self._describe = describe
        self._refresh_description()
        self._save()

    def leave(self) -> None:
        """Tell the mesh that this server is stopping on purpose."""
        with self._changed:
            self._state.is_leaving = True
            # Clients cannot be called. By then, each that is still there has asked again.
            told_at = self._client_heard_at + EXCHANGE_INTERVAL_S + MIN_INTERVAL_S
        with suppress(LexmeshError):
            self._refresh_description()
        self._browsed_at = 0.0
        self.sync()
        time.sleep(max(0.0, told_at - time.monotonic()))

    def handle_gossip(self, gossip: Gossip, member: str, *, is_local: bool) -> Gossip:
        """Merge the gossip that `member` sent, and return the reply. This is the server's side of an exchange."""
        with self._changed:
            if not gossip.HasField("sender"):
                self._client_heard_at = time.monotonic()
            self._state.merge(gossip, member, is_local=is_local)
            self._update()
            if gossip.sender.id not in self._live_contacts() and not gossip.sender.stopped:  # It may be back.
                for address in self._contacts.keys() & set(gossip.sender.addresses):
                    self._contacts[address].wake.set()
        if not gossip.HasField("sender"):  # For servers, which ask far more often, the upkeep's is fresh enough.
            self._refresh_description()
        return self._build_gossip(gossip.list_serial, gossip.holdings_digest)

    def close(self) -> None:
        """Save what was learnt, stop polling and browsing, and close every link."""
        with suppress(LexmeshError, OSError):  # A short command would be gone before its upkeep had run.
            if not self._closed.is_set() and self._has_synced and self._reaches_any() and self._renew_due():
                self.sync(thorough=False)
        self._save()
        self._closed.set()
        self._upkeep_due.set()
        if self._browser:
            self._browser.close()
        with self._changed:
            for contact in self._contacts.values():
                contact.wake.set()
                if contact.link:
                    contact.link.retire(at_once=True)

    def _reaches_any(self) -> bool:
        return any(peer.link for peer in self.known())

    def _live_contacts(self) -> dict[str, _Contact]:
        return {contact.node_id: contact for contact in reversed(self._contacts.values()) if contact.is_live}

    def _wake_pollers(self) -> None:
        self._upkeep_due.set()
        with self._changed:
            for contact in self._contacts.values():
                contact.wake.set()

    def _await_round(self, since: float, *, thorough: bool) -> None:
        give_up_at = time.monotonic() + SYNC_S
        with self._changed:
            while (now := time.monotonic()) < give_up_at:
                nodes, live = self._state.view.nodes, self._live_contacts()
                heard = [node for id, node in nodes.items() if id in live and live[id].tried_at > since]
                # A server with several addresses need answer on only one. One that has left need not answer.
                awaited = set(self._contacts)
                if heard:
                    running = {address for node in nodes.values() if not node.stopped for address in node.addresses}
                    awaited &= self.seeds | self._announced | running
                    awaited -= {address for node in heard for address in node.addresses}
                is_done = all(self._contacts[address].tried_at > since for address in awaited)
                lagging = self._lacking_holdings(live.values())
                if is_done and not lagging and (now >= self._browsed_at or (heard and not thorough)):
                    break
                for contact in lagging:
                    contact.wake.set()
                check_deadline()
                self._changed.wait(MIN_INTERVAL_S)
        self._has_synced = True

    def _lacking_holdings(self, contacts: Iterable[_Contact]) -> list[_Contact]:
        """Return those of `contacts` that may not know every holding that this process does, and so overlook one."""
        complete = (b"", self._state.holdings.digest)
        return [contact for contact in contacts if contact.link and contact.link.holdings_digest not in complete]

    def _on_announced(self, addresses: set[str]) -> None:
        with self._changed:
            self._announced = set(filter(self._state.may_try, addresses))
            self._update()

    def _is_dead(self, node: Description) -> bool:
        """Tell whether every address of `node` has been tried in vain."""
        contacts = (self._contacts.get(address) for address in set(node.addresses) - self._local_addresses)
        return node.id not in self._live_contacts() and all(contact and contact.tried_at for contact in contacts)

    def _gossiped(self) -> set[str]:
        nodes = self._state.view.nodes.values() if self._explore else ()
        return {address for node in nodes if not self.membership.is_revoked(node.member) for address in node.addresses}

    def _update(self) -> None:
        """Bring the contacts in line with the view, and wake whoever waits for news."""
        self._state.stop_revoked()
        if self._unreached:
            met = {address for node in self._state.view.nodes.values() for address in node.addresses}
            met |= self._local_addresses | {address for address, contact in self._contacts.items() if contact.is_live}
            self._unreached = set() if self._state.knows_other_members() else self._unreached - met
        if self._live_contacts():
            self._remembered -= {address for address, contact in self._contacts.items() if contact.tried_at}
        wanted = self.seeds | ((self._announced | self._remembered | self._gossiped()) - self._local_addresses)
        for address in self._contacts.keys() - wanted:
            self._contacts.pop(address).wake.set()
        for address in () if self._closed.is_set() else sorted(wanted - self._contacts.keys()):
            contact = self._contacts[address] = _Contact(address)
            threading.Thread(target=self._poll_peer, args=[contact], name=f"peer {address}", daemon=True).start()
        if self._checked_digest != self._state.holdings.digest:
            self._state.record_removals()
            self._checked_digest = self._state.holdings.digest
            self._upkeep_due.set()
        # Only its own changes are urgent. Were every process to pass on the others', each would cost a full round.
        if self._spread_revisions != self._state.holdings.revisions_made:
            self._spread_revisions = self._state.holdings.revisions_made
            self._wake_pollers()
        self._changed.notify_all()

    def _keep_up(self) -> None:
        """Notice what has changed on this machine, save what was learnt, and as the admin renew certificates."""
        while not self._closed.is_set():
            self._upkeep_due.clear()
            try:
                self.membership.refresh()
                self._refresh_description()
                with self._changed:
                    self._state.record_removals()
                    # A client that reaches nobody cannot tell who is dead, nor whether its member list is the newest.
                    is_informed = self._has_synced and bool(self._describe or self._live_contacts())
                    if is_informed:
                        self._state.prune(self._is_dead)
                    self._update()
                self._save()
                if is_informed:
                    self._renew_due()
            except (LexmeshError, OSError) as error:
                logs.event(logging.WARNING, "upkeep failed", error=type(error).__name__)
                self._closed.wait(EXCHANGE_INTERVAL_S)
            self._closed.wait(MIN_INTERVAL_S / 4)
            self._upkeep_due.wait(UPKEEP_INTERVAL_S)

    def _renew_due(self) -> bool:
        """If this account is the admin, renew the certificates that are due. Tell whether there were any."""
        if renewed := admin.renew_due(self.membership):
            logs.event(logging.INFO, "certificates renewed", members=renewed)
            self._wake_pollers()
        return bool(renewed)

    def _refresh_description(self) -> None:
        with self._describing:  # Or an older description could overtake a newer one.
            if self._describe:
                description = self._describe()
                with self._changed:
                    description.unreached[:] = self.unreached()
                    self._state.describe_self(description, self._is_dead)
                    self._update()

    def _save(self) -> None:
        with self._saving:
            with self._changed:
                summary = self._state.summary()
                if summary == self._saved_summary or not self._explore or self._closed.is_set():
                    return
                news = self._state.to_save()
            try:
                save_view(self.membership, news)
            except TimeoutError:
                return  # The next turn of the upkeep tries again.
            except (OSError, LexmeshError) as error:  # A full or read-only disk must not stop the calls.
                logs.event(logging.WARNING, "view not saved", error=type(error).__name__)
            self._saved_summary = summary

    def _poll_peer(self, contact: _Contact) -> None:
        while not self._closed.is_set() and self._contacts.get(contact.address) is contact:
            contact.wake.clear()
            began, had_link = time.monotonic(), contact.link is not None
            try:
                self._exchange(contact)
            except LexmeshError as error:
                self._mark_lost(contact, error)
                if had_link and time.monotonic() - began < MIN_INTERVAL_S:
                    continue  # Only the connection may be broken, and a restarted server be there already.
            with self._changed:
                contact.tried_at = began
                self._update()
                stretch = max(1, len(self._live_contacts()) / FULL_RATE_PEERS) if self._local_addresses else 1
            self._closed.wait(MIN_INTERVAL_S * stretch)
            contact.wake.wait((EXCHANGE_INTERVAL_S - MIN_INTERVAL_S) * stretch)
        if contact.link:
            contact.link.retire()

    def _exchange(self, contact: _Contact) -> None:
        self.membership.refresh()
        is_new = not contact.is_live
        link = contact.link if contact.link and not is_new else Link(self.membership, contact.address)
        try:
            gossip = self._build_gossip(link.list_serial, link.holdings_digest)
            sent = time.perf_counter()
            reply = link.call(EXCHANGE, gossip, CONTROL_TIMEOUT_S)
        except LexmeshError:
            link.retire(at_once=self.membership.is_revoked(link.member))
            raise
        round_trip_s = time.perf_counter() - sent
        self.membership.accept(reply.members)
        with self._changed:
            contact.link, contact.node_id, contact.problem = link, reply.sender.id, None
            contact.round_trip_s = round_trip_s
            link.list_serial, link.holdings_digest = reply.list_serial, reply.holdings_digest
            self._state.merge(reply, link.member, is_local=is_loopback(contact.address), reached_at=contact.address)
        if is_new:
            logs.event(logging.INFO, "peer found", address=link.address, member=self.membership.name_of(link.member))

    def _mark_lost(self, contact: _Contact, problem: LexmeshError) -> None:
        node = self._state.view.nodes.get(contact.node_id)
        if contact.link and node and not node.stopped and not self._closed.is_set():
            logs.event(logging.WARNING, "peer lost", address=contact.address, error=type(problem).__name__)
        with self._changed:
            contact.link, contact.problem = None, problem

    def _build_gossip(self, list_serial: int, holdings_digest: bytes) -> Gossip:
        with self._changed:
            return self._state.gossip(list_serial, holdings_digest)
