"""What `transform` and `fitness` return."""

from collections.abc import Sequence
from dataclasses import dataclass

from lexmesh.results import DIGITS, Fact, Mapping, Result, Span
from lexmesh_protos.v1 import fitness_pb2, transformation_pb2


@dataclass(frozen=True)
class Expansion(Result):
    """Another term that a word of the hypothesis is linked to."""

    value: str
    service: str
    fact: Fact
    inverse: bool  # True if the fact runs from `value` to the word, as from the text's "beagle" to "dog".

    @classmethod
    def read(cls, expansion: transformation_pb2.Expansion) -> "Expansion":
        fact = Fact.read(expansion.fact)
        return cls(fact.term if expansion.inverse else fact.value, expansion.service, fact, expansion.inverse)


@dataclass(frozen=True)
class ExpandedWord(Span):
    """A word, a name or a phrase of the hypothesis."""

    expansions: list[Expansion]  # The best scored first.


@dataclass(frozen=True)
class Transformation(Result):
    """A hypothesis with what the resources know of its words."""

    words: list[ExpandedWord]  # In order: each content word, and each phrase that has an expansion.
    rewritten: str  # The hypothesis in the text's words.
    degraded: list[str]

    @classmethod
    def read(cls, hypothesis: transformation_pb2.Hypothesis, degraded: Sequence[str]) -> "Transformation":
        tree = hypothesis.tree
        by_tokens: dict[tuple[int, int], list[Expansion]] = {}
        for expansion in sorted(hypothesis.expansions, key=lambda expansion: -expansion.fact.score):
            by_tokens.setdefault((expansion.start, expansion.end), []).append(Expansion.read(expansion))
        covered = {at for tokens in by_tokens for at in range(*tokens)}
        by_tokens |= {(at, at + 1): [] for at, token in enumerate(tree.tokens) if not token.stop and at not in covered}
        words = []
        for (first, stop), expansions in sorted(by_tokens.items()):
            start, end = tree.tokens[first].start, tree.tokens[stop - 1].end
            words.append(ExpandedWord(start, end, tree.text[start:end], list(dict.fromkeys(expansions))))
        return cls(words, hypothesis.rewritten, list(degraded))


@dataclass(frozen=True)
class Fitness(Result):
    """How well a hypothesis fits its text. `global_fitness` and `alignment` are those of a verdict."""

    global_fitness: float
    total_fitness: float  # The mean extended local fitness.
    negation_value: float  # The share of the predicates whose polarity agrees with the text's.
    alignment: list[Mapping]
    degraded: list[str]

    @classmethod
    def read(cls, fitness: fitness_pb2.Fitness, degraded: Sequence[str]) -> "Fitness":
        return cls(
            round(fitness.global_fitness, DIGITS),
            round(fitness.total_fitness, DIGITS),
            round(fitness.negation_value, DIGITS),
            list(map(Mapping.read, fitness.mappings)),
            list(degraded),
        )
