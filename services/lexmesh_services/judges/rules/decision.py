"""From objections and features to a label, by two thresholds (Iftene, sections 3.3.4 and 3.6.1)."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, ENTAILMENT, UNKNOWN, Label
from lexmesh_services.judges.rules.case import Case
from lexmesh_services.judges.rules.features import features
from lexmesh_services.judges.rules.findings import Objection, Objections

THRESHOLD = "threshold"  # The name under which the classifier's decision is listed among the rules.


class Veto(NamedTuple):
    """An objection that settles a pair."""

    rule: str
    objection: Objection
    label: Label
    is_close: bool

    @property
    def kind(self) -> str:
        return f"{self.rule} {Label.Name(self.label)} {'close' if self.is_close else 'distant'}"


class Decision(NamedTuple):
    label: Label
    probabilities: dict[Label, float]
    veto: Veto | None
    score: float  # The classifier's probability of entailment.


@dataclass(frozen=True)
class Parameters:
    """What training fits."""

    weights: dict[str, float]
    bias: float
    entailment_threshold: float  # On the classifier's score.
    contradiction_threshold: float  # On how well the rest of the hypothesis fits around a clash.
    trusted: list[str]  # The rules that may veto a hypothesis which is not close to the text.
    outcomes: dict[str, list[float]]  # For each kind of veto, the shares of ENTAILMENT, CONTRADICTION, UNKNOWN.
    contradiction_share: float  # Among the other pairs that are not entailed.


def find_veto(case: Case, found: Objections, trusted: list[str], contradiction_threshold: float) -> Veto | None:
    """A clash is a contradiction only if nothing else sets the two apart: another ferry may have other seats."""
    sure = [(rule, objection) for rule, own in found.items() for objection in own if objection.is_sure]
    clashes = [(rule, objection) for rule, objection in sure if objection.label == CONTRADICTION]
    if len(sure) == len(clashes):
        for rule, objection in clashes:
            if case.support_apart_from(objection.node) >= contradiction_threshold:
                return Veto(rule, objection, CONTRADICTION, case.is_close)
    for rule, objection in sorted(sure, key=lambda item: item[1].label == CONTRADICTION):
        if case.is_close or rule in trusted:
            return Veto(rule, objection, UNKNOWN, case.is_close)
    return None


def decide(case: Case, found: Objections, parameters: Parameters) -> Decision:
    evidence = sum(parameters.weights.get(name, 0) * value for name, value in features(case, found).items())
    score = (1 + math.tanh((evidence + parameters.bias) / 2)) / 2  # The logistic function, safe from overflow.
    if veto := find_veto(case, found, parameters.trusted, parameters.contradiction_threshold):
        shares = parameters.outcomes.get(veto.kind) or prior(veto.label)
        return Decision(veto.label, dict(zip((ENTAILMENT, CONTRADICTION, UNKNOWN), shares, strict=True)), veto, score)
    contradiction = (1 - score) * parameters.contradiction_share
    probabilities = {ENTAILMENT: score, CONTRADICTION: contradiction, UNKNOWN: 1 - score - contradiction}
    return Decision(ENTAILMENT if score >= parameters.entailment_threshold else UNKNOWN, probabilities, None, score)


def prior(label: Label) -> list[float]:
    """What is expected of a kind of veto before training has seen any."""
    return [0.9 if one == label else 0.05 for one in (ENTAILMENT, CONTRADICTION, UNKNOWN)]
