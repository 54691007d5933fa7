"""Calling services in other processes: spreading calls over replicas, and failing over."""

import itertools
import logging
import random
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from lexmesh_core import deadlines
from lexmesh_core.contracts import AnyContract, Contract, Request, Response
from lexmesh_core.deadlines import check_deadline, deadline, seconds_left
from lexmesh_core.errors import (
    DeadlineError,
    LexmeshError,
    MembershipError,
    OverloadedError,
    UnavailableError,
    UnservedLanguageError,
)
from lexmesh_services.mesh.discovery.peers import Peers
from lexmesh_services.mesh.discovery.problems import remedy_for
from lexmesh_services.mesh.discovery.replicas import Replicas, Variant, Wanted
from lexmesh_services.mesh.discovery.view import Peer
from lexmesh_services.mesh.rpc.links import Link
from lexmesh_services.mesh.rpc.status import UnreachableError
from lexmesh_services.runtime import logs
from lexmesh_services.runtime.load import MAX_ADMITTED
from lexmesh_services.runtime.slots import Slots

DISCOVERY_WAIT_S = 4.0  # How long a call waits for a service that nobody offers.
MAX_WAIT_SHARE = 0.7  # Of the time left, so that the error gets back to the first caller before its deadline.
SKIP_LOST_S = 30.0  # For this long, calls that can do without a lost service do not wait for it again.
MAX_FAILURES = 3  # Of one server under one call. More, and the call itself may be what breaks it.
MAX_CALLS_OUT = MAX_ADMITTED // 2  # To one service, so that one process never fills a server's queue.
FIRST_BACKOFF_S, MAX_BACKOFF_S = 0.05, 1.0


class NoAnswerError(UnavailableError):
    """No server took the call. It has no message: the caller, which knows what was wanted, words one."""


class Remote:
    """Calls a service at the address that `use` gives for it, or else at any of its replicas."""

    def __init__(self, peers: Peers, use: Mapping[str, str], timeout_s: float) -> None:
        self.peers = peers
        self.use = use
        self._timeout_s = timeout_s
        self._turns: defaultdict[str, itertools.count[int]] = defaultdict(
            lambda: itertools.count(time.time_ns() // 1000)
        )
        self._slots: dict[str, Slots] = {}
        self._given_up_at: dict[str, float] = {}

    def call(self, contract: Contract[Request, Response], request: Request) -> Response:
        """Send `request` to a server of `contract` in the request's language, and return the response."""
        wanted = Wanted.of(request)

        def find() -> Sequence[Link]:
            if pinned_address := self.use.get(contract.name):
                return list(filter(None, [self.peers.link_to(pinned_address)]))
            servers = [peer for peer in self.choose(contract, wanted)[1] if peer.link]
            moving = [peer for peer in servers if not peer.is_stalled(contract.name)]
            return [peer.link for peer in moving or servers if peer.link]

        is_optional = getattr(request, "allow_degraded", False) or self._is_unserved(contract, wanted)
        try:
            return self.call_any(find, contract, request, f"{contract.name} {wanted.language}", is_optional=is_optional)
        except NoAnswerError:
            raise self._unavailable_error(contract, wanted) from None

    def choose(self, contract: AnyContract, wanted: Wanted) -> tuple[Replicas, list[Peer]]:
        """Return the mesh's servers, and those of them, dead or alive, that may answer a call."""
        servers = Replicas([*self.peers.known(), *self.peers.local()], wanted)
        if pinned_address := self.use.get(contract.name):
            return servers, [peer for peer in servers.offering(contract) if pinned_address in peer.node.addresses]
        return servers, servers.of(contract, lambda variant: self.prefers(variant, wanted))

    def prefers(self, variant: Variant, wanted: Wanted) -> bool:
        """Tell whether servers of `variant` come before others."""
        return True

    def call_any(
        self,
        find: Callable[[], Sequence[Link]],
        contract: Contract[Request, Response],
        request: Request,
        purpose: str,
        *,
        is_optional: bool = False,
    ) -> Response:
        """Call the links that `find` returns in turn, until one answers.

        Calls change nothing, so retries are safe. Busy servers are tried until the deadline.
        Raise `NoAnswerError` if no server answers in time.
        """
        membership = self.peers.membership
        membership.check(membership.id)
        has_given_up = time.monotonic() - self._given_up_at.get(purpose, -SKIP_LOST_S) < SKIP_LOST_S
        wait_s = 0.0 if is_optional and has_given_up else DISCOVERY_WAIT_S
        failures: defaultdict[str, int] = defaultdict(int)
        slots = self._slots.setdefault(purpose, Slots(MAX_CALLS_OUT))
        give_up_at, backoff_s = None, FIRST_BACKOFF_S
        refusal: OverloadedError | None = None
        with deadline(self._timeout_s), logs.request():
            while True:
                try:
                    with slots.holding():
                        links = [link for link in find() if failures[link.address] < MAX_FAILURES]
                        return _call_in_turn(self._round_robin(links, purpose), contract, request, failures)
                except DeadlineError as late:
                    raise refusal or late from None  # If the time went on waiting for a busy server, say that.
                except OverloadedError as busy:
                    if seconds_left() * MAX_WAIT_SHARE < backoff_s:
                        raise
                    refusal = busy
                    deadlines.sleep(random.uniform(backoff_s / 2, backoff_s))  # At random, or callers return at once.
                    give_up_at, backoff_s = None, min(2 * backoff_s, MAX_BACKOFF_S)
                    continue
                except NoAnswerError:
                    check_deadline()
                now = time.monotonic()
                give_up_at = give_up_at or now + min(wait_s, seconds_left() * MAX_WAIT_SHARE)
                if now >= give_up_at:
                    self._given_up_at[purpose] = now
                    raise NoAnswerError
                self.peers.wait_for_update(give_up_at - now)

    def _is_unserved(self, contract: AnyContract, wanted: Wanted) -> bool:
        """Tell whether the mesh has that basic service, and no server that ever had it in the wanted language."""
        if not contract.is_basic or contract.name in self.use:
            return False
        offers = (offer for peer in (*self.peers.known(), *self.peers.local()) for offer in peer.node.services)
        languages = {offer.language for offer in offers if offer.name == contract.name}
        return bool(languages) and wanted.language not in languages

    def _round_robin(self, links: list[Link], purpose: str) -> list[Link]:
        first = next(self._turns[purpose]) % len(links) if links else 0
        return links[first:] + links[:first]

    def _unavailable_error(self, contract: AnyContract, wanted: Wanted) -> LexmeshError:
        service, membership = contract.name, self.peers.membership
        servers, chosen = self.choose(contract, wanted)
        unlike = [peer for peer in servers.offering(contract) if peer.link and peer not in chosen]
        listed = [peer for peer in chosen if unlike or not peer.node.stopped]
        addresses = [self.use[service]] if service in self.use else list(dict.fromkeys(peer.address for peer in listed))
        problems = self.peers.problems(addresses or self.peers.seeds)
        refusals = (problem for problem in problems if isinstance(problem, MembershipError))
        if refusal := next(refusals, None) or self.peers.refusal():
            return MembershipError(f"No {service} service can be called. {refusal}")
        where = f"at {', '.join(addresses)}" if addresses else f"for language {wanted.language!r}"
        pinned = service in self.use
        remedy = remedy_for(servers, contract, [] if pinned else chosen, wanted.language, membership.mesh)
        kind = UnservedLanguageError if self._is_unserved(contract, wanted) else UnavailableError
        return kind(" ".join([f"No {service} service answers {where}.", *map(str, problems[:1]), remedy]))


def _call_in_turn(
    links: list[Link], contract: Contract[Request, Response], request: Request, failures: defaultdict[str, int]
) -> Response:
    """Return the first response of `links`, and count their `failures`. If any was busy and none answers, say so."""
    error: LexmeshError = NoAnswerError()
    for link in links:
        check_deadline()
        try:
            return link.call(contract, request, seconds_left())
        except OverloadedError as busy:
            error = busy
        except UnreachableError:
            logs.event(logging.WARNING, "failing over", service=contract.name, address=link.address)
            failures[link.address] += 1
            link.retire()
    raise error
