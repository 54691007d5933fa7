"""Dependency trees as arcs over a row of words, and an alignment as curves between two such rows.

The text's arcs rise from its row and the hypothesis's hang from its own, which leaves the space between free.
"""

import bisect
import itertools
from collections.abc import Collection, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from lexmesh.io.explanation import AlignmentLink
from lexmesh.results import Span
from lexmesh.web.drawing.text import clipped, width_of
from lexmesh_protos.v1.parser_pb2 import Tree

MAX_WORDS = 120  # In one row. Of more, those nearest to the aligned words are drawn.
MAX_LETTERS = 24
SHORT_TEXT_WORDS = 24  # Up to here, a text is drawn whole.

# In pixels. The font sizes are those of verdicts.css.
WORD_FONT, NOTE_FONT = 15, 10.5
PADDING, SPACING, BREAK, MARGIN = 14, 6, 26, 12
FIRST_ARC, ARC_STEP, CORNER = 12, 9, 6
TEXT_REACH, HYPOTHESIS_REACH = 32, 50  # From the middle of a word to its arcs, past the notes on it.
BETWEEN_ROWS, HALF_BOX = 130, 14


class DrawnWord(NamedTuple):
    """One word as it is drawn in a row."""

    token: int
    x: float  # Of its middle.
    width: int
    form: str
    relation: str
    note: str
    is_stop: bool
    follows_gap: bool


class Arc(NamedTuple):
    """A dependency from a head to a dependent. Its `level` is above that of every arc within it."""

    start: float
    end: float
    level: int


class WordRow(NamedTuple):
    """A row of words on y = 0, with their arcs on the side that `direction` gives."""

    words: list[DrawnWord]
    arcs: list[Arc]
    width: float
    direction: int
    reach: int

    @property
    def height(self) -> int:
        return self.reach + FIRST_ARC + ARC_STEP * max((arc.level for arc in self.arcs), default=0)

    def path(self, arc: Arc) -> str:
        """Return the SVG path of `arc`, with an arrowhead at the dependent.

        It leaves the head a little aside of the arrow that enters.
        """
        out, side = self.direction, 1 if arc.end > arc.start else -1
        base, top = out * self.reach, out * (self.reach + FIRST_ARC + ARC_STEP * arc.level)
        return (
            f"M{arc.start + side * 7:g} {base}V{top - out * CORNER}q0 {out * CORNER} {side * CORNER} {out * CORNER}"
            f"H{arc.end - side * CORNER:g}q{side * CORNER} 0 {side * CORNER} {-out * CORNER}V{base}"
            f"m-3 {out * 4}l3 {-out * 4}l3 {out * 4}"
        )


class Box(NamedTuple):
    x: float
    y: float
    width: float

    @property
    def middle(self) -> float:
        return self.x + self.width / 2


class Connector(NamedTuple):
    """An alignment link as it is drawn.

    `text_box` is None if the text has no counterpart, or has it in a sentence that is not drawn.
    """

    link: AlignmentLink
    hypothesis_box: Box
    text_box: Box | None

    @property
    def path(self) -> str:
        """The SVG path of the curve from the text's box to the hypothesis's."""
        assert self.text_box
        top, bottom = self.text_box.y + HALF_BOX, self.hypothesis_box.y - HALF_BOX - 18
        bend = (top + bottom) / 2
        start, end = self.text_box.middle, self.hypothesis_box.middle
        return f"M{start:g} {top:g}C{start:g} {bend:g} {end:g} {bend:g} {end:g} {bottom:g}"


class Figure(NamedTuple):
    """One drawing: a tree, or two trees and the links between them."""

    width: float
    height: float
    rows: list[tuple[WordRow, float, float]]  # Each with its x and y.
    connectors: list[Connector]
    focus: float  # The x that should be in view first.
    is_partial: bool  # True if some of the text is left out.


def parse_figures(tree: Tree) -> list[Figure]:
    """Return a figure for each sentence of `tree`."""
    rows = [_row(tree, _words_in(tree, sentence), -1, TEXT_REACH) for sentence in _sentences(tree)]
    return [
        Figure(row.width + 2 * MARGIN, row.height + 40, [(row, MARGIN, row.height + MARGIN)], [], 0, False)
        for row in rows
        if row.words
    ]


def alignment_figures(
    text: Tree, hypothesis: Tree, links: Sequence[AlignmentLink], evidence: Sequence[Span]
) -> Iterator[Figure]:
    """Yield a figure for each hypothesis sentence, under the sentences of the evidence that it was aligned with."""
    sentences = _sentences(text)
    every_word = _words_in(text, range(len(text.tokens)))

    def sentences_at(spans: Sequence[Span]) -> set[int]:
        tokens = (token for span in spans for token in _tokens_at(text, span))
        return {bisect.bisect_right(text.sentence_starts, token) - 1 for token in tokens}

    cited = sentences_at(evidence)
    for sentence in _sentences(hypothesis):
        sentence_links = [
            link for link in links if any(token in sentence for token in _tokens_at(hypothesis, link.hypothesis))
        ]
        targets = [link.text for link in sentence_links if link.text]
        shown = every_word
        if len(every_word) > SHORT_TEXT_WORDS:
            reached = sentences_at(targets)
            numbers = sorted((reached & cited) or reached or cited)
            shown = [token for number in numbers for token in _words_in(text, sentences[number])]
            shown = _nearest(shown, {token for span in targets for token in _tokens_at(text, span)})
        if words := _words_in(hypothesis, sentence)[:MAX_WORDS]:
            yield _figure(text, shown, hypothesis, words, sentence_links)._replace(
                is_partial=len(shown) < len(every_word)
            )


def _figure(text: Tree, shown: list[int], hypothesis: Tree, words: list[int], links: list[AlignmentLink]) -> Figure:
    labels = {token: link.kind for link in links for token in _tokens_at(hypothesis, link.hypothesis)[:1]}
    upper, lower = _row(text, shown, -1, TEXT_REACH), _row(hypothesis, words, 1, HYPOTHESIS_REACH, labels)
    upper_y = upper.height + MARGIN
    lower_y = upper_y + BETWEEN_ROWS
    pairs = [
        (link, hypothesis_box, _box(upper, _tokens_at(text, link.text), upper_y) if link.text else None)
        for link in links
        if (hypothesis_box := _box(lower, _tokens_at(hypothesis, link.hypothesis), lower_y))
    ]
    # The shorter row slides along the longer one, to where the curves are shortest.
    shift = fmean(
        [text_box.middle - hypothesis_box.middle for _, hypothesis_box, text_box in pairs if text_box]
        or [(upper.width - lower.width) / 2]
    )
    slack = upper.width - lower.width
    shift = round(min(max(shift, min(slack, 0)), max(slack, 0)))
    upper_x, lower_x = MARGIN + max(-shift, 0), MARGIN + max(shift, 0)
    return Figure(
        width=max(upper.width, lower.width) + 2 * MARGIN,
        height=lower_y + lower.height + MARGIN,
        rows=[(upper, upper_x, upper_y), (lower, lower_x, lower_y)],
        connectors=[
            Connector(
                link,
                hypothesis_box._replace(x=hypothesis_box.x + lower_x),
                text_box and text_box._replace(x=text_box.x + upper_x),
            )
            for link, hypothesis_box, text_box in pairs
        ],
        focus=lower_x + lower.width / 2,
        is_partial=False,
    )


def _row(tree: Tree, tokens: list[int], direction: int, reach: int, labels: dict[int, str] | None = None) -> WordRow:
    """Lay out `tokens` as a row, leaving room for the `labels` that will be written over some of them."""
    words: list[DrawnWord] = []
    x = 0
    for previous, index in itertools.pairwise([*tokens[:1], *tokens]):
        token = tree.tokens[index]
        form = clipped(tree.text[token.start : token.end], MAX_LETTERS)
        relation = clipped(token.relation, MAX_LETTERS)
        width = width_of(form, WORD_FONT) + PADDING
        room = max(width, width_of(relation, NOTE_FONT), width_of((labels or {}).get(index, ""), NOTE_FONT + 1))
        follows_gap = bool(_words_in(tree, range(previous + 1, index)))
        x += BREAK * follows_gap
        notes = [token.lemma, token.pos, *["negated"] * token.negated, *["uncertain"] * token.uncertain]
        words.append(DrawnWord(index, x + room / 2, width, form, relation, ", ".join(notes), token.stop, follows_gap))
        x += room + SPACING
    return WordRow(words, _arcs(tree, words), max(x - SPACING, 0), direction, reach)


def _arcs(tree: Tree, words: list[DrawnWord]) -> list[Arc]:
    place = {word.token: number for number, word in enumerate(words)}
    heads = {token: tree.tokens[token].head for token in place}
    edges = [(place[head], place[token]) for token, head in heads.items() if head in place and head != token]
    heights = [0] * len(words)  # Of the arcs so far, over the space after each word.
    arcs = []
    for head, dependent in sorted(edges, key=lambda edge: abs(edge[0] - edge[1])):
        left, right = sorted((head, dependent))
        level = max(heights[left:right])
        heights[left:right] = [level + 1] * (right - left)
        arcs.append(Arc(words[head].x, words[dependent].x, level))
    return arcs


def _box(row: WordRow, tokens: range, y: float) -> Box | None:
    if not (words := [word for word in row.words if word.token in tokens]):
        return None
    left, right = words[0].x - words[0].width / 2, words[-1].x + words[-1].width / 2
    return Box(left, y, right - left)


def _nearest(tokens: list[int], targets: Collection[int]) -> list[int]:
    """Return the MAX_WORDS of `tokens` that are nearest to `targets`, in order."""
    anchors = [token for token in tokens if token in targets][:MAX_WORDS] or tokens[:1]
    return sorted(sorted(tokens, key=lambda token: min(abs(token - anchor) for anchor in anchors))[:MAX_WORDS])


def _sentences(tree: Tree) -> list[range]:
    return [range(start, end) for start, end in itertools.pairwise([*tree.sentence_starts, len(tree.tokens)])]


def _words_in(tree: Tree, tokens: range) -> list[int]:
    return [token for token in tokens if tree.tokens[token].relation != "punct"]


def _tokens_at(tree: Tree, span: Span) -> range:
    first = bisect.bisect_right(tree.tokens, span.start, key=lambda token: token.end)
    return range(first, bisect.bisect_left(tree.tokens, span.end, key=lambda token: token.start))
