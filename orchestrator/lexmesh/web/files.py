"""The self-contained pages of `entail --html` and `evaluate --html`."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from lexmesh.client import Client
from lexmesh.evaluation.metrics import NOT_ENTAILMENT, Outcome, Report
from lexmesh.results import Label, Verdict
from lexmesh.web.drawing.charts import ablation_bars, precision_recall
from lexmesh.web.explanation import Piece, excerpt, explain
from lexmesh.web.pages import render_alone
from lexmesh_core.paths import replacing
from lexmesh_core.progress import say

MAX_ERRORS = 2_000  # A browser is slow to open more.
ERROR_CONTEXT_CHARACTERS = 400


class Error(NamedTuple):
    outcome: Outcome
    gold: str  # With `given`, its cell of the confusion matrix.
    given: str
    text: list[Piece]


def write_explanation(path: Path, client: Client, text: str, hypothesis: str, verdict: Verdict) -> None:
    explanation = explain(client, text, hypothesis, [verdict])
    _write(path, render_alone("entail.html", explanation=explanation, hypothesis=hypothesis))


def write_report(path: Path, report: Report, source: str, language: str) -> None:
    wrong = [one for one in report.outcomes if one.verdict.label not in one.gold]
    wrong.sort(key=lambda one: -one.verdict.confidence)
    entailed = [Label.ENTAILMENT in one.gold for one in report.outcomes]
    page = render_alone(
        "report.html",
        report=report,
        source=Path(source).name,
        default_language=language,
        curve=precision_recall(entailed, [one.verdict for one in report.outcomes]) if any(entailed) else None,
        bars=ablation_bars(report.ablation),
        errors=[_error(one, report.confusion) for one in wrong[:MAX_ERRORS]],
        error_count=len(wrong),
    )
    _write(path, page)


def _error(outcome: Outcome, classes: Collection[str]) -> Error:
    gold, given = (
        label if label in classes else NOT_ENTAILMENT for label in (max(outcome.gold), outcome.verdict.label)
    )
    return Error(outcome, gold, given, excerpt(outcome.pair.text, outcome.verdict.evidence, ERROR_CONTEXT_CHARACTERS))


def _write(path: Path, page: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(page, encoding="utf-8", errors="replace", newline="\n")
    say(f"Wrote {path}")
