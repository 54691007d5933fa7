"""The check service."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean

from lexmesh_core import limits
from lexmesh_core.errors import InputError
from lexmesh_protos.v1 import check_pb2 as pb
from lexmesh_protos.v1.transformation_pb2 import Options
from lexmesh_services.complex.calls import ServiceCalls
from lexmesh_services.complex.check.answer import Answer, answer_languages, cut
from lexmesh_services.complex.check.growth import final_parts, fingerprint
from lexmesh_services.complex.check.outcomes import Outcomes, judge
from lexmesh_services.complex.check.parts import AnswerPart
from lexmesh_services.complex.check.repair import repair
from lexmesh_services.judges.languages import by_language
from lexmesh_services.service import Service


class Check(Service):
    """Says for each claim of an answer whether its sources support it."""

    def handle(self, request: pb.CheckRequest) -> pb.CheckResponse:
        limits.check_answers(request.answers)
        limits.check_probability(request.min_support, "min_support")
        routes = ((given, answer_languages(given, request.options)) for given in request.answers)
        results = by_language(request.options, routes, partial(self._check, request), pb.CheckedAnswer)
        for given, result in zip(request.answers, results, strict=True):
            if given.growth.is_open and not result.languages:  # Its first few words may only seem to be foreign.
                result.Clear()
        return pb.CheckResponse(results=results)

    def _check(
        self, request: pb.CheckRequest, answers: Sequence[pb.SourcedAnswer], options: Options
    ) -> list[pb.CheckedAnswer]:
        """Check answers that all have the languages of `options`."""
        min_support = request.min_support if request.HasField("min_support") else None
        calls = ServiceCalls(self.config.mesh, options, request.judge)
        lacking = [f"{options.language}/{feature}" for feature in calls.phrasebook.lacks]
        checked = [pb.CheckedAnswer(languages=[options.language], lacking=lacking) for _ in answers]
        results = dict[Answer, pb.CheckedAnswer]()
        for given, result in zip(answers, checked, strict=True):
            try:
                results[Answer(given, calls.phrasebook)] = result
            except InputError as error:
                result.error = str(error)

        with_citations = not request.ignore_citations
        cut(calls, list(results), with_citations=with_citations)
        known = {answer: _known(answer) for answer in results}
        outcomes = {answer: Outcomes(min_support) for answer in results}
        judge(
            calls, [(each, [part for part, had in known[each].items() if not had], outcomes[each]) for each in results]
        )
        for answer, result in results.items():
            result.error = outcomes[answer].error
            if result.error:
                continue
            claims = [had or _checked(answer, part, outcomes[answer]) for part, had in known[answer].items()]
            _fill_in(result, claims, outcomes[answer])
            if request.repair and not answer.given.growth.is_open:
                result.repaired = repair(calls, answer, claims, outcomes[answer], with_citations=with_citations)
                result.error = outcomes[answer].error  # Its new wordings were judged too.
        return checked


def _known(answer: Answer) -> dict[AnswerPart, pb.CheckedClaim | None]:
    """Return the parts to give, each with its result if the caller has had that."""
    growth = answer.given.growth
    had = {claim.fingerprint: claim for claim in growth.known}
    parts = final_parts(answer) if growth.is_open else answer.parts
    return {part: had.get(fingerprint(answer, part)) if had else None for part in parts}


def _checked(answer: Answer, part: AnswerPart, outcomes: Outcomes) -> pb.CheckedClaim:
    checked = outcomes.of(answer, part)
    if answer.given.HasField("growth"):
        checked.fingerprint = fingerprint(answer, part)
    return checked


def _fill_in(result: pb.CheckedAnswer, claims: Sequence[pb.CheckedClaim], outcomes: Outcomes) -> None:
    result.claims.extend(claims)
    result.degraded.extend(sorted(outcomes.gathered("degraded")))
    result.languages[:] = dict.fromkeys([*result.languages, *outcomes.gathered("languages")])
    result.lacking[:] = dict.fromkeys([*result.lacking, *outcomes.gathered("lacking")])
    if judged := [claim for claim in claims if claim.status != pb.NOT_A_CLAIM]:
        result.supported_share = fmean(claim.status == pb.SUPPORTED for claim in judged)
