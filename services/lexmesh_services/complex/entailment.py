"""The entailment service."""

from lexmesh_protos.v1.entailment_pb2 import EntailRequest, EntailResponse
from lexmesh_services import limits
from lexmesh_services.contracts import Service
from lexmesh_services.judges import make_judge


class Entailment(Service):
    def handle(self, request: EntailRequest) -> EntailResponse:
        limits.check_pairs(request.pairs)
        judge = make_judge(request.judge or self.setup.judge, self.setup.mesh)
        verdicts = judge.judge(request.pairs, request.options)
        for pair, verdict in zip(request.pairs, verdicts, strict=True):
            verdict.id, verdict.judge = pair.id, judge.name
        return EntailResponse(verdicts=verdicts)
