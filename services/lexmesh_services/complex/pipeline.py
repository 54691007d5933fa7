"""The chain of complex services that takes pairs to their trees and their fitness."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from lexmesh_protos.v1 import parser_pb2
from lexmesh_protos.v1.fitness_pb2 import Fitness, FitnessRequest
from lexmesh_protos.v1.transformation_pb2 import Hypothesis, HypothesisRequest, Options, Pair, TextRequest, TextResponse
from lexmesh_services import limits
from lexmesh_services.complex.tree import Tree
from lexmesh_services.contracts import (
    FITNESS,
    HYPOTHESIS_TRANSFORMATION,
    TEXT_TRANSFORMATION,
    Caller,
    Contract,
    Request,
    Response,
)


@dataclass(frozen=True)
class Analysis:
    """All that the mesh found out about one pair."""

    text: Tree
    hypothesis: Tree
    expanded: Hypothesis
    fitness: Fitness
    degraded: Sequence[str]


class Transformed:
    """A mesh that does not ask again for the trees that a caller has sent along."""

    def __init__(self, mesh: Caller, trees: Iterable[parser_pb2.Tree]) -> None:
        self._mesh = mesh
        self._trees = {tree.text: tree for tree in trees}

    def call(self, contract: Contract[Request, Response], request: Request) -> Response:
        if isinstance(request, TextRequest) and all(text in self._trees for text in request.texts):
            return cast(Response, TextResponse(trees=[self._trees[text] for text in request.texts]))
        return self._mesh.call(contract, request)


def transform_pairs(mesh: Caller, options: Options, pairs: Sequence[Pair]) -> tuple[FitnessRequest, set[str]]:
    """Both transformations of one batch, with the services that they went without."""
    texts = mesh.call(TEXT_TRANSFORMATION, TextRequest(options=options, texts=[pair.text for pair in pairs]))
    bare = [Pair(hypothesis=pair.hypothesis) for pair in pairs]
    expanded = mesh.call(HYPOTHESIS_TRANSFORMATION, HypothesisRequest(options=options, pairs=bare, texts=texts.trees))
    request = FitnessRequest(options=options, texts=texts.trees, hypotheses=expanded.hypotheses)
    return request, {*texts.degraded, *expanded.degraded}


def analyse(mesh: Caller, options: Options, pairs: Sequence[Pair]) -> Iterator[Analysis]:
    for batch in limits.pair_batches(pairs):
        request, degraded = transform_pairs(mesh, options, batch)
        results = mesh.call(FITNESS, request).results
        for text, hypothesis, fitness in zip(request.texts, request.hypotheses, results, strict=True):
            yield Analysis(Tree.read(text), Tree.read(hypothesis.tree), hypothesis, fitness, sorted(degraded))
