"""What `evaluate` returns for labelled answers."""

from dataclasses import dataclass

from lexmesh.check.results import CheckedClaim
from lexmesh.evaluation.second_opinion import SecondOpinionScores
from lexmesh.results import Id, Result

WANTED_PRECISION = 0.9
BINS = 10


@dataclass(frozen=True)
class Share(Result):
    """A share, with its 95% confidence interval."""

    value: float
    interval: list[float]


@dataclass(frozen=True)
class KindScores(Result):
    """How well one of the two kinds is found. A share of nothing is None."""

    count: int  # Labelled so.
    precision: Share | None
    recall: Share | None


@dataclass(frozen=True)
class Advice(Result):
    """The lowest `min_support` at which what passes has the wanted precision."""

    min_support: float
    precision: float
    recall: float  # The share of the supported that pass.
    caught: float | None  # The share of the unsupported that do not.


@dataclass(frozen=True)
class Scores(Result):
    """The scores by answer, by claim or by character."""

    count: int
    accuracy: Share | None
    balanced_accuracy: float
    supported: KindScores
    unsupported: KindScores
    advice: Advice | None  # None if no threshold is sure to give it, and by character.


@dataclass(frozen=True)
class Bin(Result):
    """One point of the reliability diagram: what has a support from `start` to a tenth more."""

    start: float
    count: int
    support: float  # Their mean.
    supported: float  # The share that is labelled so.


@dataclass(frozen=True)
class Error(Result):
    """A claim on which the judge and the labels differ. In an answer that is labelled as a whole, it is the weakest."""

    id: Id | None
    is_supported: bool  # By the labels.
    marked: list[str]  # The unsupported spans that it touches.
    claim: CheckedClaim


@dataclass(frozen=True)
class AnswersReport(Result):
    """The scores of one judge on labelled answers. Those by claim and by character need spans."""

    judge: str
    min_support: float | None
    wanted_precision: float
    by_answer: Scores
    by_claim: Scores | None
    by_character: Scores | None
    reliability: list[Bin]  # Of claims, or without spans of answers.
    errors: list[Error]  # The surest first.
    second_opinion: SecondOpinionScores | None = None

    @property
    def levels(self) -> dict[str, Scores]:
        """The scores that it has, by what they count."""
        levels = {"answer": self.by_answer, "claim": self.by_claim, "character": self.by_character}
        return {name: scores for name, scores in levels.items() if scores}
