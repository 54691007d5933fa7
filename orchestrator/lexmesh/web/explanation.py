"""All that a page shows of one pair, for the playground and for `entail --html`."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lexmesh.client import Client
from lexmesh.io.explanation import AlignmentLink, links
from lexmesh.results import Span, Verdict
from lexmesh.web.drawing.trees import Figure, alignment_figures
from lexmesh_core.errors import LexmeshError

CONTEXT_CHARACTERS = 140  # Shown on each side of the evidence.
MAX_FIGURES = 12


class JudgeFailure(NamedTuple):
    """The error of a judge that gave no verdict."""

    judge: str
    error: str


class ExcerptPart(NamedTuple):
    """A stretch of a text: evidence, its context, or with `skipped` a gap of so many characters."""

    text: str
    is_evidence: bool = False
    skipped: int = 0


class AlignmentView(NamedTuple):
    """One alignment, with the judges that produced it and its drawings."""

    judges: list[str]
    links: list[AlignmentLink]
    figures: list[Figure]
    is_drawn_whole: bool


class Explanation(NamedTuple):
    language: str
    results: list[tuple[Verdict | JudgeFailure, list[ExcerptPart]]]
    alignments: list[AlignmentView]  # Judges that aligned alike share one.
    problem: str  # Why there are no trees.


def explain(client: Client, text: str, hypothesis: str, results: Sequence[Verdict | JudgeFailure]) -> Explanation:
    """Return what a page shows for `results`: each with its excerpt, and the distinct alignments."""
    by_links: dict[tuple[AlignmentLink, ...], list[Verdict]] = {}
    for result in results:
        if isinstance(result, Verdict) and result.alignment:
            by_links.setdefault(tuple(links(result.alignment)), []).append(result)
    try:
        trees, problem = client.trees(text, hypothesis) if by_links else (), ""
    except LexmeshError as error:
        trees, problem = (), str(error)
    alignments = []
    for shared_links, verdicts in by_links.items():
        evidence = [span for verdict in verdicts for span in verdict.evidence]
        figures = alignment_figures(trees[0], trees[1], shared_links, evidence) if trees else iter(())
        drawn = list(itertools.islice(figures, MAX_FIGURES))
        is_whole = sum(len(figure.connectors) for figure in drawn) >= len(shared_links)
        alignments.append(AlignmentView([verdict.judge for verdict in verdicts], list(shared_links), drawn, is_whole))
    quoted = [(result, excerpt(text, result.evidence) if isinstance(result, Verdict) else []) for result in results]
    return Explanation(client.settings.lang, quoted, alignments, problem)


def excerpt(text: str, evidence: Iterable[Span], context: int = CONTEXT_CHARACTERS) -> list[ExcerptPart]:
    """Return the text in parts, with its evidence marked and the long stretches between left out."""
    pieces, done = [], 0
    for span in sorted(evidence, key=lambda span: span.start):
        if span.end > done:
            pieces += _shortened(text[done : span.start], context if done else 0, context)
            pieces.append(ExcerptPart(text[max(done, span.start) : span.end], is_evidence=True))
            done = span.end
    return [piece for piece in (*pieces, *_shortened(text[done:], context, 0)) if piece.text or piece.skipped]


def _shortened(stretch: str, head: int, tail: int) -> list[ExcerptPart]:
    if len(stretch) <= 2 * (head + tail):
        return [ExcerptPart(stretch)]
    # At a space, where the script has any.
    start, end = stretch[:head].rsplit(" ", 1)[0], stretch[len(stretch) - tail :].split(" ", 1)[-1]
    return [ExcerptPart(start), ExcerptPart("", skipped=len(stretch) - len(start) - len(end)), ExcerptPart(end)]
