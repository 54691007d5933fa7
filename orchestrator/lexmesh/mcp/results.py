"""What the tools return: the client's results, cut down to what a model needs in order to act."""

from collections.abc import Iterable, Sequence

from pydantic import BaseModel, Field

from lexmesh.check.results import CheckedAnswer, CheckedClaim, ClaimStatus
from lexmesh.check.wording import citation_note, headline
from lexmesh.io.explanation import statement
from lexmesh.results import Fact, Label, Sense, Verdict
from lexmesh_dbs.store import Relation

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
    lacking: list[str] = Field(description="What its languages have to do without, such as a parser.")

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
            lacking=verdict.lacking,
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
    passed: bool = Field(description="True if there is no problem, and nothing is degraded.")
    supported_share: float | None = Field(description="Of the claims. Null if the answer makes none.")
    problems: list[Problem] = Field(description="The claims to mend or drop, in order. Sound ones are not listed.")
    more_problems: int = Field(description="How many others there are. Mend these, and check again.")
    not_judged: list[str] = Field(description="Sentences that were taken to claim nothing, such as greetings.")
    degraded: list[str] = Field(description="Resources that could not be reached.")
    lacking: list[str] = Field(description="What its languages have to do without, such as a parser.")
    repaired: str | None = Field(description="If it was asked for, the answer without its failed claims.")

    @classmethod
    def of(cls, checked: CheckedAnswer) -> "CheckResult":
        faulty = [claim for claim in checked.claims if claim.has_failed or claim.citation_supported is False]
        unjudged = [claim for claim in checked.claims if claim.status == ClaimStatus.NOT_A_CLAIM]
        return cls(
            summary=headline(checked),
            passed=checked.passed,
            supported_share=checked.supported_share,
            problems=list(map(Problem.of, faulty[:MAX_PROBLEMS])),
            more_problems=len(faulty[MAX_PROBLEMS:]),
            not_judged=[_short(claim.text) for claim in unjudged[:MAX_PROBLEMS]],
            degraded=checked.degraded,
            lacking=checked.lacking,
            repaired=checked.repaired,
        )


class ScoredFact(BaseModel):
    fact: str
    score: float
    source: str
    sense: str = Field(description="The id of the sense that it holds of, if it has one.")


class LookupResult(BaseModel):
    facts: list[ScoredFact] = Field(description="The closest relations first, each from the commonest sense on.")
    more_facts: int = Field(description="How many are left out. Ask for a relation or a sense to get them.")
    senses: dict[str, str] = Field(description="The gloss of each sense by its id, the commonest first.")

    @classmethod
    def of(cls, senses: Sequence[Sense], *, with_facts: bool = True) -> "LookupResult":
        facts = [fact for sense in senses for fact in sense.facts]
        # The first sense alone may have a hundred hyponyms.
        closest = sorted(facts, key=lambda fact: bool(fact.sense) and fact.relation != Relation.SYNONYM)
        best = [
            ScoredFact(
                fact=_short(statement(fact)), score=round(fact.score, DIGITS), source=fact.source, sense=fact.sense
            )
            for fact in closest[: MAX_FACTS if with_facts else 0]
        ]
        cited = {fact.sense for fact in best}
        glosses = {sense.id: _short(sense.gloss) for sense in senses if sense.id and (sense.id in cited or not best)}
        return cls(facts=best, more_facts=len(facts) - len(best), senses=glosses)


def _sourced(fact: Fact) -> str:
    return f"{statement(fact)} ({fact.source})"


def _quotes(texts: Iterable[str]) -> list[str]:
    return list(map(_short, texts))[:MAX_QUOTES]


def _short(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= MAX_QUOTE_CHARACTERS else f"{line[: MAX_QUOTE_CHARACTERS - 1]}…"
