"""The self-contained pages of `check --html`, `entail --html` and `evaluate --html`."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from lexmesh.check.results import CheckedAnswer
from lexmesh.check.sources import SourceText
from lexmesh.client import Client
from lexmesh.evaluation.answers_report import AnswersReport
from lexmesh.evaluation.metrics import NOT_ENTAILMENT, Outcome, Report
from lexmesh.evaluation.wording import advice_lines, score_rows
from lexmesh.results import Label, Verdict
from lexmesh.web.claims import marked_answer
from lexmesh.web.drawing.charts import ablation_bars, precision_recall
from lexmesh.web.excerpts import ExcerptPart, excerpt, in_full
from lexmesh.web.explanation import explain
from lexmesh.web.layout import layout
from lexmesh.web.pages import render_standalone
from lexmesh_core.paths import replacing
from lexmesh_core.progress import say

MAX_ERRORS = 2_000  # A browser is slow to open more.
ERROR_CONTEXT_CHARACTERS = 400


class Scored(NamedTuple):
    """A verdict with its cell of the confusion matrix, which has three classes if the gold labels do."""

    outcome: Outcome
    gold: str
    predicted: str

    @classmethod
    def of(cls, outcome: Outcome, classes: Collection[str]) -> "Scored":
        labels = (max(outcome.gold), outcome.verdict.label)
        return cls(outcome, *(label if label in classes else NOT_ENTAILMENT for label in labels))

    @property
    def is_right(self) -> bool:
        return self.gold == self.predicted

    @property
    def text(self) -> list[ExcerptPart]:
        return excerpt(self.outcome.pair.text, self.outcome.verdict.evidence, ERROR_CONTEXT_CHARACTERS)


class Dispute(NamedTuple):
    """A pair on which judges differ."""

    verdicts: Sequence[Scored]

    @property
    def right(self) -> list[str]:
        return [each.outcome.verdict.judge for each in self.verdicts if each.is_right]

    @property
    def kinds(self) -> list[str]:
        kinds = [f"{each.outcome.verdict.judge}/{'right' if each.is_right else 'wrong'}" for each in self.verdicts]
        return kinds if self.right else [*kinds, "none"]


def write_explanation(path: Path, client: Client, text: str, hypothesis: str, verdict: Verdict) -> None:
    """Write the page of `entail --html` to `path`."""
    explanation = explain(client, text, hypothesis, [verdict])
    _write(path, render_standalone("entail.html", explanation=explanation, hypothesis=hypothesis))


def write_check(
    path: Path, answer: str, sources: Sequence[SourceText], question: str, result: CheckedAnswer, language: str
) -> None:
    """Write the page of `check --html` to `path`."""
    marked = marked_answer(answer, sources, result)
    shown = [(source, in_full(source.text, layout(source.text))) for source in sources]
    page = render_standalone(
        "check_file.html", result=result, marked=marked, sources=shown, question=question, language=language
    )
    _write(path, page)


def write_report(path: Path, report: Report | AnswersReport, source: str, language: str) -> None:
    """Write the page of `evaluate --html` to `path`."""
    if isinstance(report, AnswersReport):
        shown = {"rows": score_rows(report), "advice": advice_lines(report), "errors": report.errors[:MAX_ERRORS]}
        _write(path, render_standalone("answers_report.html", report=report, source=Path(source).name, **shown))
        return
    wrong = [scored for scored in _scored(report) if not scored.is_right]
    wrong.sort(key=lambda scored: -scored.outcome.verdict.confidence)
    entailed = [Label.ENTAILMENT in outcome.gold for outcome in report.outcomes]
    page = render_standalone(
        "report.html",
        report=report,
        source=Path(source).name,
        default_language=language,
        curve=precision_recall(entailed, [outcome.verdict for outcome in report.outcomes]) if any(entailed) else None,
        bars=ablation_bars(report.ablation),
        errors=wrong[:MAX_ERRORS],
        error_count=len(wrong),
        kinds=[
            (f"{gold}/{predicted}", f"{gold}, judged {predicted}".replace("_", " ").capitalize())
            for gold, row in report.confusion.items()
            for predicted, count in row.items()
            if count and predicted != gold
        ],
    )
    _write(path, page)


def write_comparison(path: Path, reports: Sequence[Report], source: str, language: str) -> None:
    """Write the page of `evaluate --html` for several judges to `path`."""
    by_pair = zip(*map(_scored, reports), strict=True)
    disputes = [Dispute(row) for row in by_pair if len({scored.predicted for scored in row}) > 1]
    kinds = [(f"{each.judge}/{how}", f"{each.judge} is {how}") for each in reports for how in ("right", "wrong")]
    page = render_standalone(
        "comparison.html",
        reports=reports,
        source=Path(source).name,
        default_language=language,
        disputes=disputes[:MAX_ERRORS],
        dispute_count=len(disputes),
        kinds=[*kinds, ("none", "No judge is right")],
    )
    _write(path, page)


def _scored(report: Report) -> list[Scored]:
    return [Scored.of(outcome, report.confusion) for outcome in report.outcomes]


def _write(path: Path, page: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(page, encoding="utf-8", errors="replace", newline="\n")
    say(f"Wrote {path}")
