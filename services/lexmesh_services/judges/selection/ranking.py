"""Filling a passage with the segments that say most about a claim."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexmesh_services.judges.selection.index import Numbers, SegmentIndex

LEAD_SHARE = 0.5  # What a word is worth to a segment if only its heading or its lead-in has it.
LEAD_LEVELS = 3
REPEAT_SHARE = 0.4  # What a word is still worth once a chosen segment has it. Another place may say otherwise.
NEIGHBOUR_SHARE = 0.3  # Of a segment's gain, what goes to the next: it may name a pronoun, or take something back.
NEIGHBOURS = (-1, 1, -2, 2, -3)
MAX_MISFITS = 20
MIN_GAIN = 0.3  # Against the best segment's. What adds less only costs the model time.


class Matches(NamedTuple):
    """How the words of a claim point to the segments."""

    weights: NDArray[np.float32]  # For each word and each segment, how much.
    shares: NDArray[np.float32]  # What each counts for as a word of the claim. Those of one name count as one.


def best_places(
    index: SegmentIndex, among: Numbers, found: Matches, similarities: NDArray[np.float32], max_tokens: int
) -> list[int]:
    """Return the best of the segments `among`, with their leads, up to `max_tokens`.

    They are picked one at a time, each for its meaning and for the words that it adds, so that every part of the claim
    gets its evidence. One that adds little is left out, unless it may deny the claim: it has half of its words, or
    stands just before the best.
    """
    matches, shares = found
    inherited, similarities = matches, np.maximum(similarities, 0)
    for _ in range(LEAD_LEVELS):
        inherited = np.maximum(matches, inherited[:, index.leads])
    for source in range(len(index.documents)) if index.has_labels else ():
        if labels := index.labels_of(source):  # They stand over all of its text.
            own = slice(labels.stop, labels.start + len(index.documents[source].segments))
            inherited[:, own] = np.maximum(inherited[:, own], matches[:, labels].max(axis=1, keepdims=True))
    # Of two segments that say the same, the one under the claim's heading leads, however often that has been covered.
    placed = np.where(matches > 0, 0, LEAD_SHARE * inherited) * (matches > 0).any(axis=0)
    matches = np.maximum(matches, LEAD_SHARE * inherited)
    strengths = matches / np.maximum(matches.max(axis=1, keepdims=True), 1e-9)
    worth, bonus = np.ones(len(matches), np.float32), np.full(len(index.segments), -np.inf)
    bonus[among] = 0
    chosen, misfits = list[int](), 0
    min_gain = MIN_GAIN * (matches.sum(axis=0) + similarities)[among].max(initial=0)
    may_deny = 2 * shares @ strengths >= shares.sum() - 1e-6
    while misfits < MAX_MISFITS:
        gains = np.einsum("w,ws->s", worth, matches) + similarities
        is_wanted = gains + bonus >= np.where(may_deny, 0, min_gain - 1e-6)
        if not is_wanted.any():
            break
        best = int(np.argmax(np.where(is_wanted, gains + bonus + np.einsum("w,ws->s", 1 - worth, placed), -np.inf)))
        wider = list(dict.fromkeys([*chosen, *index.with_leads(best)]))
        if chosen and index.tokens[wider].sum() > max_tokens:
            bonus[best], misfits = -np.inf, misfits + 1
            continue
        for step in NEIGHBOURS:
            if 0 <= best + step < len(bonus) and index.places[best + step].source == index.places[best].source:
                bonus[best + step] += NEIGHBOUR_SHARE * gains[best] / abs(step)
                may_deny[best + step] |= not chosen and step < 0
        worth *= 1 - (1 - REPEAT_SHARE) * strengths[:, best]
        chosen = wider
        bonus[chosen] = -np.inf
    return chosen
