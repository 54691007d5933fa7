"""From what is known about a candidate to its score and its mark."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from lexmesh_protos.v1.answers_pb2 import REJECTED, SELECTED, VALIDATED, Assessment
from lexmesh_services.judges.linear import logistic

THRESHOLD = 0.5
SUREST = 0.99  # Beyond this, a judge's probabilities tell candidates apart no further.

# In log-odds. They are a logistic regression on development questions, rounded, and serve every language.
BASE = -6.0
PER_TYPE_MATCH = 5.6  # Up to a match of 0.5, since the parser's finer distinctions are unreliable.
PER_NEARNESS = 9.0
PER_ENTAILMENT = 0.7
PER_RANK = -0.4
ECHO = -4.0
# Words of the question that the text lacks count as so near, since the judge may have found them reworded.
REWORDED_NEARNESS = 0.35


class CandidateFeatures(NamedTuple):
    """What speaks for a candidate, apart from the judge.

    Models readily accept "1263 founded the office", or an answer that was lifted from the wrong sentence.
    """

    type_match: float
    is_misfit: bool  # A name where a number or a date is due, or the like.
    nearness: float  # Of the question's words to the answer, in the text.
    missing: float  # The share of the question's words that the text lacks.
    is_echo: bool  # It only repeats words of the question.
    rank: int  # Of its passage among those retrieved, from 0.


def prior(signs: CandidateFeatures) -> float:
    """The log-odds that a candidate is right, before it is judged."""
    fit = PER_TYPE_MATCH * min(signs.type_match, 0.5) + PER_NEARNESS * signs.nearness
    return BASE + fit + ECHO * signs.is_echo + PER_RANK * signs.rank


def score(signs: CandidateFeatures, entailment: float | None) -> float:
    """Never more than the judge's probability, so nothing is accepted that the judge does not take to follow."""
    if signs.is_misfit:
        return 0
    if entailment is None:
        return logistic(prior(signs))
    bounded = min(max(entailment, 1 - SUREST), SUREST)
    judged = PER_ENTAILMENT * math.log(bounded / (1 - bounded)) + PER_NEARNESS * REWORDED_NEARNESS * signs.missing
    return min(logistic(prior(signs) + judged), entailment)


def mark(candidates: Sequence[Assessment]) -> None:
    """Unlike the thesis, select nothing where nothing is supported."""
    for candidate in candidates:
        candidate.status = VALIDATED if candidate.score >= THRESHOLD else REJECTED
    if supported := [candidate for candidate in candidates if candidate.status == VALIDATED]:
        max(supported, key=lambda candidate: candidate.score).status = SELECTED
