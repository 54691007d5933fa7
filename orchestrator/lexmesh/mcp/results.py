"""What the tools return: the client's results, cut down to what a model needs in order to act."""

from collections.abc import Iterable, Sequence

from pydantic import BaseModel, Field

from lexmesh.check.results import CheckedAnswer, CheckedClaim, ClaimStatus
from lexmesh.check.wording import citation_note, headline
from lexmesh.io.explanation import statement
from lexmesh.results import Fact, Label, Verdict

MAX_QUOTE_CHARACTERS = 300
MAX_QUOTES = 3  # Also of facts and of doubtful words, for one verdict or claim.
MAX_PROBLEMS = 20
MAX_FACTS = 20
DIGITS = 2


class EntailResult(BaseModel):
    label: Label
    confidence: float
    reason: str
    evidence: list[str] = Field(description="Sentences of the text.")
    doubtful: list[str] = Field(description="Words of the hypothesis that the text lacks or denies.")
    facts: list[str] = Field(description="Outside knowledge that was used.")
    degraded: list[str] = Field(description="Resources that could not be reached.")

    @classmethod
    def of(cls, verdict: Verdict) -> "EntailResult":
        return cls(
            label=verdict.label,
            confidence=round(verdict.confidence, DIGITS),
            reason=_short(" ".join(finding.reason for finding in verdict.rules if finding.decisive)),
            evidence=_quotes(span.text for span in verdict.evidence),
            doubtful=_quotes(span.text for span in verdict.doubtful),
            facts=_quotes(map(_sourced, verdict.facts)),
            degraded=verdict.degraded,
        )


class Problem(BaseModel):
    claim: str
    status: ClaimStatus = Field(description="SUPPORTED if only its citation is wrong.")
    reason: str
    doubtful: list[str] = Field(description="Its words that the sources lack or deny.")
    evidence: list[str] = Field(description="The closest sentences, each after its source's id in brackets.")

    @classmethod
    def of(cls, claim: CheckedClaim) -> "Problem":
        return cls(
            claim=_short(claim.text),
            status=claim.status,
            reason=_short(claim.reason if claim.has_failed else citation_note(claim)),
            doubtful=_quotes(span.text for span in claim.doubtful),
            evidence=_quotes(f"[{evidence.source}] {evidence.text}" for evidence in claim.evidence),
        )


class CheckResult(BaseModel):
    summary: str
    supported_share: float | None = Field(description="Of the claims. Null if the answer makes none.")
    problems: list[Problem] = Field(description="The claims to mend or drop, in order. Sound ones are not listed.")
    more_problems: int = Field(description="How many others there are. Mend these, and check again.")
    degraded: list[str] = Field(description="Resources that could not be reached.")

    @classmethod
    def of(cls, checked: CheckedAnswer) -> "CheckResult":
        faulty = [claim for claim in checked.claims if claim.has_failed or claim.citation_supported is False]
        return cls(
            summary=headline(checked),
            supported_share=checked.supported_share,
            problems=list(map(Problem.of, faulty[:MAX_PROBLEMS])),
            more_problems=len(faulty[MAX_PROBLEMS:]),
            degraded=checked.degraded,
        )


class ScoredFact(BaseModel):
    fact: str
    score: float
    source: str


class LookupResult(BaseModel):
    facts: list[ScoredFact] = Field(description="The best scored first.")
    more_facts: int = Field(description="How many weaker ones are left out.")

    @classmethod
    def of(cls, facts: Sequence[Fact]) -> "LookupResult":
        best = [
            ScoredFact(fact=_short(statement(fact)), score=round(fact.score, DIGITS), source=fact.source)
            for fact in facts[:MAX_FACTS]
        ]
        return cls(facts=best, more_facts=len(facts) - len(best))


def _sourced(fact: Fact) -> str:
    return f"{statement(fact)} ({fact.source})"


def _quotes(texts: Iterable[str]) -> list[str]:
    return list(map(_short, texts))[:MAX_QUOTES]


def _short(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= MAX_QUOTE_CHARACTERS else f"{line[: MAX_QUOTE_CHARACTERS - 1]}…"
