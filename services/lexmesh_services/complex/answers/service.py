"""The answers service."""

from lexmesh_core import limits
from lexmesh_core.errors import InputError
from lexmesh_protos.v1.answers_pb2 import AnswerRequest, AnswerResponse
from lexmesh_services.complex.answers.relations import check_relations, slots_of
from lexmesh_services.complex.answers.validation import validate
from lexmesh_services.complex.calls import ServiceCalls
from lexmesh_services.service import Service


class Answers(Service):
    """Validates the answers to questions, and extracts the instances of relations."""

    def handle(self, request: AnswerRequest) -> AnswerResponse:
        _check_request(request)
        calls = ServiceCalls(self.config.mesh, request.options, request.judge)
        return AnswerResponse(
            validations=validate(calls, request.questions, with_keywords=request.with_keywords),
            relations=check_relations(calls, request.relations),
            degraded=calls.degraded,
        )


def _check_request(request: AnswerRequest) -> None:
    questions, relations = request.questions, request.relations
    limits.check_count(len(questions) + len(relations), "questions and relations", limits.PAIRS_PER_CALL)
    cited = sum(len(question.candidates) + len(question.passages) for question in questions)
    limits.check_count(cited, "candidates and passages", limits.PAIRS_PER_CALL)
    for question in questions:
        limits.check_question(
            question.question, [(candidate.answer, candidate.text) for candidate in question.candidates]
        )
        if question.candidates and question.passages:
            raise InputError("A question has both candidates and passages. Send it once with each.")
        limits.check_texts(question.passages)
    for relation in relations:
        limits.check_string(relation.text, "text", limits.TEXT_CHARACTERS)
        slots_of(relation.template)
