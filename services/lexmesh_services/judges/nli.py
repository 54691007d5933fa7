"""Asking the neural service, and turning its scores into probabilities. Nothing is ever truncated."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from lexmesh_core import limits
from lexmesh_core.contracts import NEURAL, Caller
from lexmesh_core.errors import InputError
from lexmesh_core.languages import model_language
from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, ENTAILMENT, UNKNOWN, Label
from lexmesh_protos.v1.neural_pb2 import ScoreRequest
from lexmesh_protos.v1.transformation_pb2 import Options, Pair

# Where to cut what is too long, from the best place to the worst.
_CUTS = [re.compile(cut) for cut in (r"(?<=[.!?])\s+|(?<=[。！？])|\n\s*\n", r"(?<=[,;:])\s+|(?<=[，；])", r"\s+")]


class NliScores(NamedTuple):
    """The model's scores for a premise and a hypothesis."""

    scores: dict[Label, float]  # Logarithms of probabilities.
    start: int  # The part of the premise that they come from.
    end: int
    states: bytes = b""  # Its pooled hidden states, if they were asked for and it gives them.

    @property
    def label(self) -> Label:
        return max(self.scores, key=self.scores.__getitem__)

    def probabilities(self, temperature: float = 1.0) -> dict[Label, float]:
        """Return the softmax of the scores at `temperature`."""
        best = max(self.scores.values())
        weights = {label: math.exp((score - best) / temperature) for label, score in self.scores.items()}
        return {label: weight / sum(weights.values()) for label, weight in weights.items()}


# For a side with no words left, as when it was all markup.
_NOTHING_TO_READ = NliScores({ENTAILMENT: -20.0, CONTRADICTION: -20.0, UNKNOWN: 0.0}, 0, 0)


def strongest(results: Sequence[NliScores]) -> NliScores:
    """Return the result that decides among the parts of one premise: any part that entails settles it."""
    return _first_of(results, ENTAILMENT, CONTRADICTION) or min(results, key=lambda result: result.scores[UNKNOWN])


def weakest(results: Sequence[NliScores]) -> NliScores:
    """Return the result that decides among the parts of one hypothesis: every part must be entailed."""
    return _first_of(results, CONTRADICTION, UNKNOWN) or min(results, key=lambda result: result.scores[ENTAILMENT])


def _first_of(results: Sequence[NliScores], *labels: Label) -> NliScores | None:
    """Return the surest result with the first of `labels` that any result has."""
    for label in labels:
        if matching := [result for result in results if result.label == label]:
            return max(matching, key=lambda result: result.scores[label])
    return None


class NliScorer:
    """Scores premises and hypotheses of any length with the neural service."""

    def __init__(self, mesh: Caller, options: Options, *, with_states: bool = False) -> None:
        self._mesh = mesh
        self._request = ScoreRequest(language=model_language(options), model=options.model, with_states=with_states)
        self.model = self.fingerprint = ""  # Known after the first call. The second is the one that heads go by.

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[NliScores]:
        """Return the scores of each premise and hypothesis. Where they do not fit the model, halve the longer."""
        by_pair: dict[tuple[str, str], NliScores | None] = dict.fromkeys(pairs, _NOTHING_TO_READ)
        worded = [pair for pair in by_pair if not any(map(limits.is_blank, pair))]
        by_pair.update(zip(worded, self._call_model(worded), strict=True))
        halves = {pair: _halves(*pair) for pair, result in by_pair.items() if result is None}
        parts = iter(self.score([half for both in halves.values() for half, _ in both]) if halves else ())
        for pair, both in halves.items():
            results = [next(parts) for _ in both]
            if both[0][0][0] == pair[0]:
                by_pair[pair] = weakest(results)
            else:
                moved = zip(results, both, strict=True)
                by_pair[pair] = strongest([r._replace(start=r.start + at, end=r.end + at) for r, (_, at) in moved])
        return [result for pair in pairs if (result := by_pair[pair])]

    def _call_model(self, pairs: Sequence[tuple[str, str]]) -> list[NliScores | None]:
        results: list[NliScores | None] = []
        for batch in limits.batches(
            pairs, lambda pair: sum(map(len, pair)), limits.TEXT_CHARACTERS, limits.STATES_PER_CALL
        ):
            request = ScoreRequest(pairs=[Pair(text=text, hypothesis=hypothesis) for text, hypothesis in batch])
            request.MergeFrom(self._request)
            response = self._mesh.call(NEURAL, request)
            self.model, self.fingerprint = response.model, response.head_fingerprint or response.fingerprint
            for (text, _), reply in zip(batch, response.scores, strict=True):
                scores = {ENTAILMENT: reply.entailment, CONTRADICTION: reply.contradiction, UNKNOWN: reply.unknown}
                results.append(None if reply.too_long else NliScores(scores, 0, len(text), reply.states))
        return results


def _halves(premise: str, hypothesis: str) -> list[tuple[tuple[str, str], int]]:
    """Return two smaller pairs, each with the offset of its premise in the whole one."""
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
