"""Asking the neural service, and turning its scores into probabilities. Nothing is ever truncated."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from lexmesh_core import limits
from lexmesh_core.contracts import NEURAL, Caller
from lexmesh_core.errors import InputError
from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, ENTAILMENT, UNKNOWN, Label
from lexmesh_protos.v1.neural_pb2 import ScoreRequest
from lexmesh_protos.v1.transformation_pb2 import Options, Pair

# Where to cut what is too long, from the best place to the worst.
_CUTS = [re.compile(cut) for cut in (r"(?<=[.!?])\s+|(?<=[。！？])|\n\s*\n", r"(?<=[,;:])\s+|(?<=[，；])", r"\s+")]


class NliScores(NamedTuple):
    """What the model made of a premise and a hypothesis."""

    scores: dict[Label, float]  # Logarithms of probabilities.
    start: int  # The part of the premise that they come from.
    end: int

    @property
    def label(self) -> Label:
        return max(self.scores, key=self.scores.__getitem__)

    def probabilities(self, temperature: float = 1.0) -> dict[Label, float]:
        best = max(self.scores.values())
        weights = {label: math.exp((score - best) / temperature) for label, score in self.scores.items()}
        return {label: weight / sum(weights.values()) for label, weight in weights.items()}


def strongest(readings: Sequence[NliScores]) -> NliScores:
    """Of the parts of one premise, any that entails the hypothesis settles it."""
    return _first_of(readings, ENTAILMENT, CONTRADICTION) or min(readings, key=lambda one: one.scores[UNKNOWN])


def weakest(readings: Sequence[NliScores]) -> NliScores:
    """Of the parts of one hypothesis, every one must be entailed."""
    return _first_of(readings, CONTRADICTION, UNKNOWN) or min(readings, key=lambda one: one.scores[ENTAILMENT])


def _first_of(readings: Sequence[NliScores], *labels: Label) -> NliScores | None:
    for label in labels:
        if found := [reading for reading in readings if reading.label == label]:
            return max(found, key=lambda reading: reading.scores[label])
    return None


class NliScorer:
    def __init__(self, mesh: Caller, options: Options) -> None:
        self._mesh, self._options = mesh, options
        self.model = ""  # Known after the first reading.

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[NliScores]:
        """A reading of each premise and hypothesis. Where they do not fit the model, the longer is halved."""
        distinct = list(dict.fromkeys(pairs))
        found = dict(zip(distinct, self._score(distinct), strict=True))
        halves = {pair: _halves(*pair) for pair, reading in found.items() if reading is None}
        parts = iter(self.read([half for both in halves.values() for half, _ in both]) if halves else ())
        for pair, both in halves.items():
            readings = [next(parts) for _ in both]
            if both[0][0][0] == pair[0]:
                found[pair] = weakest(readings)
            else:
                moved = zip(readings, both, strict=True)
                found[pair] = strongest([NliScores(r.scores, r.start + at, r.end + at) for r, (_, at) in moved])
        return [reading for pair in pairs if (reading := found[pair])]

    def _score(self, pairs: Sequence[tuple[str, str]]) -> list[NliScores | None]:
        readings: list[NliScores | None] = []
        for batch in limits.pair_batches(Pair(text=text, hypothesis=hypothesis) for text, hypothesis in pairs):
            request = ScoreRequest(language=self._options.language, model=self._options.model, pairs=batch)
            response = self._mesh.call(NEURAL, request)
            self.model = response.model
            for pair, one in zip(batch, response.scores, strict=True):
                scores = {ENTAILMENT: one.entailment, CONTRADICTION: one.contradiction, UNKNOWN: one.unknown}
                readings.append(None if one.too_long else NliScores(scores, 0, len(pair.text)))
        return readings


def _halves(premise: str, hypothesis: str) -> list[tuple[tuple[str, str], int]]:
    """Two smaller pairs, each with where its premise starts in the whole one."""
    if len(premise) >= len(hypothesis):
        return [((half, hypothesis), start) for half, start in _halve(premise)]
    return [((premise, half), 0) for half, _ in _halve(hypothesis)]


def _halve(text: str) -> list[tuple[str, int]]:
    if len(text) < 2:
        raise InputError("The model has no room for even one character. Choose another with --model.")
    middle, margin = len(text) // 2, len(text) // 5
    for cut in _CUTS:
        if places := [place.end() for place in cut.finditer(text, margin + 1, len(text) - margin - 1)]:
            middle = min(places, key=lambda place: abs(place - middle))
            break
    return [(half, start) for half, start in ((text[:middle], 0), (text[middle:], middle)) if not limits.is_blank(half)]
