"""What a mesh has lost, and which services that breaks."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lexmesh_core.contracts import ANTONYMS, ENTAILMENT, LOOKUPS, PARAPHRASES, PARSER, AnyContract, reachable
from lexmesh_core.errors import MembershipError
from lexmesh_protos.v1.node_pb2 import DescribeResponse as Description
from lexmesh_services.mesh.discovery.catalogue import (
    describe_loss,
    describe_unreached,
    holders_of,
    mesh_resources,
)
from lexmesh_services.mesh.discovery.peers import Peers
from lexmesh_services.mesh.discovery.replicas import Replicas, Wanted, differences
from lexmesh_services.mesh.discovery.view import Peer, ServiceKey
from lexmesh_services.mesh.security.admin import DAY_S
from lexmesh_services.mesh.security.membership import Membership, iso_date
from lexmesh_services.nlp.listing import series
from lexmesh_services.runtime.load import STALL_S
from lexmesh_services.runtime.registry import CONTRACTS

EXPIRY_NOTICE_S = 30 * DAY_S


class Problem(NamedTuple):
    """One cause of failures, such as a dead server, with all that it breaks."""

    summary: str  # It names no import, member or address, so anyone may read it.
    message: str  # With the cause and a remedy.
    broken: list[ServiceKey]  # The services whose calls fail or are degraded.
    judges: Sequence[str] = ()  # Those that fail although the default one works.

    @property
    def breaks(self) -> list[str]:
        return [*dict.fromkeys(name for name, _ in self.broken), *(f"the {judge} judge" for judge in self.judges)]

    def text(self, *, is_public: bool = False) -> str:
        breaks = f" This breaks: {', '.join(self.breaks)}." if self.breaks else ""
        return (self.summary if is_public else self.message) + breaks


class _Service(NamedTuple):
    """One service in one language, with the servers that are to answer for it and what depends on it."""

    contract: AnyContract
    language: str
    replicas: Replicas
    chosen: list[Peer]
    needs: Mapping[AnyContract, set[AnyContract]]

    def dependants(self, *also: AnyContract) -> list[ServiceKey]:
        return [
            (caller.name, self.language) for caller, called in self.needs.items() if {self.contract, *also} & called
        ]


def find_problems(servers: list[Peer], peers: Peers, caller: Peer | None = None) -> list[Problem]:
    """Return the problems of the mesh of `servers`, which include the stopped ones.

    With `caller`, they are those of that server's own calls, which it answers itself wherever it can.
    """
    present = [caller] if caller else [peer for peer in servers if not peer.node.stopped]
    services = [
        service
        for language in sorted({offer.language for peer in present for offer in peer.node.services})
        for service in _services(servers, peers, language, caller)
    ]
    return [
        *_refusals([peer for peer in present if peer.is_alive], peers),
        *_outages(services, peers.membership),
        *_lost_resources(services, servers, peers),
        *_unreached(services),
    ]


def server_warnings(peers: Peers) -> Iterator[str]:
    """Yield what the admin of a server should know, although it breaks nothing."""
    membership = peers.membership
    if membership.others and not (peers.seeds or peers.knows_other_members()):
        yield (
            f"This server has met no other member of the mesh {membership.mesh}, so it answers without their imports. "
            "If they run servers, mDNS does not reach them: restart it with --peer HOST:PORT."
        )
    yield from expiry_warnings(membership)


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


def _services(servers: list[Peer], peers: Peers, language: str, caller: Peer | None) -> Iterator[_Service]:
    replicas = Replicas(servers, Wanted(language))
    needs = _needs(replicas, language, caller)
    for contract in CONTRACTS.values():
        if caller and caller in replicas.offering(contract):
            chosen = [caller]
        elif caller and (address := caller.node.uses.get(contract.name)):
            link = peers.link_to(address)
            chosen = [Peer(Description(), address, link, 0.0 if link else None)]
        else:
            chosen = replicas.of(contract)
        yield _Service(contract, language, replicas, chosen, needs)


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


def _refusals(running: list[Peer], peers: Peers) -> Iterator[Problem]:
    membership = peers.membership
    try:
        membership.check(membership.id)
        if refusal := peers.refusal():  # A revoked member is not sent the list that says so.
            raise refusal
    except MembershipError as error:
        has_expired = membership.me.expires_at <= time.time()
        summary = "This server's certificate has expired." if has_expired else "The mesh refuses this server."
        broken = [(offer.name, offer.language) for peer in running for offer in peer.node.services]
        yield Problem(summary, str(error), broken)


def _outages(services: list[_Service], membership: Membership) -> Iterator[Problem]:
    """Yield a problem for each service that is stalled, and one for all that have lost the same servers."""
    by_servers = defaultdict(list)
    for service in services:
        name, chosen = service.contract.name, service.chosen
        alive = [peer for peer in chosen if peer.is_alive]
        if not alive and (service.dependants() or any(not peer.node.stopped for peer in chosen)):
            by_servers[tuple(sorted({peer.address for peer in chosen}))].append(service)
        elif alive and all(peer.is_stalled(name) for peer in alive) and service.dependants():
            summary = f"Every worker of the {name} service is held by a call that is overdue or {STALL_S:.0f} s old."
            remedy = f"Wait, restart {', '.join(peer.address for peer in alive)}, or start a replica."
            yield Problem(summary, f"{summary} {remedy}", service.dependants())
    for addresses, lost in by_servers.items():
        names = list(dict.fromkeys(service.contract.name for service in lost))
        languages = list(dict.fromkeys(service.language for service in lost))
        summary = f"No {series(names, 'or')} service answers for {series(list(map(repr, languages)), 'or')}."
        members = sorted({membership.name_of(peer.node.member) for peer in lost[0].chosen})
        sentences = [summary]
        sentences += [f"{'It' if len(names) == 1 else 'They'} ran at {series(addresses)}."] if addresses else []
        sentences += [f"{member} is out: {lapse}." for member in members if (lapse := membership.lapse_of(member))]
        unlike = (_unlike_remedy(each.replicas, each.contract, each.chosen, membership.mesh) for each in lost)
        sentences.append(next(filter(None, unlike), None) or _start_remedy(names, languages, membership.mesh))
        broken = _in_order(key for service in lost for key in service.dependants())
        yield Problem(summary, " ".join(sentences), broken, _judges_needing(lost, broken))


def _judges_needing(lost: list[_Service], broken: list[ServiceKey]) -> list[str]:
    """Return the judges that call any of the `lost` services, unless entailment is `broken` whatever its judge."""
    needing = (
        judge.name
        for service in lost
        if ENTAILMENT in service.needs and (ENTAILMENT.name, service.language) not in broken
        for peer in service.replicas.of(ENTAILMENT)
        for offer in peer.node.services
        for judge in offer.judges
        if service.contract in reachable([ENTAILMENT], [CONTRACTS[name] for name in judge.needs if name in CONTRACTS])
    )
    return list(dict.fromkeys(needing))


def _lost_resources(services: list[_Service], servers: list[Peer], peers: Peers) -> Iterator[Problem]:
    """Yield one problem for all the resources that have lost the same holders."""
    by_holders, holdings = defaultdict(list), peers.holdings()
    for service in (service for service in services if service.contract in LOOKUPS):
        is_served = any(peer.is_alive for peer in service.replicas.offering(service.contract))
        for key, found in mesh_resources(servers, holdings, service.contract.name, service.language).items():
            if not found.servers and (key.imported or is_served):
                by_holders[holders_of(found, peers.membership)].append((service, found))
    for losses in by_holders.values():
        names = list(dict.fromkeys(service.contract.name for service, _ in losses))
        message = describe_loss([(service.contract.name, found) for service, found in losses], peers.membership)
        broken = _in_order(
            key
            for service, _ in losses  # The paraphrases service reads the stores of antonyms itself.
            for key in service.dependants(*[PARAPHRASES] * (service.contract is ANTONYMS))
        )
        yield Problem(f"A resource of {series(names)} is lost.", message, broken)


def _unreached(services: list[_Service]) -> Iterator[Problem]:
    """Yield a problem for the lookup servers that have never reached the same peers."""
    by_seeds: defaultdict[tuple[str, ...], list[ServiceKey]] = defaultdict(list)
    for service in (service for service in services if service.contract in LOOKUPS):
        for peer in (peer for peer in service.chosen if peer.is_alive and peer.node.unreached):
            by_seeds[tuple(peer.node.unreached)] += service.dependants()
    for seeds, broken in by_seeds.items():
        yield Problem("A server has not yet reached its mesh.", describe_unreached(seeds), _in_order(broken))


def _in_order(keys: Iterable[ServiceKey]) -> list[ServiceKey]:
    return sorted(set(keys), key=lambda key: (list(CONTRACTS).index(key[0]), key[1]))


def remedy_for(replicas: Replicas, contract: AnyContract, chosen: list[Peer], language: str, mesh: str) -> str:
    """Say what to do when none of the `chosen` servers of `contract` answers."""
    return _unlike_remedy(replicas, contract, chosen, mesh) or _start_remedy([contract.name], [language], mesh)


def _unlike_remedy(replicas: Replicas, contract: AnyContract, chosen: list[Peer], mesh: str) -> str:
    """Say why a server that answers does not stand in for the `chosen`, or return "" if none answers."""
    unlike = [peer for peer in replicas.offering(contract) if peer.is_alive and peer not in chosen]
    if not chosen or not unlike:
        return ""
    how = "; ".join(differences(replicas.variant(unlike[0], contract), replicas.variant(chosen[0], contract)))
    return (
        f"The one at {unlike[0].address} would answer differently ({how}). Start the one at {chosen[0].address} "
        f"again, or give it up with `lexmesh mesh forget {chosen[0].address} --mesh {mesh}`."
    )


def _start_remedy(services: list[str], languages: list[str], mesh: str) -> str:
    command = f"lexmesh serve {' '.join(services)} --lang {','.join(languages)} --mesh {mesh}"
    return f"Start {'one' if len(services) == 1 else 'them'} with `{command}`."
