"""The global fitness service."""

from lexmesh_core import limits
from lexmesh_core.deadlines import check_deadline
from lexmesh_core.errors import InputError
from lexmesh_protos.v1.fitness_pb2 import Fitness, FitnessRequest, FitnessResponse
from lexmesh_services.align.fitness import measure
from lexmesh_services.align.pipeline import aligned_trees, transform_pairs
from lexmesh_services.service import Service


class GlobalFitness(Service):
    """Aligns each hypothesis with its text and scores the alignment."""

    def handle(self, request: FitnessRequest) -> FitnessResponse:
        if len(request.texts) != len(request.hypotheses) or (request.pairs and request.texts):
            raise InputError("Send either `pairs`, or `texts` and `hypotheses` in equal numbers.")
        limits.check_count(len(request.texts), "pairs", limits.PAIRS_PER_CALL)
        limits.check_pairs(request.pairs)
        results, degraded = _measure_all(request), set()
        for batch in limits.pair_batches(request.pairs):
            transformed, missing = transform_pairs(self.config.mesh, request.options, batch)
            transformed.with_coverage = request.with_coverage
            results += _measure_all(transformed)
            degraded |= missing
        return FitnessResponse(results=results, degraded=sorted(degraded))


def _measure_all(request: FitnessRequest) -> list[Fitness]:
    results = []
    for text, hypothesis in zip(request.texts, request.hypotheses, strict=True):
        check_deadline()
        trees = aligned_trees(text, hypothesis)
        results.append(measure(*trees, hypothesis.expansions, with_coverage=request.with_coverage))
    return results
