"""Quoting the parts of a text that matter."""

from collections.abc import Iterable
from typing import NamedTuple

from lexmesh.check.results import Evidence
from lexmesh.results import Span

CONTEXT_CHARACTERS = 140  # Shown on each side of the evidence.


class ExcerptPart(NamedTuple):
    """A stretch of a text: marked words, their context, or with `skipped` a gap of so many characters."""

    text: str
    is_marked: bool = False
    skipped: int = 0


def excerpt(text: str, evidence: Iterable[Span | Evidence], context: int = CONTEXT_CHARACTERS) -> list[ExcerptPart]:
    """Return the text in parts, with its evidence marked and the long stretches between left out."""
    pieces, done = [], 0
    for span in sorted(evidence, key=lambda span: span.start):
        if span.end > done:
            pieces += _shortened(text[done : span.start], context if done else 0, context)
            pieces.append(ExcerptPart(text[max(done, span.start) : span.end], is_marked=True))
            done = span.end
    return [piece for piece in (*pieces, *_shortened(text[done:], context, 0)) if piece.text or piece.skipped]


def _shortened(stretch: str, head: int, tail: int) -> list[ExcerptPart]:
    if len(stretch) <= 2 * (head + tail):
        return [ExcerptPart(stretch)]
    # At a space, where the script has any.
    start, end = stretch[:head].rsplit(" ", 1)[0], stretch[len(stretch) - tail :].split(" ", 1)[-1]
    return [ExcerptPart(start), ExcerptPart("", skipped=len(stretch) - len(start) - len(end)), ExcerptPart(end)]
