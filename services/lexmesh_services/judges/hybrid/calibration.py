"""Weighing the model's support for a claim by how many of its words a long text has.

Given a long passage on the right topic, a model accepts a claim of which a part is made up, and doubts one that
only gathers what several sentences say. The weights were fitted on generated answers and summaries.
"""

import math
from collections.abc import Mapping

from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, ENTAILMENT, UNKNOWN, Label
from lexmesh_protos.v1.fitness_pb2 import MATCH_SAME
from lexmesh_services.judges.case import Case, Mapped
from lexmesh_services.judges.linear import logistic

MIN_TEXT_TOKENS = 120
# In log-odds of entailment.
BIAS, MAX_SHIFT = 2.8, 2.0
PER_MISSING_THINGS = 1.0  # Nouns, names and quantities. Times the square root of their number.
PER_REWORDED_SHARE = 5.8
PER_CONTRADICTION = 2.4  # Times the model's probability of one, which a slightly altered claim raises.
PRIOR_WORDS = 2  # Taken to be in the text, so that a short claim may be all paraphrase.
# That a long text has the words of a short claim says little. If any claim's are scattered, the model must be sure.
MAX_SHORT_CLAIM_WORDS, SCATTERED_SHIFT = 5, -2.0
MIN_PROBABILITY = 1e-6


def support_shift(case: Case, contradiction: float, *, is_short: bool, is_scattered: bool) -> float:
    """Return what the claim's words, and the model's probability of a `contradiction`, add to the log-odds."""
    if len(case.text.words) < MIN_TEXT_TOKENS:
        return 0.0
    missing = sum(_is_a_thing(case, mapped) and not mapped.is_supported for mapped in case.mapped)
    reworded = sum(not _is_the_same(case, mapped) for mapped in case.mapped) / (len(case.mapped) + PRIOR_WORDS)
    shift = BIAS - PER_MISSING_THINGS * math.sqrt(missing) - PER_REWORDED_SHARE * reworded
    shift -= PER_CONTRADICTION * contradiction
    return min(shift, SCATTERED_SHIFT if is_scattered else 0 if is_short else MAX_SHIFT)


def shifted(probabilities: Mapping[Label, float], shift: float) -> dict[Label, float]:
    """Return `probabilities` with that `shift`. What entailment loses goes to UNKNOWN, and a contradiction stays."""
    if not shift or max(probabilities, key=probabilities.__getitem__) == CONTRADICTION:
        return dict(probabilities)
    room = 1 - probabilities[CONTRADICTION]
    odds = max(probabilities[ENTAILMENT], MIN_PROBABILITY) / max(1 - probabilities[ENTAILMENT], MIN_PROBABILITY)
    entailment = room * logistic(math.log(odds) + shift)
    return {ENTAILMENT: entailment, CONTRADICTION: probabilities[CONTRADICTION], UNKNOWN: room - entailment}


def _is_a_thing(case: Case, mapped: Mapped) -> bool:
    tree = case.hypothesis
    return mapped.word.pos == "NOUN" or tree.is_name(mapped.node) or mapped.node in tree.quantity_at


def _is_the_same(case: Case, mapped: Mapped) -> bool:
    is_sure = mapped.message.fact.imported or mapped.node in case.hypothesis.quantity_at
    return mapped.match == MATCH_SAME or (is_sure and mapped.is_supported)
