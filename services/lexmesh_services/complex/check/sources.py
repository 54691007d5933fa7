"""Choosing what to read of an answer's sources, and joining it into one text that still knows who said what."""

import bisect
import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lexmesh_core import limits
from lexmesh_dbs.normalize import HAN, fold
from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_protos.v1.check_pb2 import Source, SourceSpan
from lexmesh_protos.v1.fitness_pb2 import Span

MAX_WHOLE_CHARACTERS = 100_000  # Sources up to this size are read whole. Of larger ones, the likeliest chunks are.
CHUNK_CHARACTERS = 1_500
CHUNKS_PER_CLAIM = 12
STEM_LETTERS = 5
SEPARATOR = "\n\n"

_TERM = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")
_HEADING = re.compile(r"^#{1,6} .{1,200}$", re.MULTILINE)


class Excerpt(NamedTuple):
    """A stretch of one source."""

    source: str
    start: int
    text: str
    is_heading: bool = False  # Of the next excerpt.


class Query(NamedTuple):
    """A statement to look for, and the sources that it cites."""

    statement: str
    cited: Collection[str]


def chunks(text: str, max_characters: int) -> Iterator[tuple[int, str]]:
    """Yield the parts of `text` with their offsets. It is cut between paragraphs, or else sentences or words."""
    ends = (r"\Z", r"\n[ \t\r]*\n", r"(?:[.!?]\s|[。！？\n])", r"\s")
    part = "|".join(rf".{{{1 if end == ends[0] else max_characters // 4},{max_characters - 2}}}{end}" for end in ends)
    for match in re.finditer(rf"{part}|.{{1,{max_characters}}}", text, re.DOTALL):
        if not limits.is_blank(match[0]):
            yield match.start(), match[0]


def excerpts(sources: Sequence[Source], queries: Sequence[Query]) -> list[Excerpt]:
    """Return all of `sources` or, if they are large, the parts that share the most rare words with the queries."""
    if sum(len(source.text) for source in sources) <= MAX_WHOLE_CHARACTERS:
        return [Excerpt(source.id, 0, source.text) for source in sources]
    parts = [Excerpt(source.id, *part) for source in sources for part in chunks(source.text, CHUNK_CHARACTERS)]
    by_rank = itertools.chain.from_iterable(itertools.zip_longest(*_rankings(parts, queries)))
    best = [number for number in dict.fromkeys(by_rank) if number is not None]
    chosen = sorted(best[: MAX_WHOLE_CHARACTERS // CHUNK_CHARACTERS])
    return list(_with_headings(_merged(parts[number] for number in chosen), sources))


def _rankings(parts: Sequence[Excerpt], queries: Sequence[Query]) -> Iterator[list[int]]:
    """Yield the best parts for each query, and then the best among those of the sources that it cites."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    def stems(text: str) -> list[str]:
        return [term[:STEM_LETTERS] if term.isalpha() else term for term in _TERM.findall(fold(text))] or [""]

    vectorizer = TfidfVectorizer(analyzer=stems, binary=True, norm=None)
    weights = vectorizer.fit_transform([part.text for part in parts])
    similarities = (vectorizer.transform([query.statement for query in queries]) @ weights.T).toarray()
    for query, scores in zip(queries, similarities, strict=True):
        ranking = (-scores).argsort(kind="stable").tolist()
        yield ranking[:CHUNKS_PER_CLAIM]
        yield [number for number in ranking if parts[number].source in query.cited][: CHUNKS_PER_CLAIM // 2]


def _merged(parts: Iterable[Excerpt]) -> list[Excerpt]:
    merged: list[Excerpt] = []
    for part in parts:
        if merged and (last := merged[-1]).source == part.source and last.start + len(last.text) == part.start:
            merged[-1] = last._replace(text=last.text + part.text)
        else:
            merged.append(part)
    return merged


def _with_headings(parts: Iterable[Excerpt], sources: Sequence[Source]) -> Iterator[Excerpt]:
    texts = {source.id: source.text for source in sources}
    for part in parts:
        above = [] if _HEADING.match(part.text) else list(_HEADING.finditer(texts[part.source], 0, part.start))
        yield from (Excerpt(part.source, heading.start(), heading[0], is_heading=True) for heading in above[-1:])
        yield part


class JoinedSources:
    """Excerpts as the tree of one text. Each was parsed alone, and no heading or pronoun reaches across a break."""

    def __init__(self, parts: Sequence[Excerpt], trees: Mapping[str, pb.Tree]) -> None:
        self._parts = parts
        self._starts = [0, *itertools.accumulate(len(part.text) + len(SEPARATOR) for part in parts)]
        self.tree = pb.Tree(text=SEPARATOR.join(part.text for part in parts))
        for number, part in enumerate(parts):
            if number and not parts[number - 1].is_heading:
                self.tree.blocks.add(kind=pb.BLOCK_BREAK, lead=-1)
            _append(self.tree, trees[part.text], self._starts[number])

    def locate(self, span: Span) -> Iterator[SourceSpan]:
        """Yield where `span` of the joined text stands, in each source that it reaches into."""
        first = bisect.bisect_right(self._starts, span.start) - 1
        for number in range(first, min(bisect.bisect_left(self._starts, span.end), len(self._parts))):
            part, offset = self._parts[number], self._starts[number]
            start, end = max(span.start - offset, 0), min(span.end - offset, len(part.text))
            inside = Span(start=part.start + start, end=part.start + end, text=part.text[start:end])
            yield SourceSpan(source=part.source, span=inside)


def _append(tree: pb.Tree, part: pb.Tree, offset: int) -> None:
    """Add `part` to `tree`, whose text has it at `offset`."""
    base, block_base = len(tree.tokens), len(tree.blocks)
    moved = pb.Tree()
    moved.CopyFrom(part)
    moved.ClearField("text")
    for token in moved.tokens:
        token.start, token.end, token.head = token.start + offset, token.end + offset, token.head + base
    for spans in (moved.entities, moved.quantities, moved.blocks):
        for span in spans:
            span.start, span.end = span.start + base, span.end + base
    for block in moved.blocks:
        block.lead += block_base if block.lead >= 0 else 0
    for edge in moved.edges:
        edge.head, edge.dependent = edge.head + base, edge.dependent + base
    moved.sentence_starts[:] = [start + base for start in moved.sentence_starts]
    tree.MergeFrom(moved)
