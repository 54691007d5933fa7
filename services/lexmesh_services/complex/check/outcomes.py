"""What the verdicts on an answer's statements come to for each of its parts."""

from collections.abc import Iterable, Iterator, Sequence

from lexmesh_protos.v1 import check_pb2 as pb
from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, ENTAILMENT, Statement, Verdict
from lexmesh_protos.v1.fitness_pb2 import Span
from lexmesh_services.complex.calls import ServiceCalls
from lexmesh_services.complex.check.answer import Answer
from lexmesh_services.complex.check.parts import AnswerPart
from lexmesh_services.judges.by_claim import decisive, is_remark
from lexmesh_services.nlp.offsets import Rewording

SUPPORT_DIGITS = 4  # As callers are shown it, so that one of those figures can be given as the minimum.


class Outcomes:
    """The verdicts against the sources of one answer. They also serve other wordings of it, as a repair makes them."""

    def __init__(self, min_support: float | None) -> None:
        self._min_support = min_support
        self._verdicts: dict[bytes, Verdict] = {}  # By statement.

    @property
    def error(self) -> str:
        return next((verdict.error for verdict in self._verdicts.values() if verdict.error), "")

    def gathered(self, field: str) -> list[str]:
        """Return the distinct names in that repeated `field` of all the verdicts."""
        return list(dict.fromkeys(name for verdict in self._verdicts.values() for name in getattr(verdict, field)))

    def of(self, answer: Answer, part: AnswerPart) -> pb.CheckedClaim:
        """Return the result for a part that has been judged."""
        start, end = part.characters.start, part.characters.stop
        span = Span(start=start, end=end, text=answer.text[start:end])
        checked = pb.CheckedClaim(span=span, cited=part.cited, statement=span.text, status=pb.NOT_A_CLAIM)
        if not part.statement:
            checked.confidence, checked.reason = 1, part.reason
            return checked
        verdicts = [self._verdicts[each.SerializeToString()] for each in trials(answer, part)]
        against_all, against_cited = verdicts[0], verdicts[-1]
        # The cited sources are a second, narrower reading. It does not outweigh another source's denial.
        is_narrowed = against_cited.label == ENTAILMENT and against_all.label != CONTRADICTION
        verdict = against_cited if is_narrowed and not is_remark(against_all) else against_all
        finding = decisive(verdict)
        checked.confidence, checked.reason, checked.decided_by = verdict.confidence, finding.reason, finding.rule
        if is_remark(verdict):
            return checked

        checked.statement, checked.support = part.statement.text, verdict.probabilities.entailment
        checked.evidence.extend(_in_source(answer, each) for each in verdict.evidence)
        checked.conflicts.extend(_in_source(answer, each) for each in verdict.conflicts)
        checked.facts.extend(verdict.facts)
        self._set_status(checked, verdict)
        if checked.status != pb.SUPPORTED:
            rewording = Rewording(span, part.statement.text)
            checked.doubtful.extend(place for doubt in verdict.doubtful for place in rewording.locate(doubt))
            if part.is_reply and not checked.doubtful:
                checked.doubtful.append(span)  # What is doubtful is in the question's words, so all of the reply is.
        if part.cited:
            unknown = [id for id in part.cited if id not in answer.numbers]
            checked.citation_supported = self._is_supported(against_cited) and not unknown
            if unknown:
                checked.reason += f" It cites {', '.join(f'“{id}”' for id in unknown)}, which is not among the sources."
        return checked

    def _is_supported(self, verdict: Verdict) -> bool:
        if self._min_support is None:
            return verdict.label == ENTAILMENT
        return round(verdict.probabilities.entailment, SUPPORT_DIGITS) >= self._min_support

    def _set_status(self, checked: pb.CheckedClaim, verdict: Verdict) -> None:
        is_supported = self._is_supported(verdict)
        failure = pb.CONTRADICTED if verdict.label == CONTRADICTION else pb.UNSUPPORTED
        checked.status = pb.SUPPORTED if is_supported else failure
        if is_supported != (verdict.label == ENTAILMENT):
            checked.confidence = checked.support if is_supported else 1 - checked.support
            stand = "reaches" if is_supported else "is under"
            checked.reason = (
                f"Its support, {checked.support:.3f}, {stand} the {self._min_support:g} that was asked for. "
                f"{checked.reason}"
            )


def judge(calls: ServiceCalls, work: Sequence[tuple[Answer, Iterable[AnswerPart], Outcomes]]) -> None:
    """Get the verdicts that the outcomes lack on those parts of each answer, all in one batch."""
    lacking = [
        {
            key: statement
            for part in parts
            for statement in trials(answer, part)
            if (key := statement.SerializeToString()) not in outcomes._verdicts
        }
        for answer, parts, outcomes in work
    ]
    jobs = [answer.job(statements.values()) for (answer, *_), statements in zip(work, lacking, strict=True)]
    verdicts = iter(calls.judge_claims(jobs))
    for (*_, outcomes), statements in zip(work, lacking, strict=True):
        outcomes._verdicts.update(zip(statements, verdicts, strict=False))


def trials(answer: Answer, part: AnswerPart) -> Iterator[Statement]:
    """Yield a claim against all the sources and, if it cites only some, against those."""
    if part.statement:
        yield part.statement
        cited = [answer.numbers[id] for id in part.cited if id in answer.numbers]
        if 0 < len(cited) < len(answer.sources):
            narrowed = Statement(sources=cited)
            narrowed.MergeFrom(part.statement)
            yield narrowed


def _in_source(answer: Answer, span: Span) -> pb.SourceSpan:
    place = Span(start=span.start, end=span.end, text=span.text)
    return pb.SourceSpan(source=answer.sources[span.source].id, span=place)
