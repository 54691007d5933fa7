"""Calling services in other processes: spreading calls over replicas, and failing over."""

import itertools
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from lexmesh_core.contracts import Contract, Request, Response, language_holder
from lexmesh_core.deadlines import check_deadline, deadline, seconds_left
from lexmesh_core.errors import LexmeshError, MembershipError, OverloadedError, UnavailableError
from lexmesh_services.mesh.discovery.peers import Peers
from lexmesh_services.mesh.discovery.replicas import replicas
from lexmesh_services.mesh.rpc.links import Link
from lexmesh_services.mesh.rpc.status import UnreachableError
from lexmesh_services.runtime import logs

DISCOVERY_WAIT_S = 4.0  # How long a call waits for a service that nobody offers.
MAX_WAIT_SHARE = 0.7  # Of the time left, so that the error gets back to the first caller before its deadline.
SKIP_LOST_S = 30.0  # For this long, calls that can do without a lost service do not wait for it again.
MAX_FAILURES = 3  # Of one server under one call. More, and the call itself may be what breaks it.


class NoAnswerError(UnavailableError):
    """No server took the call. It has no message: the caller, which knows what was wanted, words one."""


class Remote:
    """Calls a service at the address that `use` gives for it, or else at any of its replicas."""

    def __init__(self, peers: Peers, use: Mapping[str, str], timeout_s: float) -> None:
        self.peers = peers
        self._use = use
        self._timeout_s = timeout_s
        self._turns: defaultdict[str, itertools.count[int]] = defaultdict(
            lambda: itertools.count(time.time_ns() // 1000)
        )
        self._given_up_at: dict[str, float] = {}

    def call(self, contract: Contract[Request, Response], request: Request) -> Response:
        """Send `request` to a server of `contract` in the request's language, and return the response."""
        language = language_holder(request).language
        pinned_address = self._use.get(contract.name)

        def find() -> Mapping[str, Link | None]:
            if pinned_address:
                return {pinned_address: self.peers.link_to(pinned_address)}
            servers = replicas(self.peers.all(), contract, language, getattr(request, "model", ""))
            return {peer.address: peer.link for peer in sorted(servers, key=lambda peer: peer.link is not None)}

        is_optional = getattr(request, "allow_degraded", False)
        try:
            return self.call_any(find, contract, request, f"{contract.name} {language}", is_optional=is_optional)
        except NoAnswerError:
            raise self._unavailable_error(contract.name, language, list(find())) from None

    def call_any(
        self,
        find: Callable[[], Mapping[str, Link | None]],
        contract: Contract[Request, Response],
        request: Request,
        purpose: str,
        *,
        is_optional: bool = False,
    ) -> Response:
        """Call the links that `find` returns in turn, until one answers.

        Calls change nothing, so retries are safe. Raise `NoAnswerError` if no server answers in time.
        """
        membership = self.peers.membership
        membership.check(membership.id)
        has_given_up = time.monotonic() - self._given_up_at.get(purpose, -SKIP_LOST_S) < SKIP_LOST_S
        wait_s = 0.0 if is_optional and has_given_up else DISCOVERY_WAIT_S
        failures: defaultdict[str, int] = defaultdict(int)
        give_up_at = None
        with deadline(self._timeout_s), logs.request():
            while True:
                links = [link for link in find().values() if link and failures[link.address] < MAX_FAILURES]
                busy = None
                for link in self._round_robin(links, purpose):
                    check_deadline()
                    try:
                        return link.call(contract, request, seconds_left())
                    except OverloadedError as error:
                        busy = error
                    except UnreachableError:
                        logs.event(logging.WARNING, "failing over", service=contract.name, address=link.address)
                        failures[link.address] += 1
                        link.retire()
                if busy:
                    raise busy
                now = time.monotonic()
                give_up_at = give_up_at or now + min(wait_s, seconds_left() * MAX_WAIT_SHARE)
                if now >= give_up_at:
                    self._given_up_at[purpose] = now
                    raise NoAnswerError
                self.peers.wait_for_update(give_up_at - now)

    def _round_robin(self, links: list[Link], purpose: str) -> list[Link]:
        first = next(self._turns[purpose]) % len(links) if links else 0
        return links[first:] + links[:first]

    def _unavailable_error(self, service: str, language: str, addresses: Sequence[str]) -> LexmeshError:
        problems = self.peers.problems(addresses or self.peers.seeds)
        refusals = (problem for problem in problems if isinstance(problem, MembershipError))
        if refusal := next(refusals, None) or self.peers.refusal():
            return MembershipError(f"No {service} service can be called. {refusal}")
        where = f"at {', '.join(addresses)}" if addresses else f"for language {language!r}"
        return UnavailableError(
            " ".join([f"No {service} service answers {where}.", *map(str, problems[:1])])
            + f" Start one with `lexmesh serve {service} --lang {language} --mesh {self.peers.membership.mesh}`."
        )
