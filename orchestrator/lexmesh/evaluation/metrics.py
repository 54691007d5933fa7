"""Scoring verdicts against gold labels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, NamedTuple

from lexmesh.evaluation.labels import Gold, is_three_way
from lexmesh.evaluation.second_opinion import SecondOpinionScores
from lexmesh.pairs import Pair
from lexmesh.results import DIGITS, Label, Result, Verdict

NOT_ENTAILMENT = "NOT_ENTAILMENT"
MODEL_RULE = "model"  # The finding that holds the neural model's own label.


@dataclass(frozen=True)
class ClassScores(Result):
    """The precision, recall and F1 of one label. `support` counts the pairs that have it as their gold label."""

    label: str
    precision: float
    recall: float
    f1: float
    support: int


@dataclass(frozen=True)
class Ablation(Result):
    """One row of the thesis's table 31."""

    without: str
    accuracy: float  # Two-way.
    contribution: float  # The full system's accuracy, less that.
    weighted_relevance: float  # The contribution as a share of the full system's accuracy.


@dataclass(frozen=True)
class Overrulings(Result):
    """How often one rule changed the model's label, and how often its label was then right."""

    rule: str
    count: int
    right: int


class Outcome(NamedTuple):
    """One pair with its gold label and the verdict on it."""

    pair: Pair
    gold: Gold
    verdict: Verdict


@dataclass(frozen=True)
class Report(Result):
    """The scores of one judge on a set of labelled pairs."""

    judge: str
    pairs: int
    two_way_accuracy: float
    three_way_accuracy: float | None  # None where the gold labels are two-way.
    two_way_interval: list[float]  # The 95% confidence interval of the accuracy, by Wilson's method.
    three_way_interval: list[float] | None
    average_precision: float | None  # Of ranking by the probability of entailment.
    classes: list[ClassScores]
    confusion: dict[str, dict[str, int]]  # By gold label, then by verdict.
    pairs_per_second: float | None  # None where the cache did part of the work.
    overrulings: list[Overrulings] = field(default_factory=list)
    ablation: list[Ablation] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list, repr=False)  # Of every pair. Not in the JSON.
    second_opinion: SecondOpinionScores | None = None

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in super().to_json().items() if name != "outcomes"}


def _rounded(figure: float) -> float:
    return round(float(figure), DIGITS)


def two_way_accuracy(verdicts: Sequence[Verdict], gold: Sequence[Gold]) -> float:
    """Return the share of verdicts that are right about entailed or not entailed."""
    pairs = zip(verdicts, gold, strict=True)
    return fmean((verdict.label == Label.ENTAILMENT) == (Label.ENTAILMENT in accepted) for verdict, accepted in pairs)


def interval(accuracy: float, pairs: int) -> list[float]:
    """Return the 95% Wilson confidence interval of an accuracy measured on `pairs` pairs."""
    from scipy.stats import binomtest

    return list(map(_rounded, binomtest(round(accuracy * pairs), pairs).proportion_ci(method="wilson")))


def ablation(component: str, accuracy: float, full: float) -> Ablation:
    """Return the row for `component`, given the accuracy without it and that of the `full` system."""
    figures = (accuracy, full - accuracy, (full - accuracy) / full if full else 0)
    return Ablation(component, *map(_rounded, figures))


def overrulings(verdicts: Sequence[Verdict], gold: Sequence[Gold]) -> list[Overrulings]:
    """Count the changes to the model's label, by rule. Two-way gold tells only of those to or from ENTAILMENT."""
    has_three = is_three_way(gold)
    outcomes = defaultdict(list)
    for verdict, accepted in zip(verdicts, gold, strict=True):
        labels = {verdict.label, *(finding.label for finding in verdict.rules if finding.rule == MODEL_RULE)}
        if len(labels) > 1 and (has_three or Label.ENTAILMENT in labels):
            rule = next(finding.rule for finding in verdict.rules if finding.decisive)
            outcomes[rule].append(verdict.label in accepted)
    return [Overrulings(rule, len(right), sum(right)) for rule, right in sorted(outcomes.items())]


def score(verdicts: Sequence[Verdict], gold: Sequence[Gold], seconds: float | None) -> Report:
    """Score `verdicts` against `gold`. `seconds` is the time they took, or None if it was not measured."""
    from sklearn import metrics

    has_three = is_three_way(gold)
    names: list[str] = list(Label) if has_three else [Label.ENTAILMENT, NOT_ENTAILMENT]
    predicted: list[str] = [verdict.label for verdict in verdicts]
    # Where either of two labels is right, the one that was given is taken for the gold one.
    expected: list[str] = [
        verdict.label if verdict.label in accepted else max(accepted)
        for verdict, accepted in zip(verdicts, gold, strict=True)
    ]
    if not has_three:
        predicted, expected = (
            [label if label in names else NOT_ENTAILMENT for label in side] for side in (predicted, expected)
        )
    matrix = metrics.confusion_matrix(expected, predicted, labels=names).tolist()
    by_class = zip(
        *metrics.precision_recall_fscore_support(expected, predicted, labels=names, zero_division=0), strict=True
    )

    entailed = [Label.ENTAILMENT in accepted for accepted in gold]
    ranking = [verdict.probabilities[Label.ENTAILMENT] for verdict in verdicts]
    two_way, three_way = two_way_accuracy(verdicts, gold), float(metrics.accuracy_score(expected, predicted))
    return Report(
        judge=verdicts[0].judge,
        pairs=len(verdicts),
        two_way_accuracy=two_way,
        three_way_accuracy=three_way if has_three else None,
        two_way_interval=interval(two_way, len(verdicts)),
        three_way_interval=interval(three_way, len(verdicts)) if has_three else None,
        average_precision=_rounded(metrics.average_precision_score(entailed, ranking)) if any(entailed) else None,
        classes=[
            ClassScores(name, _rounded(precision), _rounded(recall), _rounded(f1), int(support))
            for name, (precision, recall, f1, support) in zip(names, by_class, strict=True)
        ],
        confusion={name: dict(zip(names, row, strict=True)) for name, row in zip(names, matrix, strict=True)},
        pairs_per_second=round(len(verdicts) / seconds, 1) if seconds else None,
        overrulings=overrulings(verdicts, gold),
    )
