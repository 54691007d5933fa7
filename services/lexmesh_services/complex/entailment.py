"""The entailment service."""

from collections.abc import Iterable
from functools import partial
from typing import cast

from lexmesh_core import limits
from lexmesh_core.contracts import NEURAL, Caller, Contract, Request, Response
from lexmesh_protos.v1 import parser_pb2
from lexmesh_protos.v1.entailment_pb2 import EntailRequest, EntailResponse, Verdict
from lexmesh_protos.v1.transformation_pb2 import Options, Pair, TextRequest, TextResponse
from lexmesh_services.judges import judge_class
from lexmesh_services.judges.base import make_label_most_probable
from lexmesh_services.judges.by_claim import judge_pairs, judge_statements
from lexmesh_services.judges.four_way import add_relations, reversal_error
from lexmesh_services.judges.languages import by_language, judged_in
from lexmesh_services.judges.second_opinion import SecondOpinion
from lexmesh_services.nlp.language_id import identify
from lexmesh_services.service import LLM, Service, ServiceConfig


class Entailment(Service):
    """Decides with a judge whether each text entails its hypothesis."""

    def __init__(self, config: ServiceConfig) -> None:
        super().__init__(config)
        self._second_opinion = None
        if config.llm:
            from lexmesh_services.judges.second_opinion.chat import Chat

            self._second_opinion = SecondOpinion(config.llm, Chat(config.llm, config.cache))

    def note(self) -> str:
        if not (llm := self.config.llm):
            return ""
        return (
            f"Sends unsure claims with their passages to the LLM {llm.model} at {llm.host} (--llm-share {llm.share:g})"
        )

    def handle(self, request: EntailRequest) -> EntailResponse:
        limits.check_pairs(request.pairs)
        limits.check_sourced(request.sourced)
        judge = judge_class(request.judge or self.config.judge)(_CallerWithTrees(self.config.mesh, request.texts))
        judge.second_opinion = None if LLM in request.options.without else self._second_opinion

        def decide(pairs: list[Pair], options: Options) -> list[Verdict]:
            work = partial(judge_pairs, judge) if request.by_claim else judge.judge_reviewed
            verdicts = judged_in(judge, options, lambda: work(pairs, options))
            if request.four_way:
                add_relations(judge, pairs, verdicts, options)
            return verdicts

        routes = (
            (request.four_way and reversal_error(pair)) or identify(request.options, pair.hypothesis, [pair.text])
            for pair in request.pairs
        )
        verdicts = by_language(request.options, zip(request.pairs, routes, strict=True), decide, Verdict)
        for pair, verdict in zip(request.pairs, verdicts, strict=True):
            verdict.id = pair.id
        if request.sourced:
            verdicts += judge_statements(judge, request.sourced, request.options)
        for verdict in (verdict for verdict in verdicts if verdict.label):
            verdict.judge = judge.name
            make_label_most_probable(verdict)
        return EntailResponse(verdicts=verdicts, uses_model=NEURAL in judge.needs)


class _CallerWithTrees:
    """A mesh that does not ask again for the trees that a caller has sent along."""

    def __init__(self, mesh: Caller, trees: Iterable[parser_pb2.Tree]) -> None:
        self._mesh = mesh
        self._trees = {tree.text: tree for tree in trees}

    def call(self, contract: Contract[Request, Response], request: Request) -> Response:
        if isinstance(request, TextRequest):
            trees = [tree for text in request.texts if (tree := self._trees.get(text))]
            if len(trees) == len(request.texts) and all(t.language in ("", request.options.language) for t in trees):
                return cast(Response, TextResponse(trees=trees))
        return self._mesh.call(contract, request)
