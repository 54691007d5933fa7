"""All that a page shows of one pair, for the playground and for `entail --html`."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lexmesh.client import Client
from lexmesh.io.explanation import Link, links
from lexmesh.results import Span, Verdict
from lexmesh.web.drawing.trees import Figure, alignment_figures
from lexmesh_core.errors import LexmeshError

CONTEXT_CHARACTERS = 140  # Shown on each side of the evidence.
MAX_FIGURES = 12


class Refusal(NamedTuple):
    judge: str
    error: str


class Piece(NamedTuple):
    """A stretch of a text: evidence, its context, or with `skipped` a gap of so many characters."""

    text: str
    is_evidence: bool = False
    skipped: int = 0


class Alignment(NamedTuple):
    judges: list[str]
    links: list[Link]
    figures: list[Figure]
    is_drawn_whole: bool


class Explanation(NamedTuple):
    language: str
    results: list[tuple[Verdict | Refusal, list[Piece]]]
    alignments: list[Alignment]  # Judges that aligned alike share one.
    problem: str  # Why there are no trees.


def explain(client: Client, text: str, hypothesis: str, results: Sequence[Verdict | Refusal]) -> Explanation:
    alike: dict[tuple[Link, ...], list[Verdict]] = {}
    for result in results:
        if isinstance(result, Verdict) and result.alignment:
            alike.setdefault(tuple(links(result.alignment)), []).append(result)
    try:
        trees, problem = client.trees(text, hypothesis) if alike else (), ""
    except LexmeshError as error:
        trees, problem = (), str(error)
    alignments = []
    for own, verdicts in alike.items():
        evidence = [span for verdict in verdicts for span in verdict.evidence]
        figures = alignment_figures(trees[0], trees[1], own, evidence) if trees else iter(())
        drawn = list(itertools.islice(figures, MAX_FIGURES))
        is_whole = sum(len(figure.ties) for figure in drawn) >= len(own)
        alignments.append(Alignment([verdict.judge for verdict in verdicts], list(own), drawn, is_whole))
    quoted = [(one, excerpt(text, one.evidence) if isinstance(one, Verdict) else []) for one in results]
    return Explanation(client.settings.lang, quoted, alignments, problem)


def excerpt(text: str, evidence: Iterable[Span], context: int = CONTEXT_CHARACTERS) -> list[Piece]:
    """The text with its evidence marked, and the long stretches between left out."""
    pieces, done = [], 0
    for span in sorted(evidence, key=lambda span: span.start):
        if span.end > done:
            pieces += _shortened(text[done : span.start], context if done else 0, context)
            pieces.append(Piece(text[max(done, span.start) : span.end], is_evidence=True))
            done = span.end
    return [piece for piece in (*pieces, *_shortened(text[done:], context, 0)) if piece.text or piece.skipped]


def _shortened(stretch: str, head: int, tail: int) -> list[Piece]:
    if len(stretch) <= 2 * (head + tail):
        return [Piece(stretch)]
    # At a space, where the script has any.
    start, end = stretch[:head].rsplit(" ", 1)[0], stretch[len(stretch) - tail :].split(" ", 1)[-1]
    return [Piece(start), Piece("", skipped=len(stretch) - len(start) - len(end)), Piece(end)]
