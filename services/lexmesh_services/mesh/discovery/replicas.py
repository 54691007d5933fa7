"""Finding replicas: the servers that give a call the same answer."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from lexmesh_core.contracts import ENTAILMENT, LOOKUPS, AnyContract, language_holder
from lexmesh_protos.v1.node_pb2 import ServiceDescription
from lexmesh_services.mesh.discovery.view import Peer
from lexmesh_services.runtime.registry import CONTRACTS

# All that decides a server's answer, besides the lookup resources that the whole mesh shares.
# A key is a service that the call reaches and a trait of it. The trait "" only says that it is reached.
Variant = Mapping[tuple[str, str], str]

JUDGE, MODEL, TRAINING = "judge", "model", "training"
_ABSENT = "not installed"


class Wanted(NamedTuple):
    """What a request asks for."""

    language: str
    judge: str = ""
    model: str = ""

    @classmethod
    def of(cls, request: Any) -> "Wanted":
        holder = language_holder(request)
        return cls(holder.language, getattr(request, "judge", ""), getattr(holder, "model", ""))


class Replicas:
    """Chooses among `peers`, which include the dead and the stopped, or losing one would silently change answers.

    Of servers that differ, the choice is one that has what was asked for, and then the one that came first.
    """

    def __init__(self, peers: Iterable[Peer], wanted: Wanted) -> None:
        self._peers, self._wanted = list(peers), wanted
        self._offers: dict[str, dict[str, tuple[Peer, ServiceDescription]]] = {}
        for peer in self._peers:
            for offer in peer.node.services:
                if not (contract := CONTRACTS.get(offer.name)):
                    continue
                if not contract.is_basic or offer.language == wanted.language:
                    self._offers.setdefault(offer.name, {})[peer.node.id] = peer, offer
        self._variants: dict[tuple[str, str, str], Variant] = {}
        self._choices: dict[tuple[str, str], Peer | None] = {}

    def offering(self, contract: AnyContract) -> list[Peer]:
        """Return every server of `contract` in the wanted language."""
        return [peer for peer, _ in self._offers.get(contract.name, {}).values()]

    def of(self, contract: AnyContract, prefer: Callable[[Variant], bool] | None = None) -> list[Peer]:
        """Return the chosen server and those that answer as it does. A variant that `prefer` accepts comes first."""
        offering = self.offering(contract)
        if len(offering) < 2:
            return offering
        chosen = min(offering, key=lambda peer: self._rank(peer, contract, self._wanted.judge, prefer))
        return [peer for peer in offering if self.variant(peer, contract) == self.variant(chosen, contract)]

    def variant(self, peer: Peer, contract: AnyContract) -> Variant:
        """Return what decides the answers of `contract` at `peer`. It is empty if `peer` does not offer that."""
        return self._variant(peer, contract, self._wanted.judge)

    def _variant(self, peer: Peer, contract: AnyContract, judge: str) -> Variant:
        key = (peer.node.id, contract.name, judge)
        if key not in self._variants:
            self._variants[key] = {}  # Judges declare what they call, so a circle is possible.
            if found := self._offers.get(contract.name, {}).get(peer.node.id):
                self._variants[key] = self._resolve(*found, contract, judge)
        return self._variants[key]

    def _resolve(self, peer: Peer, offer: ServiceDescription, contract: AnyContract, judge: str) -> Variant:
        traits, calls = {"": "", **offer.traits}, contract.calls
        if contract.is_basic and contract not in LOOKUPS:
            traits[MODEL] = ", ".join(f"{resource.name} {resource.version}" for resource in offer.resources)
        if offer.judges:
            name = judge or offer.default_judge
            described = next((described for described in offer.judges if described.name == name), None)
            traits[JUDGE] = f"{name} {described.version}".strip() if described else _ABSENT
            if described:
                traits[TRAINING] = described.trained.get(self._wanted.language, "")
                if contract is ENTAILMENT:
                    calls = tuple(CONTRACTS[needed] for needed in described.needs if needed in CONTRACTS)
        variant = {(contract.name, trait): value for trait, value in traits.items()}
        for called in calls:
            passed = judge if called.takes_judge else ""
            if server := self._called_by(peer, called, passed):
                for trait, value in self._variant(server, called, passed).items():
                    if value not in (known := variant.setdefault(trait, value)):  # Reached by two ways that differ.
                        variant[trait] = f"{known} and {value}"
            elif address := peer.node.uses.get(called.name):
                variant[called.name, "address"] = address
        return variant

    def _called_by(self, peer: Peer, contract: AnyContract, judge: str) -> Peer | None:
        """Return the server that answers when `peer` calls `contract`: itself, the one it names, or the chosen one."""
        if peer.node.id in self._offers.get(contract.name, {}):
            return peer
        if address := peer.node.uses.get(contract.name):
            return next((server for server in self.offering(contract) if address in server.node.addresses), None)
        if (contract.name, judge) not in self._choices:
            self._choices[contract.name, judge] = min(
                self.offering(contract), key=lambda server: self._rank(server, contract, judge), default=None
            )
        return self._choices[contract.name, judge]

    def _rank(
        self, peer: Peer, contract: AnyContract, judge: str, prefer: Callable[[Variant], bool] | None = None
    ) -> tuple[object, ...]:
        variant, (_, offer) = self._variant(peer, contract, judge), self._offers[contract.name][peer.node.id]
        models = [value.rpartition(" ")[0] for (_, trait), value in variant.items() if trait == MODEL]
        return (
            _ABSENT in variant.values(),
            bool(self._wanted.model) and self._wanted.model not in models,
            prefer is not None and not prefer(variant),
            offer.since,
            sorted(variant.items()),
        )


def reached_by(variant: Variant) -> list[AnyContract]:
    """Return the services that a call reaches, itself included."""
    return [CONTRACTS[service] for service, trait in variant if not trait]


def digest_of(variant: Variant) -> str:
    """Return a short name for `variant`, which only replicas share."""
    return hashlib.sha256(repr(sorted(variant.items())).encode()).hexdigest()[:8]


def differences(variant: Variant, chosen: Variant) -> list[str]:
    """Describe how `variant` differs from `chosen`, as in "neural model: base 4f2a instead of large 9c01"."""
    shared = {contract.name for contract in reached_by(variant) if contract in reached_by(chosen)}
    described: dict[str, str] = {}
    for service, trait in dict.fromkeys([*variant, *chosen]):
        value, chosen_value = (side.get((service, trait)) or "none" for side in (variant, chosen))
        if value != chosen_value and (service in shared or trait == "address"):
            # The code, for one, differs in every service at once.
            name = f"{service} {trait}" if trait in (MODEL, "address") else trait
            described.setdefault(name, f"{name}: {value} instead of {chosen_value}")
    return list(described.values())
