"""The measures of the Answer Validation Exercise."""

from collections import Counter
from dataclasses import dataclass

from lexmesh.answers.questions import Question
from lexmesh.answers.results import Status, Validation
from lexmesh.results import DIGITS, Result


@dataclass(frozen=True)
class ValidationMetrics(Result):
    """The scores of a run against gold marks.

    Candidates with no gold mark are left out, and so are questions that have only such.
    """

    questions: int
    precision: float  # These three count candidates that are VALIDATED or SELECTED.
    recall: float
    f: float
    qa_accuracy: float  # Questions with a right candidate SELECTED, over all questions.
    qa_rej_accuracy: float  # Questions with no right candidate and all REJECTED, over all questions.
    answerable: int  # Questions that have a right candidate.
    selected_correctly: int
    rejected_correctly: int


class MetricsAccumulator:
    """Counts validations against their gold marks, one question at a time."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def add(self, question: Question, validation: Validation) -> None:
        pairs = zip(question.candidates, validation.candidates, strict=True)
        marked = [
            (candidate.correct, assessment.status) for candidate, assessment in pairs if candidate.correct is not None
        ]
        if marked:
            right = [status for correct, status in marked if correct]
            accepted = [correct for correct, status in marked if status != Status.REJECTED]
            self._counts.update(
                questions=1,
                right=len(right),
                accepted=len(accepted),
                both=sum(accepted),
                answerable=bool(right),
                selected=Status.SELECTED in right,
                rejected=not right and not accepted,
            )

    def figures(self) -> ValidationMetrics | None:
        """Return the scores so far, or None if no question had a gold mark."""
        counts = self._counts
        if not counts["questions"]:
            return None
        return ValidationMetrics(
            questions=counts["questions"],
            precision=_share(counts["both"], counts["accepted"]),
            recall=_share(counts["both"], counts["right"]),
            f=_share(2 * counts["both"], counts["accepted"] + counts["right"]),
            qa_accuracy=_share(counts["selected"], counts["questions"]),
            qa_rej_accuracy=_share(counts["rejected"], counts["questions"]),
            answerable=int(counts["answerable"]),
            selected_correctly=int(counts["selected"]),
            rejected_correctly=int(counts["rejected"]),
        )


def _share(part: int, whole: int) -> float:
    return round(part / whole, DIGITS) if whole else 0.0
