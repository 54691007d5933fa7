"""What a mesh has lost, and which services that breaks."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from lexmesh_core.contracts import ANTONYMS, ENTAILMENT, LOOKUPS, PARAPHRASES, PARSER, AnyContract, reachable
from lexmesh_core.errors import MembershipError
from lexmesh_protos.v1.node_pb2 import DescribeResponse as Description
from lexmesh_services.mesh.discovery.catalogue import describe_loss, mesh_resources
from lexmesh_services.mesh.discovery.peers import Peers
from lexmesh_services.mesh.discovery.replicas import Replicas, Wanted, differences
from lexmesh_services.mesh.discovery.view import Peer
from lexmesh_services.mesh.security.admin import DAY_S
from lexmesh_services.mesh.security.membership import Membership, iso_date
from lexmesh_services.runtime.load import STALL_S
from lexmesh_services.runtime.registry import CONTRACTS

EXPIRY_NOTICE_S = 30 * DAY_S


class Problem(NamedTuple):
    """One loss, in one language."""

    service: str  # Where it is, or empty if it is in all.
    language: str
    summary: str  # It names no import, member or address, so anyone may read it.
    message: str  # With the cause and a remedy.
    breaks: list[str]  # The services whose calls fail or are degraded.

    def text(self, *, is_public: bool = False) -> str:
        breaks = f" This breaks: {', '.join(self.breaks)}." if self.breaks else ""
        return (self.summary if is_public else self.message) + breaks


def find_problems(servers: list[Peer], peers: Peers, caller: Peer | None = None) -> list[Problem]:
    """Return the problems of the mesh of `servers`, which include the stopped ones.

    With `caller`, they are those of that server's own calls, which it answers itself wherever it can.
    """
    membership, holdings = peers.membership, peers.holdings()
    running = [service for peer in ([caller] if caller else servers) if peer.is_alive for service in peer.node.services]
    problems = []
    for language in sorted({service.language for service in running}):
        replicas = Replicas(servers, Wanted(language))
        needs = _needs(replicas, language, caller)
        for contract in CONTRACTS.values():
            breaks = [service.name for service, called in needs.items() if contract in called]
            offering = replicas.offering(contract)
            chosen = [caller] if caller and caller in offering else replicas.of(contract)
            if caller and (address := caller.node.uses.get(contract.name)) and caller not in offering:
                link = peers.link_to(address)
                chosen = [Peer(Description(), address, link, 0.0 if link else None)]
            if breaks and (messages := _service_problem(replicas, contract, chosen, language, membership)):
                problems.append(Problem(contract.name, language, *messages, breaks))
            if contract is ANTONYMS:  # The paraphrases service reads these stores itself.
                breaks = [service.name for service, called in needs.items() if {ANTONYMS, PARAPHRASES} & called]
            resources = mesh_resources(servers, holdings, contract.name, language) if contract in LOOKUPS else {}
            for key, found in resources.items():
                if not found.servers and (key.imported or any(peer.is_alive for peer in offering)):
                    summary = f"The {contract.name} service has lost a resource."
                    problems.append(
                        Problem(
                            contract.name, language, summary, describe_loss(contract.name, found, membership), breaks
                        )
                    )
    try:
        membership.check(membership.id)
        if refusal := peers.refusal():  # A revoked member is not sent the list that says so.
            raise refusal
    except MembershipError as error:
        has_expired = membership.me.expires_at <= time.time()
        summary = "This server's certificate has expired." if has_expired else "The mesh refuses this server."
        problems.insert(
            0, Problem("", "", summary, str(error), list(dict.fromkeys(service.name for service in running)))
        )
    return problems


def expiry_warnings(membership: Membership) -> Iterator[str]:
    """Yield a warning for each member whose certificate ends within EXPIRY_NOTICE_S."""
    for member in membership.list.members:
        if not member.revoked and 0 < member.expires_at - time.time() < EXPIRY_NOTICE_S:
            remedy = (
                "To stay, it needs a new invitation."
                if member.temporary
                else "Have the admin run `lexmesh mesh renew`."
            )
            yield f"The certificate of {member.name} expires on {iso_date(member.expires_at)}. {remedy}"


def _needs(replicas: Replicas, language: str, caller: Peer | None) -> dict[AnyContract, set[AnyContract]]:
    """Return each service that runs in `language`, or only at `caller`, with itself and all that it calls."""
    judging = [caller] if caller and caller in replicas.offering(ENTAILMENT) else replicas.of(ENTAILMENT)
    judge_needs = [
        CONTRACTS[name]
        for peer in judging[:1]
        for offer in peer.node.services
        for judge in offer.judges
        if (offer.name, judge.name) == (ENTAILMENT.name, offer.default_judge)
        for name in judge.needs
        if name in CONTRACTS
    ]

    def is_expected(peer: Peer) -> bool:
        # A complex service takes any language, but is expected to work only in its own and in those that are parsed.
        is_own = any(offer.language == language for offer in peer.node.services)
        return peer.is_alive and caller in (None, peer) and (is_own or bool(replicas.offering(PARSER)))

    return {
        contract: reachable([contract], judge_needs)
        for contract in CONTRACTS.values()
        if any(map(is_expected, replicas.offering(contract)))
    }


def _service_problem(
    replicas: Replicas, contract: AnyContract, chosen: list[Peer], language: str, membership: Membership
) -> tuple[str, str] | None:
    """Return a summary and a message if the `chosen` servers of `contract` give no answer."""
    name = contract.name
    if alive := [peer for peer in chosen if peer.is_alive]:
        if not all(peer.is_stalled(name) for peer in alive):
            return None
        summary = f"Every worker of the {name} service is held by a call that is overdue or {STALL_S:.0f} s old."
        return summary, f"{summary} Wait, restart {', '.join(peer.address for peer in alive)}, or start a replica."
    summary = f"No {name} service answers for {language!r}."
    members = {membership.name_of(peer.node.member) for peer in chosen}
    lapses = [f"{member} is out: {lapse}." for member in sorted(members) if (lapse := membership.lapse_of(member))]
    return summary, " ".join([summary, *lapses, remedy_for(replicas, contract, chosen, language, membership.mesh)])


def remedy_for(replicas: Replicas, contract: AnyContract, chosen: list[Peer], language: str, mesh: str) -> str:
    """Say what to do when none of the `chosen` servers of `contract` answers."""
    if chosen and (unlike := [peer for peer in replicas.offering(contract) if peer.is_alive and peer not in chosen]):
        how = "; ".join(differences(replicas.variant(unlike[0], contract), replicas.variant(chosen[0], contract)))
        return (
            f"The one at {unlike[0].address} would answer differently ({how}). Start the one at {chosen[0].address} "
            f"again, or give it up with `lexmesh mesh forget {chosen[0].address} --mesh {mesh}`."
        )
    return f"Start one with `lexmesh serve {contract.name} --lang {language} --mesh {mesh}`."
