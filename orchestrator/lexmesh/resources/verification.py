"""Verifying proposed rules with the neural service, on several fillings of their slots."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence

from lexmesh.resources.proposals import Rule
from lexmesh.resources.wording import Filling, Writer
from lexmesh_core import contracts
from lexmesh_core.contracts import Caller
from lexmesh_core.progress import bar
from lexmesh_dbs.packs import Pack
from lexmesh_protos.v1.neural_pb2 import ScoreRequest
from lexmesh_protos.v1.transformation_pb2 import Pair

RULES_PER_ROUND = 250
CORPUS_FILLINGS = 2
BLANKS = ("X", "Y")  # The filling that leaves the model only the two paths to go by.
MIN_SCREENED = 0.992  # So high that the small model is a second opinion too. Half of what only it rejects is wrong.
MAX_BACKWARDS = 0.5


class Verifier:
    """Keeps the rules whose premise entails their conclusion under every filling.

    `screen` is a cheaper model, if there is one, which must agree, and so spares `model` most of the work.
    """

    def __init__(self, pack: Pack, writer: Writer, model: Caller, screen: Caller | None) -> None:
        self._pack, self._writer, self._model, self._screen = pack, writer, model, screen
        self._mutual = set(pack.words.cues.get("mutual", "").split())

    def verify(self, rules: Sequence[Rule], least_probability: float) -> Iterator[tuple[Rule, float]]:
        """Yield the verified rules, each with its lowest probability of entailment."""
        with bar("Verifying", total=len(rules), unit="rules") as progress:
            for start in range(0, len(rules), RULES_PER_ROUND):
                batch = rules[start : start + RULES_PER_ROUND]
                yield from self._verify(batch, least_probability).items()
                progress.update(len(batch))

    def _verify(self, rules: Sequence[Rule], least_probability: float) -> dict[Rule, float]:
        if self._screen:
            rules = [r for r, p in self._score(self._screen, rules, lambda _: BLANKS).items() if p >= MIN_SCREENED]
        fillings = {rule: self._fillings(rule) for rule in rules}
        lowest = {rule: 1.0 for rule in rules if len(fillings[rule]) > CORPUS_FILLINGS}
        for _ in range(1 + CORPUS_FILLINGS):  # A rule that fails a filling is not tried on the next.
            scores = self._score(self._model, list(lowest), lambda rule: fillings[rule].pop(0))
            lowest = {rule: min(lowest[rule], p) for rule, p in scores.items() if p >= least_probability}
        # A model that accepts the conclusion with the parties exchanged too has not read the roles.
        backwards = [rule._replace(swapped=not rule.swapped) for rule in lowest if self._needs_control(rule)]
        first, second = self._pack.paths.names
        for rule, probability in self._score(self._model, backwards, lambda _: (first, second)).items():
            if probability >= MAX_BACKWARDS:
                del lowest[rule._replace(swapped=not rule.swapped)]
        return lowest

    def _needs_control(self, rule: Rule) -> bool:
        return not rule.keeps_roles and not {rule.premise.head, rule.conclusion.head} <= self._mutual

    def _fillings(self, rule: Rule) -> list[Filling]:
        """Return the blanks, then the premise's own fillings, and the conclusion's if those are too few."""
        borrowed = ((y, x) if rule.swapped else (x, y) for x, y in self._writer.fillings(rule.conclusion))
        distinct = dict.fromkeys(itertools.chain([BLANKS], self._writer.fillings(rule.premise), borrowed))
        return list(distinct)[: 1 + CORPUS_FILLINGS]

    def _score(self, model: Caller, rules: Sequence[Rule], filling: Callable[[Rule], Filling]) -> dict[Rule, float]:
        """Return the probability that each rule's premise entails its conclusion, under its `filling`."""
        pairs = [
            Pair(
                text=self._writer.sentence(rule.premise, (x, y)),
                hypothesis=self._writer.sentence(rule.conclusion, (y, x) if rule.swapped else (x, y)),
            )
            for rule, (x, y) in zip(rules, map(filling, rules), strict=True)
        ]
        request = ScoreRequest(language=self._pack.language, pairs=pairs)
        scores = model.call(contracts.NEURAL, request).scores if pairs else ()
        return {rule: 0 if s.too_long else math.exp(s.entailment) for rule, s in zip(rules, scores, strict=True)}
