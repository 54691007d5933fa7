"""What a judge is, and the parts of a verdict that all judges fill in alike."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, NamedTuple

from lexmesh_core.contracts import FITNESS, HYPOTHESIS_TRANSFORMATION, TEXT_TRANSFORMATION, AnyContract, Caller
from lexmesh_core.errors import InputError
from lexmesh_protos.v1 import entailment_pb2 as pb
from lexmesh_protos.v1.fitness_pb2 import Span
from lexmesh_protos.v1.transformation_pb2 import Options, Pair
from lexmesh_services.align.pipeline import Analysis

Model = dict[str, Any]  # Plain data, as JSON holds it.


class Example(NamedTuple):
    """A pair with the labels that count as right for it: two of them if it is only known not to be entailed."""

    pair: Pair
    labels: frozenset[pb.Label]


class Judge:
    """Decides pairs, using only the mesh's services."""

    name: ClassVar[str]
    # The services that it calls. Servers start and probe for these, and its cached verdicts depend on their versions.
    needs: ClassVar[tuple[AnyContract, ...]] = (TEXT_TRANSFORMATION, HYPOTHESIS_TRANSFORMATION, FITNESS)
    # What `evaluate --ablate` leaves out in turn, by way of `Options.without`.
    components: ClassVar[tuple[str, ...]] = ()

    def __init__(self, mesh: Caller) -> None:
        self.mesh = mesh

    def judge(self, pairs: Sequence[Pair], options: Options) -> list[pb.Verdict]:
        """Return one verdict for each pair, in order."""
        raise NotImplementedError

    def train(self, examples: Sequence[Example], options: Options) -> Model:
        """Fit the judge to `examples` and return its model. Raise `InputError` if it does not learn."""
        raise InputError(f"The {self.name} judge has nothing to train. Try `--judge rules`.")


def explained(analysis: Analysis) -> pb.Verdict:
    """Return a verdict that has the pair's alignment and no decision yet."""
    return pb.Verdict(
        global_fitness=analysis.fitness.global_fitness,
        alignment=analysis.fitness.mappings,
        rewritten=analysis.expanded.rewritten,
        degraded=analysis.degraded,
    )


def sentence_spans(analysis: Analysis, sentences: Iterable[int]) -> list[Span]:
    """Return the spans of these sentences of the text, in the text's order."""
    return [analysis.text.span(analysis.text.sentences[number]) for number in sorted(sentences)]


def decide(verdict: pb.Verdict, label: pb.Label, probabilities: dict[pb.Label, float]) -> None:
    """Set the label, the confidence and the probabilities of `verdict`."""
    verdict.label = label
    verdict.confidence = probabilities[label]
    verdict.probabilities.entailment = probabilities[pb.ENTAILMENT]
    verdict.probabilities.contradiction = probabilities[pb.CONTRADICTION]
    verdict.probabilities.unknown = probabilities[pb.UNKNOWN]
