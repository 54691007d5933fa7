"""The check service."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from lexmesh_core import limits
from lexmesh_core.errors import InputError
from lexmesh_protos.v1 import check_pb2 as pb
from lexmesh_protos.v1 import entailment_pb2, parser_pb2
from lexmesh_protos.v1.fitness_pb2 import Span
from lexmesh_services.complex.answers.questions import ParsedQuestion
from lexmesh_services.complex.calls import ServiceCalls
from lexmesh_services.complex.check.citations import Citations
from lexmesh_services.complex.check.sources import Excerpt, JoinedSources, Query, chunks, excerpts
from lexmesh_services.complex.check.statements import Statement, question_to_parse, statements
from lexmesh_services.judges.by_claim import found_again
from lexmesh_services.nlp.language_id import wrong_language
from lexmesh_services.service import Service

LANGUAGE_SAMPLE_CHARACTERS = 2_000

_STATUSES = {
    entailment_pb2.ENTAILMENT: pb.SUPPORTED,
    entailment_pb2.CONTRADICTION: pb.CONTRADICTED,
    entailment_pb2.UNKNOWN: pb.UNSUPPORTED,
}
_NO_CLAIM = "It is a greeting, a refusal, a question or a remark on the answer, and so states nothing to check."


class Check(Service):
    """Says for each claim of an answer whether its sources support it."""

    def handle(self, request: pb.CheckRequest) -> pb.CheckResponse:
        limits.check_answers(request.answers)
        calls = ServiceCalls(self.config.mesh, request.options, request.judge)
        response, parts = pb.CheckResponse(), list[_Part]()
        for answer in request.answers:
            result = response.results.add()
            try:
                parts += _parts(answer, result, request.options.language)
            except InputError as error:
                result.error = str(error)
        if parts:
            _read(calls, parts)
        for batch in limits.batches(parts, _Part.size, limits.TREE_CHARACTERS_PER_CALL, limits.PAIRS_PER_CALL):
            _judge(calls, batch)
        for result in response.results:
            _finish(result, calls.degraded)
        return response


@dataclass
class _Part:
    """An answer or, if it is longer than a hypothesis may be, some of its paragraphs."""

    result: pb.CheckedAnswer
    start: int
    text: str
    question: str
    sources: Sequence[pb.Source]
    citations: Citations
    masked: str = ""
    statements: list[Statement] = field(default_factory=list)
    excerpts: list[Excerpt] = field(default_factory=list)

    def size(self) -> int:
        return sum(len(excerpt.text) for excerpt in self.excerpts)

    def placed(self, span: Span) -> Span:
        """Return `span` of this part as one of the answer."""
        return Span(start=self.start + span.start, end=self.start + span.end, text=self.text[span.start : span.end])


@dataclass
class _Trial:
    """A hypothesis to judge against some of a part's sources."""

    sources: JoinedSources
    hypothesis: str
    verdict: entailment_pb2.Verdict = field(default_factory=entailment_pb2.Verdict)


def _parts(answer: pb.SourcedAnswer, result: pb.CheckedAnswer, language: str) -> list[_Part]:
    """Return the parts of `answer`, or raise `InputError` if it cannot be checked."""
    sources = [pb.Source(id=source.id or str(n), text=source.text) for n, source in enumerate(answer.sources, 1)]
    limits.check_answer(answer.answer, [(source.id, source.text) for source in sources], answer.question)
    citations = Citations([source.id for source in sources])
    sources = [source for source in sources if not limits.is_blank(source.text)]
    sample = " ".join(source.text[:LANGUAGE_SAMPLE_CHARACTERS] for source in sources[:5])
    if error := wrong_language(sample, answer.answer, language, ("row", "source text", "answer")):
        raise InputError(error)
    question = "" if limits.is_blank(answer.question) else answer.question
    return [
        _Part(result, start, text, question, sources, citations, masked)
        for start, text in chunks(answer.answer, limits.HYPOTHESIS_CHARACTERS)
        if not limits.is_blank(masked := citations.masked(text))
    ]


def _read(calls: ServiceCalls, parts: Sequence[_Part]) -> None:
    """Find the statements of each part, and what to read for them."""
    questions = {part.question: question_to_parse(part.question, calls.grammar) for part in parts if part.question}
    trees = calls.parse([*(part.masked for part in parts), *filter(None, questions.values())])
    for part in parts:
        tree, asked = trees[part.masked], None if part.start else questions.get(part.question)
        question = ParsedQuestion.read(trees[asked], calls.grammar) if asked and trees[asked].words else None
        part.statements = statements(tree, question, part.citations.find(part.text, tree))
        if queries := [Query(claim.hypothesis, claim.cited) for claim in part.statements if claim.wording]:
            part.excerpts = excerpts(part.sources, queries)


def _judge(calls: ServiceCalls, parts: Sequence[_Part]) -> None:
    """Add the claims of each part to its result."""
    trees = calls.transform(excerpt.text for part in parts for excerpt in part.excerpts)
    plans = [list(_trials(part, trees)) for part in parts]
    trials = {id(trial): trial for plan in plans for both in plan for trial in both if trial}.values()
    verdicts = calls.judge([(trial.sources.tree, trial.hypothesis) for trial in trials], by_claim=True)
    for trial, verdict in zip(trials, verdicts, strict=True):
        trial.verdict = verdict
    for part, plan in zip(parts, plans, strict=True):
        for statement, (against_all, against_cited) in zip(part.statements, plan, strict=True):
            if against_all and against_all.verdict.error:
                part.result.error = against_all.verdict.error
            else:
                part.result.claims.append(_checked(part, statement, against_all, against_cited))


def _trials(part: _Part, trees: Mapping[str, parser_pb2.Tree]) -> Iterator[tuple[_Trial | None, _Trial | None]]:
    """Yield each statement's trial against all the sources, and that against those it cites. Most share the first."""
    everything = JoinedSources(part.excerpts, trees)
    whole = _Trial(everything, part.masked)
    for statement in part.statements:
        against_all = _Trial(everything, statement.hypothesis) if statement.uses_question else whole
        cited = [excerpt for excerpt in part.excerpts if excerpt.source in statement.cited]
        if not statement.wording:
            yield None, None
        elif len(cited) == len(part.excerpts):
            yield against_all, against_all
        else:
            yield against_all, _Trial(JoinedSources(cited, trees), statement.hypothesis) if cited else None


def _checked(
    part: _Part, statement: Statement, against_all: _Trial | None, against_cited: _Trial | None
) -> pb.CheckedClaim:
    checked = pb.CheckedClaim(span=part.placed(statement.span), cited=statement.cited)
    if against_all is None:
        checked.MergeFrom(
            pb.CheckedClaim(statement=checked.span.text, status=pb.NOT_A_CLAIM, confidence=1, reason=_NO_CLAIM)
        )
        return checked

    def claim_in(trial: _Trial) -> entailment_pb2.Claim:
        claims = trial.verdict.claims
        if trial.hypothesis != part.masked:
            return claims[-1] if claims else entailment_pb2.Claim()
        return next(claim for claim in claims if claim.hypothesis.start >= statement.span.start)

    is_cited_enough = against_cited is not None and claim_in(against_cited).label == entailment_pb2.ENTAILMENT
    # The cited sources are a second, narrower reading. It does not outweigh another source's denial.
    is_denied = claim_in(against_all).label == entailment_pb2.CONTRADICTION
    trial = against_cited if against_cited and is_cited_enough and not is_denied else against_all
    claim = claim_in(trial)
    checked.statement, checked.status = statement.wording, _STATUSES[claim.label]
    checked.confidence, checked.reason = claim.confidence, claim.reason
    checked.facts.extend(claim.facts)
    checked.evidence.extend(place for span in claim.evidence for place in trial.sources.locate(span))
    if checked.status != pb.SUPPORTED:
        checked.doubtful.extend(map(part.placed, _doubtful(statement, claim)))
    if statement.cited:
        unknown = [id for id in statement.cited if id not in {source.id for source in part.sources}]
        checked.citation_supported = is_cited_enough and not unknown
        if unknown:
            checked.reason += f" It cites {', '.join(f'“{id}”' for id in unknown)}, which is not among the sources."
    return checked


def _doubtful(statement: Statement, claim: entailment_pb2.Claim) -> Iterable[Span]:
    """Return the doubtful words as spans of the answer. Where they are the question's, all of the reply is."""
    if not statement.uses_question:
        return claim.doubtful
    return list(found_again(statement.span, claim.doubtful)) or [statement.span]


def _finish(result: pb.CheckedAnswer, degraded: Sequence[str]) -> None:
    if result.error:
        del result.claims[:]
        return
    result.degraded.extend(degraded)
    if claims := [claim for claim in result.claims if claim.status != pb.NOT_A_CLAIM]:
        result.supported_share = fmean(claim.status == pb.SUPPORTED for claim in claims)
