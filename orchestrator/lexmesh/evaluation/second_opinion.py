"""What an LLM's second opinion did for a judge's scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lexmesh.results import DIGITS, Result
from lexmesh_services.service import LLM_PREFIX


@dataclass(frozen=True)
class SecondOpinionScores(Result):
    """How many claims the LLM decided, and the accuracy with its labels and with the judge's own."""

    model: str
    claims: int
    sent: int
    measure: str  # Which accuracy it is: "two-way", "by claim" or "by answer".
    accuracy: float
    accuracy_without: float

    @property
    def summary(self) -> str:
        return (
            f"{self.sent:,} of {self.claims:,} claims went to {self.model}. Accuracy, {self.measure}, is "
            f"{self.accuracy:.1%} with its opinions and {self.accuracy_without:.1%} without."
        )


def second_opinion_scores(
    model: str, deciders: Sequence[str], measure: str, accuracy: float, score_without: Callable[[], float]
) -> SecondOpinionScores | None:
    """Return the scores, or None if no LLM is in use.

    `model` is the one in the settings, which a mesh's caller has not. `deciders` has each claim's `decided_by`.
    """
    asked = [name.removeprefix(LLM_PREFIX) for name in deciders if name.startswith(LLM_PREFIX)]
    if not (asked or model):
        return None
    figures = (round(figure, DIGITS) for figure in (accuracy, score_without() if asked else accuracy))
    return SecondOpinionScores(asked[0] if asked else model, len(deciders), len(asked), measure, *figures)
