"""Splitting a text into its blocks, and finding which of its characters are content and which are Markdown's marks."""

import bisect
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_services.nlp.document.fences import around_prose, underlines
from lexmesh_services.nlp.document.html_marks import html_marks

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

NO_BLOCK = -1
LETTERS = "abcdefghi"
MAX_TITLE_WORDS = 4
BOLD_LINE_LEVEL = 7
MAX_NESTING = 40  # A list takes two levels. A text that goes deeper is read as plain paragraphs.

_PARAGRAPH = re.compile(r"\S(?:\S|[^\S\n]|\n(?![^\S\n]*\n))*+")
_MARKUP = re.compile(
    r"[*`|]|__|\]\(|(?<!\w)_\w|^[ \t]*(?:#|[-+>•]\s|\d{1,2}[.)]\s|a[.)]\s|A\)\s|---|===)", re.MULTILINE
)
_LINE_BREAK = re.compile(r"\r\n?|\n")
_BULLET = re.compile(r"^([ \t]*)[•◦▪‣](?=\s)", re.MULTILINE)
# What only looks like a mark: "1990." in a wrapped sentence, the answer "40.", and the signs of "> 5" and "2*3*4".
_NO_MARK = re.compile(
    r"^[ \t]*(?:(?:\d{3,9}|\A\d+(?=\.[^A-Za-z\n]*\Z))(?P<dot>[.)])|(?P<sign>>)(?= ?=?\d))|(?<=[0-9A-Za-z])\*\*?(?=\d)",
    re.MULTILINE,
)
# A list that counts in letters, from a. or A) on. "A." is left alone, since it may be an initial.
_LETTERED = re.compile(r"^[ \t]*+(?:[a-i][.)]|[A-I]\))(?=[ \t])", re.MULTILINE)
_NUMBERED = re.compile(r"^[ \t]*+(\d\d?)(\.)(?=\s)", re.MULTILINE)
_CODE_SPAN = re.compile(r"`[^`\n]+`")
_NOT_BACKTICK = re.compile("[^`]+")
_STATING = re.compile(r"[.!。]$|[:：][^\w:：\n]*+\w")
_MASK = "\ue000"
_LINK_TARGET = re.compile(r"\]\((?:[^()]|\([^()]*\))*\)")


class Block(NamedTuple):
    """A paragraph, a heading, a list item or a table cell."""

    kind: pb.BlockKind
    spans: Sequence[tuple[int, int]]  # The characters that are content.
    lead: int = NO_BLOCK  # The block that brings it in: an item's lead-in, a cell's header, a heading's parent.

    @property
    def extent(self) -> range:
        return range(self.spans[0][0], self.spans[-1][1]) if self.spans else range(0)


def blocks(text: str) -> list[Block]:
    """Return the blocks of `text` in order. Plain text has only paragraphs."""
    text = overwritten(text, ((line, "") for line in around_prose(text)))
    text = overwritten(text, ((line, "-" * len(line)) for line in underlines(text)))
    if not (marks := list(html_marks(text))):
        return _blocks(text)
    unseen = [mark.characters for mark in marks]
    found = _blocks(overwritten(text, ((mark.characters, mark.stand_in) for mark in marks)))
    return [block._replace(spans=list(_without(block.spans, unseen))) for block in found]


def inline(text: str, cell: range) -> list[Block]:
    """Return the content of a table's `cell`, whose first character opens no list or heading."""
    shift = cell.start - len(_MASK)
    found = blocks(_MASK + text[cell.start : cell.stop])
    return [Block(pb.BLOCK_CELL, [(start + shift, end + shift) for start, end in block.spans]) for block in found]


def clipped(spans: Sequence[tuple[int, int]], stretch: range) -> Iterator[range]:
    """Yield the parts of `spans` that lie in `stretch`."""
    first = bisect.bisect_right(spans, stretch.start, key=lambda span: span[1])
    inside = spans[first : bisect.bisect_left(spans, stretch.stop, key=lambda span: span[0])]
    return (range(max(start, stretch.start), min(end, stretch.stop)) for start, end in inside)


def overwritten(text: str, changes: Iterable[tuple[range, str]]) -> str:
    """Return `text` with some stretches replaced, each padded to its length. They are in order."""
    pieces, done = [], 0
    for characters, stand_in in changes:
        pieces += [text[done : characters.start], stand_in.ljust(len(characters))]
        done = characters.stop
    return "".join([*pieces, text[done:]])


def _without(spans: Iterable[tuple[int, int]], unseen: Sequence[range]) -> Iterator[tuple[int, int]]:
    for start, end in spans:
        first = bisect.bisect_right(unseen, start, key=lambda gap: gap.stop)
        for gap in unseen[first : bisect.bisect_left(unseen, end, key=lambda gap: gap.start)]:
            yield from [(start, gap.start)] if start < gap.start else ()
            start = gap.stop
        yield from [(start, end)] if start < end else ()


def _blocks(text: str) -> list[Block]:
    if not _MARKUP.search(text):
        return paragraphs(text)
    found = _parser().parse(source := _as_parsed(text))
    is_cut_short = any(token.level >= MAX_NESTING - 1 for token in found)  # markdown-it drops all that follows.
    return paragraphs(text) if is_cut_short else list(_BlockParser(source).read(found))


def tokens(text: str) -> list["Token"]:
    """Return markdown-it's tokens for `text`. Those of blocks have the numbers of their lines."""
    return _parser().parse(_as_parsed(text))


def line_starts(text: str) -> list[int]:
    """Return where each line of `text` starts, and last where it ends."""
    return [0, *(line_break.end() for line_break in _LINE_BREAK.finditer(text)), len(text)]


def _as_parsed(text: str) -> str:
    """Return `text` with what only looks like a mark masked, and every character in its place."""
    marks = [mark[0][-2].lower() for mark in _LETTERED.finditer(text)]
    if marks[:2] == ["a", "b"]:
        text = _LETTERED.sub(lambda mark: f"{mark[0][:-2]}{LETTERS.index(mark[0][-2].lower()) + 1}{mark[0][-1]}", text)
    if len(numbers := list(itertools.islice(_NUMBERED.finditer(text), 2))) == 1 and numbers[0][1] != "1":
        text = overwritten(text, [(range(*numbers[0].span(2)), _MASK)])  # No list, but an ordinal: "15. Mai".
    source = _NO_MARK.sub(_masked, _BULLET.sub(r"\1-", text)).replace("\0", _MASK).replace("\ufeff", " ")
    return _CODE_SPAN.sub(lambda code: code[0].replace("*", _MASK).replace("_", _MASK), source)


def paragraphs(text: str) -> list[Block]:
    """Return the runs of lines between blank ones, whatever their markup."""
    return [Block(pb.BLOCK_PARAGRAPH, [paragraph.span()]) for paragraph in _PARAGRAPH.finditer(text)]


def _masked(match: re.Match[str]) -> str:
    return match[0][:-1] + _MASK if match["dot"] or match["sign"] else _MASK * len(match[0])


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Indentation, angle brackets and ampersands are far more often plain text than code, HTML or entities.
    plain = ["code", "html_block", "html_inline", "autolink", "entity", "reference", "text_join", "backticks"]
    return MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable("table").disable(plain)


class _BlockParser:
    """Walks markdown-it's tokens. They give lines but no offsets, so each run of text is found again in the source."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._line_starts = line_starts(source)
        self._position = 0

    def read(self, tokens: Sequence["Token"]) -> Iterator[Block]:
        count = 0
        last_at_depth = [NO_BLOCK]  # For the text itself and each open list item, its latest block.
        headers: list[int] = []
        headings: dict[int, int] = {}  # The open ones, by level.
        column, table_lead = 0, NO_BLOCK
        for index, token in enumerate(tokens):
            kind, lead = pb.BLOCK_PARAGRAPH, NO_BLOCK
            match token.type:
                case "list_item_open":
                    last_at_depth.append(NO_BLOCK)
                case "list_item_close":
                    last_at_depth.pop()
                case "table_open":
                    headers, table_lead = [], last_at_depth[-1]
                case "tr_open":
                    column = 0
            if token.type not in ("inline", "fence"):
                continue
            opener = tokens[index - 1].type if token.type == "inline" else ""
            if opener == "th_open":
                kind, lead = pb.BLOCK_HEADER_CELL, table_lead
                headers.append(count)
            elif opener == "td_open":
                kind, lead = pb.BLOCK_CELL if column else pb.BLOCK_FIRST_CELL, headers[column]
                column += 1
            elif opener == "heading_open" or (len(last_at_depth) == 1 and is_bold_line(token)):
                level = int(tokens[index - 1].tag[1]) if opener == "heading_open" else BOLD_LINE_LEVEL
                headings = {rank: block for rank, block in headings.items() if rank < level}
                kind, lead = pb.BLOCK_HEADING, max(headings.values(), default=NO_BLOCK)
                headings[level] = count
            elif token.type == "fence":
                kind = pb.BLOCK_CODE
            elif len(last_at_depth) > 1:
                kind, lead = pb.BLOCK_ITEM, last_at_depth[-2]
            yield Block(kind, list(self._spans(token)), lead)
            last_at_depth[-1] = count
            count += 1

    def _spans(self, token: "Token") -> Iterator[tuple[int, int]]:
        first, last = token.map or (0, 0)
        start, end = self._line_starts[first], self._line_starts[min(last, len(self._line_starts) - 1)]
        if token.type == "fence":
            start = self._line_starts[first + 1]
            yield start, self._line_starts[min(first + 1 + token.content.count("\n"), len(self._line_starts) - 2)]
            return
        self._position = max(self._position, start)
        # Past the item's number, which the text may repeat.
        if (opening := self._source.find(token.content.partition("\n")[0], self._position, end)) >= 0:
            self._position = opening
        for child in token.children or ():
            if child.type in ("link_close", "image") and (
                target := _LINK_TARGET.search(self._source, self._position, end)
            ):
                self._position = target.end()
            elif child.type in ("softbreak", "hardbreak") and (
                line_break := _LINE_BREAK.search(self._source, self._position, end)
            ):
                self._position = line_break.end()
                yield line_break.span()
            elif child.content and (found := self._source.find(child.content, self._position, end)) >= 0:
                self._position = found + len(child.content)
                yield from (
                    (part.start(), part.end()) for part in _NOT_BACKTICK.finditer(self._source, found, self._position)
                )


def is_bold_line(token: "Token") -> bool:
    """Tell whether a paragraph is a title in bold, such as "**Summary**", and no sentence or "**Price: $5**"."""
    children = [child for child in token.children or () if child.content or child.type != "text"]
    is_bold = [child.type for child in children] == ["strong_open", "text", "strong_close"]
    return is_bold and len(children[1].content.split()) <= MAX_TITLE_WORDS and not _STATING.search(children[1].content)
