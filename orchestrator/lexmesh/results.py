"""What the client returns. `to_json` gives the shapes that the commands print."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from lexmesh_protos.v1 import entailment_pb2, fitness_pb2, lookup_pb2

DIGITS = 4

Id = str | int


class Label(StrEnum):
    ENTAILMENT = "ENTAILMENT"
    CONTRADICTION = "CONTRADICTION"
    UNKNOWN = "UNKNOWN"


_LABELS = {number: Label(name) for name, number in entailment_pb2.Label.items() if number}
_RELATIONS = {
    number: name.removeprefix("RELATION_").lower() for name, number in entailment_pb2.PairRelation.items() if number
}
_MATCHES = {number: name.removeprefix("MATCH_").lower() for name, number in fitness_pb2.Match.items()}
_OF_LOOKUPS = ("pos", "sense", "gloss", "example", "imports")


class Result:
    """The base of the dataclasses that the client returns."""

    def to_json(self) -> dict[str, Any]:
        """Return the fields as plain JSON values."""
        return {name: _to_json(value) for name, value in vars(self).items()}


def _to_json(value: Any) -> Any:
    if isinstance(value, Result):
        return value.to_json()
    return [_to_json(item) for item in value] if isinstance(value, list) else value


@dataclass(frozen=True)
class Span(Result):
    """Characters `start` to `end` of the text, or the hypothesis, as it was given."""

    start: int
    end: int
    text: str

    @classmethod
    def read(cls, span: fitness_pb2.Span) -> "Span":
        return cls(span.start, span.end, span.text)


@dataclass(frozen=True)
class Fact(Result):
    """Read it as "term relation value". A DIRT rule also has the paths around the two."""

    term: str
    relation: str
    value: str
    score: float
    source: str
    pattern: str = ""
    rewrite: str = ""
    via: list[str] = field(default_factory=list, hash=False)  # The terms between the two, in a chain of kinds.
    # A lookup also gives the sense that the fact holds of, and the imports that it rests on.
    pos: str = ""
    sense: str = ""
    gloss: str = ""
    example: str = ""
    imports: list[str] = field(default_factory=list, compare=False)

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in super().to_json().items() if value or name not in _OF_LOOKUPS}

    @classmethod
    def read(cls, fact: lookup_pb2.Fact) -> "Fact":
        score = round(fact.score, DIGITS)
        return cls(fact.term, fact.relation, fact.value, score, fact.source, fact.pattern, fact.rewrite, list(fact.via))


@dataclass
class Link(Result):
    """Facts about one sense that differ only in their value."""

    relation: str
    values: list[str]
    score: float
    source: str
    imports: list[str] = field(default_factory=list)  # Each as MEMBER/NAME on a mesh, and otherwise as NAME.
    pattern: str = ""
    rewrite: str = ""
    via: list[str] = field(default_factory=list)


@dataclass
class Sense(Result):
    """One meaning of a term, with its links. What resources say of the term in no particular sense has no `id`."""

    term: str  # The dictionary form.
    links: list[Link]
    id: str = ""
    pos: str = ""
    gloss: str = ""
    example: str = ""

    @property
    def facts(self) -> list[Fact]:
        """A fact for each value of each link."""
        sense = (self.pos, self.id, self.gloss, self.example)
        return [
            Fact(
                self.term,
                each.relation,
                value,
                each.score,
                each.source,
                each.pattern,
                each.rewrite,
                each.via,
                *sense,
                each.imports,
            )
            for each in self.links
            for value in each.values
        ]


@dataclass(frozen=True)
class Mapping(Result):
    """Where one word of the hypothesis went."""

    hypothesis: Span
    text: Span | None
    match: str  # none, same, spelling, implies, similar, weaker or opposite
    service: str | None
    fact: Fact | None
    local_fitness: float
    extended_local_fitness: float
    swapped: bool = False  # The word's arguments change places in the text, as from "buy" to "sell".

    @classmethod
    def read(cls, mapping: fitness_pb2.Mapping) -> "Mapping":
        return cls(
            Span.read(mapping.hypothesis),
            Span.read(mapping.text) if mapping.target >= 0 else None,
            _MATCHES[mapping.match],
            mapping.service or None,
            Fact.read(mapping.fact) if mapping.service else None,
            round(mapping.local_fitness, DIGITS),
            round(mapping.extended_local_fitness, DIGITS),
            mapping.swapped,
        )


@dataclass(frozen=True)
class Finding(Result):
    """What one rule found, and whether it settled the verdict."""

    rule: str
    label: Label
    reason: str
    decisive: bool


@dataclass(frozen=True)
class Claim(Result):
    """One sentence of a longer hypothesis, judged alone."""

    hypothesis: Span
    label: Label
    confidence: float
    evidence: list[Span]
    statement: str = ""  # As it was judged: after any lead-in, and without Markdown's marks.
    reason: str = ""
    doubtful: list[Span] = field(default_factory=list)
    conflicts: list[Span] = field(default_factory=list)
    decided_by: str = ""  # The finding that settled it.

    @classmethod
    def read(cls, claim: entailment_pb2.Claim) -> "Claim":
        return cls(
            Span.read(claim.hypothesis),
            _LABELS[claim.label],
            round(claim.confidence, DIGITS),
            list(map(Span.read, claim.evidence)),
            claim.statement,
            claim.reason,
            list(map(Span.read, claim.doubtful)),
            list(map(Span.read, claim.conflicts)),
            claim.decided_by,
        )


@dataclass(frozen=True)
class Verdict(Result):
    id: Id | None
    label: Label
    confidence: float
    probabilities: dict[Label, float]
    judge: str
    global_fitness: float | None
    evidence: list[Span]
    alignment: list[Mapping]
    rules: list[Finding]
    facts: list[Fact]
    claims: list[Claim]
    rewritten: str
    degraded: list[str]
    relation: str | None = None  # With `four_way`: forward, bidirectional, contradiction or independence.
    doubtful: list[Span] = field(default_factory=list)  # The words of the hypothesis that the text lacks or denies.
    model: str = ""  # The neural model that read the pair, if one did.
    conflicts: list[Span] = field(default_factory=list)  # The evidence that denies it, where the text also states it.
    languages: list[str] = field(default_factory=list)  # That of the hypothesis, and then any other of the text.
    lacking: list[str] = field(default_factory=list)  # What those have to do without, such as "ja/parser".

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in super().to_json().items() if name != "relation" or value}

    @classmethod
    def read(cls, verdict: entailment_pb2.Verdict, id: Id | None) -> "Verdict":
        return cls(
            id=id,
            label=_LABELS[verdict.label],
            confidence=round(verdict.confidence, DIGITS),
            probabilities={label: round(getattr(verdict.probabilities, label.lower()), DIGITS) for label in Label},
            judge=verdict.judge,
            global_fitness=round(verdict.global_fitness, DIGITS) if verdict.HasField("global_fitness") else None,
            evidence=list(map(Span.read, verdict.evidence)),
            alignment=list(map(Mapping.read, verdict.alignment)),
            rules=[
                Finding(finding.rule, _LABELS[finding.label], finding.reason, finding.decisive)
                for finding in verdict.rules
            ],
            facts=list(map(Fact.read, verdict.facts)),
            claims=list(map(Claim.read, verdict.claims)),
            rewritten=verdict.rewritten,
            degraded=list(verdict.degraded),
            relation=_RELATIONS.get(verdict.relation),
            doubtful=list(map(Span.read, verdict.doubtful)),
            model=verdict.model,
            conflicts=list(map(Span.read, verdict.conflicts)),
            languages=list(verdict.languages),
            lacking=list(verdict.lacking),
        )


@dataclass(frozen=True)
class Failure(Result):
    """A row of a batch that could not be judged."""

    id: Id | None
    error: str
