"""Scoring answer candidates, and marking each as rejected, validated or selected."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from lexmesh_protos.v1.answers_pb2 import REJECTED, SELECTED, VALIDATED, Assessment
from lexmesh_services.judges.linear import logistic

THRESHOLD = 0.5
MAX_PROBABILITY = 0.99  # Beyond this, a judge's probabilities tell candidates apart no further.

# In log-odds. They are a logistic regression on development questions, rounded, and serve every language.
BASE = -6.0
PER_TYPE_MATCH = 5.6  # Up to a match of 0.5, since the parser's finer distinctions are unreliable.
PER_NEARNESS = 9.0
PER_ENTAILMENT = 0.7
PER_RANK = -0.4
ECHO = -4.0
# Words of the question that the text lacks count as so near, since the judge may have found them reworded.
REWORDED_NEARNESS = 0.35

# The same, for the answers that the reader proposes. Its margin does the work of nearness.
READER_BASE = -2.5
READER_PER_MARGIN = 0.3
READER_PER_TYPE_MATCH = 3.2
READER_PER_ENTAILMENT = 0.45
READER_PER_RANK = -0.5
MIN_MARGIN = -2.0  # Below it, 3% of the answers were right. They are not worth the judge's time.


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
    margin: float | None = None  # If the reader proposed it, its log-odds against there being no answer.


def prior(features: CandidateFeatures) -> float:
    """Return the log-odds that a candidate is right, before it is judged."""
    type_match = min(features.type_match, 0.5)
    if features.margin is not None:
        fit = READER_PER_TYPE_MATCH * type_match + READER_PER_MARGIN * features.margin
        return READER_BASE + fit + READER_PER_RANK * features.rank
    fit = PER_TYPE_MATCH * type_match + PER_NEARNESS * features.nearness
    return BASE + fit + ECHO * features.is_echo + PER_RANK * features.rank


def score(features: CandidateFeatures, entailment: float | None) -> float:
    """Return the probability that a candidate is right. `entailment` is the judge's, if it was judged.

    The result is never more than the judge's probability, so nothing is accepted that the judge does not take to
    follow.
    """
    if features.is_misfit:
        return 0
    if entailment is None:
        return logistic(prior(features))
    bounded = min(max(entailment, 1 - MAX_PROBABILITY), MAX_PROBABILITY)
    log_odds = math.log(bounded / (1 - bounded))
    if features.margin is None:
        judged = PER_ENTAILMENT * log_odds + PER_NEARNESS * REWORDED_NEARNESS * features.missing
    else:
        judged = READER_PER_ENTAILMENT * log_odds
    return min(logistic(prior(features) + judged), entailment)


def mark(candidates: Sequence[Assessment]) -> None:
    """Set each candidate's status by its score, and select the best validated one.

    Unlike the thesis, select nothing where nothing is supported.
    """
    for candidate in candidates:
        candidate.status = VALIDATED if candidate.score >= THRESHOLD else REJECTED
    if supported := [candidate for candidate in candidates if candidate.status == VALIDATED]:
        max(supported, key=lambda candidate: candidate.score).status = SELECTED
