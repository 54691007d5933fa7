"""Choosing by alignment which passages of a text the model reads, and weighing what it made of them."""

from collections.abc import Sequence
from typing import NamedTuple

from lexmesh_core import limits
from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, ENTAILMENT
from lexmesh_protos.v1.fitness_pb2 import Coverage
from lexmesh_services.judges.nli import NliScores, strongest
from lexmesh_services.nlp.tree import Tree

# In tokens of the parser. Models read 512 of their own, but overlook more the more they are given.
WHOLE_TEXT_TOKENS = 200
PASSAGE_TOKENS = 100

WEIGHT_DIGITS = 6  # Weights travel in single precision.
MAX_LIKELY = 4
MAX_REFUTING = 2
MAX_SWEPT = 8
MIN_COVERAGE = 0.5  # Models take an unrelated passage for a contradiction, so one must speak of the claim.


class Passage(NamedTuple):
    sentences: tuple[int, ...]
    wording: str
    coverage: float  # The share of the claim that it speaks of.


class Search:
    """One claim's view of a text."""

    def __init__(self, text: Tree, coverage: Coverage) -> None:
        self._text = text
        self._weights = {
            found.sentence: [round(weight, WEIGHT_DIGITS) for weight in found.weights] for found in coverage.sentences
        }
        self._refuting = {found.sentence for found in coverage.sentences if found.may_refute}
        self._word_count = max(map(len, self._weights.values()), default=1)

    def passages(self) -> list[Passage]:
        text = self._text
        everything = range(len(text.sentences))
        if len(text.words) <= WHOLE_TEXT_TOKENS:
            return [Passage(tuple(everything), " ".join(text.text.split()), 1)]
        # The sort is stable, so of equals the one with the rarer words stays ahead.
        ranked = sorted(self._weights, key=lambda sentence: -round(self._coverage([sentence]), 1))
        refuting = [sentence for sentence in ranked if sentence in self._refuting]
        groups = [self._with_context(sentence) for sentence in (*ranked[:MAX_LIKELY], *refuting[:MAX_REFUTING])]
        groups += [(sentence,) for sentence in ranked[:1]]
        groups.append(tuple(sorted(self._cover(ranked)[:MAX_LIKELY])))
        if self._coverage(ranked[:1]) < MIN_COVERAGE:  # A free paraphrase aligns with nothing, so read on.
            runs = limits.batches(everything, lambda one: len(text.sentences[one]), WHOLE_TEXT_TOKENS, len(everything))
            groups += sorted(map(tuple, runs), key=lambda run: -self._coverage(run))[:MAX_SWEPT]
        return [self._passage(group) for group in dict.fromkeys(groups) if group]

    def evidence(self, passage: Passage, *, refutes: bool) -> list[int]:
        """The fewest sentences of `passage` that speak of all that it has of the claim."""
        sentences = [sentence for sentence in passage.sentences if sentence in self._weights]
        sentences.sort(key=lambda sentence: (sentence in self._refuting) != refutes)
        return sorted(self._cover(sentences))

    def _cover(self, sentences: Sequence[int]) -> list[int]:
        chosen: list[int] = []
        while rest := [sentence for sentence in sentences if sentence not in chosen]:
            best = max(rest, key=lambda sentence: self._coverage([*chosen, sentence]))
            gain = (self._coverage([*chosen, best]) - self._coverage(chosen)) * self._word_count
            if chosen and gain < 0.75:  # Less than one word that is surely the same.
                break
            chosen.append(best)
        return chosen

    def _coverage(self, sentences: Sequence[int]) -> float:
        rows = [self._weights[sentence] for sentence in sentences if sentence in self._weights]
        return sum(map(max, zip(*rows, strict=True))) / self._word_count

    def _with_context(self, sentence: int) -> tuple[int, ...]:
        """With the sentence before, for its pronouns, and the one after, which may take it back."""
        group = [sentence]
        for near in (sentence - 1, sentence + 1):
            is_there = 0 <= near < len(self._text.sentences)
            if is_there and sum(len(self._text.sentences[one]) for one in (*group, near)) <= PASSAGE_TOKENS:
                group.append(near)
        return tuple(sorted(group))

    def _passage(self, sentences: tuple[int, ...]) -> Passage:
        words = (word for sentence in sentences for word in self._text.quote(self._text.sentences[sentence]).split())
        return Passage(sentences, " ".join(words), self._coverage(sentences))


def deciding(passages: Sequence[Passage], readings: Sequence[NliScores]) -> int | None:
    """Which passage settles the claim. One that refutes the very claim outweighs looser support."""
    if len(passages) == 1 and passages[0].coverage == 1:
        return 0
    numbered = list(enumerate(zip(passages, readings, strict=True)))
    support = max((passage.coverage for _, (passage, reading) in numbered if reading.label == ENTAILMENT), default=0)
    refuting = [
        (round(passage.coverage, 1), reading.scores[CONTRADICTION], number)
        for number, (passage, reading) in numbered
        if reading.label == CONTRADICTION and passage.coverage >= max(support, MIN_COVERAGE)
    ]
    if refuting:
        return max(refuting)[-1]
    others = [reading for reading in readings if reading.label != CONTRADICTION]
    return readings.index(strongest(others)) if others else None
