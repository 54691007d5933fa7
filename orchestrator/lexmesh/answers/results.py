"""What validating, asking and checking a relation return."""

from dataclasses import dataclass, field
from enum import StrEnum

from lexmesh.results import DIGITS, Id, Result, Span
from lexmesh_protos.v1 import answers_pb2 as pb


class Status(StrEnum):
    SELECTED = "SELECTED"
    VALIDATED = "VALIDATED"
    REJECTED = "REJECTED"


@dataclass(frozen=True)
class Assessment(Result):
    """The decision on one candidate."""

    id: Id
    status: Status
    confidence: float  # That it was right to accept or to reject it.
    score: float  # That its text supports it. Rank by this.
    answer: str
    hypothesis: str
    answer_type: str
    type_match: float
    evidence: list[Span]
    decided_by: str = ""  # What settled the verdict on the hypothesis, such as "model" or "llm:NAME".

    @classmethod
    def read(cls, message: pb.Assessment, id: Id, answer: str) -> "Assessment":
        return cls(
            id=id,
            status=Status(pb.Status.Name(message.status)),
            confidence=round(1 - message.score if message.status == pb.REJECTED else message.score, DIGITS),
            score=round(message.score, DIGITS),
            answer=answer,
            hypothesis=message.hypothesis,
            answer_type=message.answer_type,
            type_match=message.type_match,
            evidence=list(map(Span.read, message.evidence)),
            decided_by=message.decided_by,
        )


@dataclass(frozen=True)
class Validation(Result):
    """The decisions on one question's candidates, in the order given."""

    id: Id | None
    selected: Id | None
    expected_type: str
    candidates: list[Assessment]
    degraded: list[str]


@dataclass(frozen=True)
class Answer(Result):
    """An answer that was found in the index."""

    answer: str
    score: float
    sentence: str
    source: str  # The file.
    title: str  # The article in a dump, or the headings above the sentence.
    hypothesis: str
    page: int | None = None  # In a PDF, or the slide in a presentation, from 1.
    degraded: list[str] = field(default_factory=list)  # What was not read of its file, and the files left out.


@dataclass(frozen=True)
class Instance(Result):
    """Two entities of a text for which a relation holds, in the order of the template's slots."""

    first: Span
    second: Span
    hypothesis: str
    confidence: float
    evidence: list[Span]

    @classmethod
    def read(cls, message: pb.Instance) -> "Instance":
        first, second, *evidence = map(Span.read, (message.first, message.second, *message.evidence))
        return cls(first, second, message.hypothesis, round(message.confidence, DIGITS), evidence)
