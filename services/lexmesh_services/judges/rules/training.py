"""Fitting the parameters of the decision to labelled pairs."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from lexmesh_dbs.errors import InputError
from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, ENTAILMENT, UNKNOWN, Label
from lexmesh_services.judges.rules.case import Case
from lexmesh_services.judges.rules.decision import Parameters, Veto, find_veto, prior
from lexmesh_services.judges.rules.features import features
from lexmesh_services.judges.rules.findings import RULES, Objections

LEAST_OF_EACH_KIND = 5
REGULARISATION = 0.05  # Chosen by cross-validation on the RTE development sets.
LEAST_PRECISION = 0.7  # For a rule to veto distant pairs, where the classifier would otherwise weigh it.
PRIOR_PAIRS = 20  # What the prior of a veto counts for. Most kinds occur only a few times in 2,000 pairs.

_LABELS = (ENTAILMENT, CONTRADICTION, UNKNOWN)


class Labelled(NamedTuple):
    case: Case
    found: Objections
    labels: frozenset[Label]

    @property
    def is_entailed(self) -> bool:
        return ENTAILMENT in self.labels


def fit(examples: Sequence[Labelled]) -> Parameters:
    trusted = [rule for rule in RULES if _precision(rule, examples) >= LEAST_PRECISION]

    def vetoes(threshold: float) -> list[Veto | None]:
        return [find_veto(one.case, one.found, trusted, threshold) for one in examples]

    def right_vetoes(threshold: float) -> int:
        pairs = zip(vetoes(threshold), examples, strict=True)
        return sum(1 if veto.label in one.labels else -1 for veto, one in pairs if veto and len(one.labels) == 1)

    contradiction_threshold = max((1.0, 0.9, 0.8, 0.7), key=right_vetoes)
    vetoed = vetoes(contradiction_threshold)
    rest = [one for one, veto in zip(examples, vetoed, strict=True) if veto is None]
    entailed = np.array([one.is_entailed for one in rest])
    if min(entailed.sum(), len(rest) - entailed.sum()) < LEAST_OF_EACH_KIND:
        raise InputError(
            f"Training needs at least {LEAST_OF_EACH_KIND} entailed and {LEAST_OF_EACH_KIND} other pairs that no "
            f"rule settles, and these have {entailed.sum():.0f} and {len(rest) - entailed.sum():.0f}. Add more pairs."
        )

    rows = [features(one.case, one.found) for one in rest]
    scaler = StandardScaler()
    matrix = scaler.fit_transform([list(row.values()) for row in rows])
    classifier = LogisticRegression(C=REGULARISATION).fit(matrix, entailed)
    weights = classifier.coef_[0] / scaler.scale_
    scores = classifier.predict_proba(matrix)[:, 1]
    three_way = [one for one in rest if len(one.labels) == 1 and not one.is_entailed]
    return Parameters(
        weights={name: round(float(weight), 4) for name, weight in zip(rows[0], weights, strict=True)},
        bias=round(float(classifier.intercept_[0] - weights @ scaler.mean_), 4),
        entailment_threshold=max((0.5, 0.45, 0.55), key=lambda cut: np.sum((scores >= cut) == entailed)),
        contradiction_threshold=contradiction_threshold,
        trusted=trusted,
        outcomes=_outcomes(vetoed, examples),
        contradiction_share=round(
            (sum(CONTRADICTION in one.labels for one in three_way) + 1) / (len(three_way) + 5), 3
        ),
    )


def _precision(rule: str, examples: Sequence[Labelled]) -> float:
    """How often a distant pair is not entailed when `rule` is sure that it is not. A new rule starts trusted."""
    hits = [
        not one.is_entailed
        for one in examples
        if not one.case.is_close and any(objection.is_sure for objection in one.found.get(rule, ()))
    ]
    return fmean([*hits, True])


def _outcomes(vetoes: Sequence[Veto | None], examples: Sequence[Labelled]) -> dict[str, list[float]]:
    counts: defaultdict[str, list[np.ndarray]] = defaultdict(list)
    for veto, example in zip(vetoes, examples, strict=True):
        if veto:
            expected = np.array(prior(veto.label))
            allowed = expected * [label in example.labels for label in _LABELS]
            if not counts[veto.kind]:
                counts[veto.kind] += [expected] * PRIOR_PAIRS
            counts[veto.kind].append(allowed / allowed.sum())
    return {kind: np.mean(counts[kind], axis=0).round(3).tolist() for kind in sorted(counts)}
