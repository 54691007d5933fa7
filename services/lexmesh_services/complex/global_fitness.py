"""The global fitness service."""

from lexmesh_dbs.errors import InputError
from lexmesh_protos.v1.fitness_pb2 import Fitness, FitnessRequest, FitnessResponse
from lexmesh_services import limits
from lexmesh_services.complex.fitness import measure
from lexmesh_services.complex.pipeline import transform_pairs
from lexmesh_services.complex.tree import Tree
from lexmesh_services.contracts import Service
from lexmesh_services.deadlines import check_deadline


class GlobalFitness(Service):
    def handle(self, request: FitnessRequest) -> FitnessResponse:
        if len(request.texts) != len(request.hypotheses) or (request.pairs and request.texts):
            raise InputError("Send either `pairs`, or `texts` and `hypotheses` in equal numbers.")
        limits.check_count(len(request.texts), "pairs", limits.PAIRS_PER_CALL)
        limits.check_pairs(request.pairs)
        results, degraded = _measure_all(request), set()
        for batch in limits.pair_batches(request.pairs):
            transformed, missing = transform_pairs(self.setup.mesh, request.options, batch)
            results += _measure_all(transformed)
            degraded |= missing
        return FitnessResponse(results=results, degraded=sorted(degraded))


def _measure_all(request: FitnessRequest) -> list[Fitness]:
    results = []
    for text, hypothesis in zip(request.texts, request.hypotheses, strict=True):
        check_deadline()
        results.append(measure(Tree.read(text), Tree.read(hypothesis.tree), hypothesis.expansions))
    return results
