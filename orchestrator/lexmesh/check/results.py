"""What `check` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from lexmesh.check.sources import SourceText
from lexmesh.io.documents.places import Places
from lexmesh.io.documents.transcript import missing_from
from lexmesh.results import DIGITS, Fact, Id, Result, Span
from lexmesh_protos.v1 import check_pb2 as pb


class ClaimStatus(StrEnum):
    SUPPORTED = "SUPPORTED"
    CONTRADICTED = "CONTRADICTED"
    UNSUPPORTED = "UNSUPPORTED"
    NOT_A_CLAIM = "NOT_A_CLAIM"


@dataclass(frozen=True)
class Evidence(Result):
    """Characters `start` to `end` of the source with that id."""

    source: Id
    start: int
    end: int
    text: str
    page: int | None = None  # From 1, in a source whose pages end in form feeds, as a PDF's do.
    heading: str = ""  # The last Markdown heading above it.

    @classmethod
    def read(cls, span: Span, source: SourceText, places: Places) -> "Evidence":
        start, end = source.offset(span.start), source.offset(span.end)
        return cls(source.id, start, end, source.text[start:end], places.page(start), places.heading(start))


@dataclass(frozen=True)
class CheckedClaim(Result):
    """One sentence, list item or table cell, at characters `start` to `end` of the answer as it was given."""

    start: int
    end: int
    text: str
    statement: str  # As it was judged.
    status: ClaimStatus
    confidence: float
    reason: str
    evidence: list[Evidence]
    doubtful: list[Span]  # The words of the answer that the sources lack or deny.
    facts: list[Fact]
    cited: list[Id]
    citation_supported: bool | None  # None if it cites nothing.
    conflicts: list[Evidence] = field(default_factory=list)  # What denies it, where a source also states it.
    missing_sources: list[Id] = field(default_factory=list)  # Those of `cited` that are not among the sources.
    support: float | None = None  # The probability that the sources support it. None if it is no claim.
    decided_by: str = ""  # The judge's finding that settled it.

    @property
    def has_failed(self) -> bool:
        """True if it is contradicted or unsupported."""
        return self.status in (ClaimStatus.CONTRADICTED, ClaimStatus.UNSUPPORTED)

    @classmethod
    def read(
        cls, claim: pb.CheckedClaim, sources: Mapping[str, SourceText], places: Mapping[str, Places]
    ) -> "CheckedClaim":
        """Convert a message. `sources` and `places` are by the names under which they were sent."""
        ids = {name: source.id for name, source in sources.items()}
        is_numbered = any(isinstance(id, int) for id in ids.values())
        cited = {name: ids.get(name, int(name) if is_numbered and name.isdecimal() else name) for name in claim.cited}

        def evidence(place: pb.SourceSpan) -> Evidence:
            return Evidence.read(Span.read(place.span), sources[place.source], places[place.source])

        return cls(
            start=claim.span.start,
            end=claim.span.end,
            text=claim.span.text,
            statement=claim.statement,
            status=ClaimStatus(pb.ClaimStatus.Name(claim.status)),
            confidence=round(claim.confidence, DIGITS),
            reason=claim.reason,
            evidence=list(map(evidence, claim.evidence)),
            doubtful=list(map(Span.read, claim.doubtful)),
            facts=list(map(Fact.read, claim.facts)),
            cited=list(cited.values()),
            citation_supported=claim.citation_supported if claim.HasField("citation_supported") else None,
            conflicts=list(map(evidence, claim.conflicts)),
            missing_sources=[id for name, id in cited.items() if name not in sources],
            support=round(claim.support, DIGITS) if claim.HasField("support") else None,
            decided_by=claim.decided_by,
        )


@dataclass(frozen=True)
class CheckedAnswer(Result):
    """What the sources say about one answer."""

    id: Id | None
    supported_share: float | None  # Of its claims. None if it has none.
    claims: list[CheckedClaim]
    degraded: list[str]
    passed: bool = field(init=False)  # True if no claim failed, no citation failed and nothing is degraded.
    repaired: str | None = None  # On request, the answer without its failed claims.
    languages: list[str] = field(default_factory=list)  # That of the answer, and then any other that was read.
    lacking: list[str] = field(default_factory=list)  # What those have to do without, such as "ja/parser".

    def __post_init__(self) -> None:
        has_failed = any(claim.has_failed for claim in self.claims)
        object.__setattr__(self, "passed", not (has_failed or self.wrong_citations or self.degraded))

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in super().to_json().items() if name != "repaired" or value is not None}

    @property
    def status(self) -> ClaimStatus:
        """The gravest status among its claims."""
        gravest_first = (ClaimStatus.CONTRADICTED, ClaimStatus.UNSUPPORTED, ClaimStatus.SUPPORTED)
        return next(filter(self.count, gravest_first), ClaimStatus.NOT_A_CLAIM)

    @property
    def wrong_citations(self) -> int:
        """The number of claims that what they cite does not support."""
        return sum(claim.citation_supported is False for claim in self.claims)

    def count(self, status: ClaimStatus) -> int:
        """Return the number of claims with `status`."""
        return sum(claim.status == status for claim in self.claims)

    def without_citations(self) -> "CheckedAnswer":
        """Return this result as if no claim cited anything."""
        uncited = [replace(claim, cited=[], citation_supported=None, missing_sources=[]) for claim in self.claims]
        return replace(self, claims=uncited)

    @classmethod
    def read(cls, result: pb.CheckedAnswer, id: Id | None, sources: Sequence[SourceText]) -> "CheckedAnswer":
        by_name = {source.name: source for source in sources}
        places = {source.name: Places(source.text) for source in sources}
        unread = (entry for source in sources for entry in missing_from(source.id, source.unread))
        share = round(result.supported_share, DIGITS) if result.HasField("supported_share") else None
        claims = [CheckedClaim.read(claim, by_name, places) for claim in result.claims]
        repaired = result.repaired if result.HasField("repaired") else None
        return cls(id, share, claims, [*result.degraded, *unread], repaired, [*result.languages], [*result.lacking])
