"""The chain of complex services that takes pairs to their trees and their fitness."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lexmesh_core import limits
from lexmesh_core.contracts import FITNESS, HYPOTHESIS_TRANSFORMATION, TEXT_TRANSFORMATION, Caller
from lexmesh_core.languages import text_languages, with_languages
from lexmesh_protos.v1 import parser_pb2
from lexmesh_protos.v1.fitness_pb2 import Fitness, FitnessRequest
from lexmesh_protos.v1.transformation_pb2 import Hypothesis, HypothesisRequest, Options, Pair, TextRequest
from lexmesh_services.nlp.tree import Tree


@dataclass(frozen=True)
class Analysis:
    """All that the mesh found out about one pair."""

    text: Tree
    hypothesis: Tree
    expanded: Hypothesis
    fitness: Fitness
    degraded: Sequence[str]


def aligned_trees(text: parser_pb2.Tree, hypothesis: Hypothesis) -> tuple[Tree, Tree]:
    """Return the trees that an alignment refers to. The hypothesis may bring its own reading of the text."""
    return Tree.read(hypothesis.text if hypothesis.HasField("text") else text), Tree.read(hypothesis.tree)


def transform_pairs(mesh: Caller, options: Options, pairs: Sequence[Pair]) -> tuple[FitnessRequest, set[str]]:
    """Transform the texts and hypotheses of one batch. Return the fitness request and the degraded services."""
    of_texts = with_languages(options, text_languages(options)[0])
    texts = mesh.call(TEXT_TRANSFORMATION, TextRequest(options=of_texts, texts=[pair.text for pair in pairs]))
    bare = [Pair(hypothesis=pair.hypothesis) for pair in pairs]
    expanded = mesh.call(HYPOTHESIS_TRANSFORMATION, HypothesisRequest(options=options, pairs=bare, texts=texts.trees))
    request = FitnessRequest(options=options, texts=texts.trees, hypotheses=expanded.hypotheses)
    return request, {*texts.degraded, *expanded.degraded}


def analyse(
    mesh: Caller, options: Options, pairs: Sequence[Pair], *, with_coverage: bool = False
) -> Iterator[Analysis]:
    """Yield the analysis of each pair, in order, calling the services a batch at a time."""
    for batch in limits.pair_batches(pairs):
        request, degraded = transform_pairs(mesh, options, batch)
        request.with_coverage = with_coverage
        results = mesh.call(FITNESS, request).results
        for text, hypothesis, fitness in zip(request.texts, request.hypotheses, results, strict=True):
            yield Analysis(*aligned_trees(text, hypothesis), hypothesis, fitness, sorted(degraded))
