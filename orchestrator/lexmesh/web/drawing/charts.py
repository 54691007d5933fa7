"""The charts of an evaluation. Places are percentages of the plot, so the page decides its size."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from lexmesh.evaluation.metrics import Ablation
from lexmesh.results import Label, Verdict


class Curve(NamedTuple):
    """The precision-recall curve of finding the entailed pairs, when they are ranked by their probability."""

    points: list[tuple[float, float]]  # Recall and precision.
    chance: float  # The precision of guessing.
    verdicts: tuple[float, float] | None  # The recall and precision of the labels given, if any is ENTAILMENT.


class Bar(NamedTuple):
    """One bar of the ablation chart."""

    row: Ablation
    zero: float
    start: float
    length: float


def precision_recall(entailed: Sequence[bool], verdicts: Sequence[Verdict]) -> Curve:
    """Return the curve of `verdicts`, where `entailed` gives the gold label of each."""
    from sklearn.metrics import precision_recall_curve

    ranking = [verdict.probabilities[Label.ENTAILMENT] for verdict in verdicts]
    precisions, recalls, _ = precision_recall_curve(entailed, ranking)
    precisions[-1] = precisions[-2]  # At no recall, scikit-learn puts a precision of 1 that nothing measured.
    points = dict.fromkeys(zip(map(_percent, recalls), map(_percent, precisions), strict=True))
    hits = [
        is_entailed
        for is_entailed, verdict in zip(entailed, verdicts, strict=True)
        if verdict.label == Label.ENTAILMENT
    ]
    operating_point = (_percent(sum(hits) / sum(entailed)), _percent(fmean(hits))) if hits else None
    return Curve(list(points), _percent(fmean(entailed)), operating_point)


def ablation_bars(rows: Sequence[Ablation]) -> list[Bar]:
    """Return a bar for each row, the greatest contribution first. A harmful component has its bar left of zero."""
    ends = [0.0, *(row.contribution for row in rows)]
    low, span = min(ends), max(ends) - min(ends) or 1
    return [
        Bar(row, *(_percent(part / span) for part in (-low, min(row.contribution, 0) - low, abs(row.contribution))))
        for row in sorted(rows, key=lambda row: -row.contribution)
    ]


def _percent(share: float) -> float:
    return round(float(share) * 100, 1)
