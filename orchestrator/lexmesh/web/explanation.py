"""All that a page shows of one pair, for the playground and for `entail --html`."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from lexmesh.client import Client
from lexmesh.io.explanation import AlignmentLink, links
from lexmesh.results import Verdict
from lexmesh.web.claims import MarkedText, marked_hypothesis
from lexmesh.web.drawing.trees import Figure, alignment_figures
from lexmesh.web.excerpts import ExcerptPart, excerpt
from lexmesh_core.errors import LexmeshError
from lexmesh_services.nlp.document.markdown import overwritten, paragraphs

MAX_FIGURES = 12
CONTEXT_CHARACTERS = 500  # More than a figure shows around a link.


class JudgeFailure(NamedTuple):
    """The error of a judge that gave no verdict."""

    judge: str
    error: str


class JudgeResult(NamedTuple):
    """What one judge said, with the parts of the pair that it marks."""

    verdict: Verdict | JudgeFailure
    evidence: Sequence[ExcerptPart] = ()
    doubtful: Sequence[ExcerptPart] = ()
    marked: MarkedText | None = None  # For a hypothesis of several claims.


class AlignmentView(NamedTuple):
    """One alignment, with the judges that produced it and its drawings."""

    judges: list[str]
    links: list[AlignmentLink]
    figures: list[Figure]
    is_drawn_whole: bool


class Explanation(NamedTuple):
    language: str
    results: list[JudgeResult]
    alignments: list[AlignmentView]  # Judges that aligned alike share one.
    problem: str  # Why there are no trees.


def explain(client: Client, text: str, hypothesis: str, results: Sequence[Verdict | JudgeFailure]) -> Explanation:
    """Return what a page shows for `results`: each with its excerpt, and the distinct alignments."""
    by_links: dict[tuple[AlignmentLink, ...], list[Verdict]] = {}
    for result in results:
        if isinstance(result, Verdict) and result.alignment:
            by_links.setdefault(tuple(links(result.alignment)), []).append(result)
    read_in = (each.languages for each in results if isinstance(each, Verdict) and each.languages)
    languages = next(read_in, [client.settings.lang])
    sides = ((_drawn_part(text, results), languages[:2][-1]), (hypothesis, languages[0])) if by_links else ()
    try:
        trees, problem = [tree for side, lang in sides for tree in client.trees(side, lang=lang)], ""
    except LexmeshError as error:
        trees, problem = [], str(error)
    alignments = []
    for shared_links, verdicts in by_links.items():
        evidence = [span for verdict in verdicts for span in verdict.evidence]
        figures = alignment_figures(trees[0], trees[1], shared_links, evidence) if trees else iter(())
        drawn = list(itertools.islice(figures, MAX_FIGURES))
        is_whole = sum(len(figure.connectors) for figure in drawn) >= len(shared_links)
        alignments.append(AlignmentView([verdict.judge for verdict in verdicts], list(shared_links), drawn, is_whole))
    return Explanation(languages[0], [_shown(text, hypothesis, result) for result in results], alignments, problem)


def _drawn_part(text: str, results: Sequence[Verdict | JudgeFailure]) -> str:
    """Return `text` with blanks for the paragraphs that are far from all links and evidence, which need no parse."""
    verdicts = [result for result in results if isinstance(result, Verdict)]
    spans = [link.text for verdict in verdicts for link in links(verdict.alignment) if link.text]
    spans += (span for verdict in verdicts for span in verdict.evidence)
    near = {(span.start - CONTEXT_CHARACTERS, span.end + CONTEXT_CHARACTERS) for span in spans}
    places = (range(*span) for paragraph in paragraphs(text) for span in paragraph.spans)
    far = (each for each in places if not any(start < each.stop and each.start < end for start, end in near))
    return overwritten(text, ((each, "") for each in far)) if near else text


def _shown(text: str, hypothesis: str, result: Verdict | JudgeFailure) -> JudgeResult:
    if isinstance(result, JudgeFailure):
        return JudgeResult(result)
    if len(result.claims) > 1:
        return JudgeResult(result, marked=marked_hypothesis(text, hypothesis, result))
    return JudgeResult(result, excerpt(text, result.evidence), excerpt(hypothesis, result.doubtful))
