"""The entailment service."""

from lexmesh_protos.v1.entailment_pb2 import EntailRequest, EntailResponse, Verdict
from lexmesh_services import limits
from lexmesh_services.complex.foreign import wrong_language
from lexmesh_services.complex.pipeline import Transformed
from lexmesh_services.contracts import Service
from lexmesh_services.judges import make_judge
from lexmesh_services.judges.four_way import add_relations, irreversible


class Entailment(Service):
    def handle(self, request: EntailRequest) -> EntailResponse:
        limits.check_pairs(request.pairs)
        judge = make_judge(request.judge or self.setup.judge, Transformed(self.setup.mesh, request.texts))
        errors = [
            (request.four_way and irreversible(pair))
            or wrong_language(pair.text, pair.hypothesis, request.options.language)
            for pair in request.pairs
        ]
        fit = [pair for pair, error in zip(request.pairs, errors, strict=True) if not error]
        judged = iter(judge.judge(fit, request.options) if fit else ())
        verdicts = [Verdict(error=error) if error else next(judged) for error in errors]
        if request.four_way:
            add_relations(judge, request.pairs, verdicts, request.options)
        for pair, verdict in zip(request.pairs, verdicts, strict=True):
            verdict.id, verdict.judge = pair.id, "" if verdict.error else judge.name
        return EntailResponse(verdicts=verdicts)
