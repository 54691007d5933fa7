"""What an LLM's second opinion did for a judge's scores."""

from collections.abc import Callable, Iterable, Sequence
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
    failed_rows: int  # With a claim that was to be sent, and kept the judge's label since the LLM failed.

    @property
    def summary(self) -> str:
        failures = f" It failed on claims of {self.failed_rows:,} rows." if self.failed_rows else ""
        return (
            f"{self.sent:,} of {self.claims:,} claims were decided by {self.model}.{failures} Accuracy, "
            f"{self.measure}, is {self.accuracy:.1%} with its opinions and {self.accuracy_without:.1%} without."
        )


def second_opinion_scores(
    model: str,
    deciders: Sequence[str],
    degraded: Iterable[Sequence[str]],
    measure: str,
    accuracy: float,
    score_without: Callable[[], float],
) -> SecondOpinionScores | None:
    """Return the scores, or None if no LLM is in use.

    `model` is the one in the settings, which a mesh's caller has not. `deciders` has each claim's `decided_by`,
    and `degraded` each row's.
    """
    asked = [name.removeprefix(LLM_PREFIX) for name in deciders if name.startswith(LLM_PREFIX)]
    failed_rows = sum(any(entry.startswith(LLM_PREFIX) for entry in entries) for entries in degraded)
    if not (asked or model or failed_rows):
        return None
    name, without = (asked[0], score_without()) if asked else (model or "the LLM", accuracy)
    figures = round(accuracy, DIGITS), round(without, DIGITS)
    return SecondOpinionScores(name, len(deciders), len(asked), measure, *figures, failed_rows)
