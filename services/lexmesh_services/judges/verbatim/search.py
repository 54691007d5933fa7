"""Finding a line of code in the sources: as it is, with placeholders filled in, or in the pieces that they give."""

import bisect
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from rapidfuzz import fuzz, process

from lexmesh_protos.v1.fitness_pb2 import Span
from lexmesh_services.judges.verbatim.tokens import PLACEHOLDER, Token, bare_code, lines_of_code, tokens_of
from lexmesh_services.nlp.document import Document, markdown
from lexmesh_services.nlp.document.fences import fences
from lexmesh_services.nlp.document.html_marks import html_marks
from lexmesh_services.nlp.literals import CODE_SPAN, IDENTIFIER, LINK, URL

MAX_STARTS = 200  # Of the places where a source has a line's first token, so many are tried.
NEAR_CHARACTERS = 150  # A value in the prose goes with the option or the key that is so near.
MIN_LIKENESS = 80  # In percent, of two spellings, for one to be taken for a slip of the other.
MIN_NEARNESS = 65  # The same, for it to be shown as the nearest.
SHAPE_CHARACTERS = 200  # They show a token's shape. A line with no space may have a token at every few.

_SCHEME = re.compile(r"^(?:https?://)?(?:www\.)?|/?(?:#[\w-]*)?$")
_SLOT = re.compile(rf"{PLACEHOLDER}|(?<=/):[a-z_]+|(?i:\byour[-_][\w-]+)")
_CAPITALS = re.compile(r"[A-Z][A-Z_]+")


class Match(NamedTuple):
    """How much of some tokens the sources have, and where. If not all, `places` is what comes nearest."""

    tokens: Sequence[Token]
    missing: Sequence[Token]
    places: Sequence[Span]
    is_lookalike: bool = False  # The nearest is code, and nearly the same.

    @property
    def is_complete(self) -> bool:
        return not self.missing


class _Run(NamedTuple):
    """Some tokens of a line, as one source has them."""

    length: int
    place: Span
    is_whole: bool  # It is no mere part of a longer command.
    is_code: bool  # The source marks it as such.


class CodeIndex:
    """The tokens of one source, and which of them it marks as code."""

    def __init__(self, source: int, document: Document) -> None:
        self._source, self._document = source, document

    def has(self, literal: str) -> bool:
        """Tell whether the source has one word of code, a path or an address, whole or as a step of a longer one."""
        is_url = re.fullmatch(URL, literal)
        wanted = re.escape(bare_address(literal) if is_url else literal.removesuffix("()"))
        wanted = wanted.replace("_", r"\\?_").replace("/", r"\\?/").replace(r"\&", "&(?:amp;)?")
        is_address = is_url or "@" in literal
        edges = (
            (r"(?<![\w-])(?:(?<!\.)|(?<=www\.))", r"(?![\w-]|\.\w)") if is_address else (r"(?<![\w-])", r"(?![\w-])")
        )
        return bool(re.search(f"{edges[0]}{wanted}{edges[1]}", self._text, re.ASCII))

    def links(self, words: str) -> dict[str, Span]:
        """Return the links of the source that have these `words`, by their addresses."""
        return self._links.get(words.casefold(), {})

    def runs(self, tokens: Sequence[Token], at: int) -> list[_Run]:
        """Return each stretch of the source that reads as `tokens` do from `at` on, for as long as it does."""
        starts = self._places.get(tokens[at].text) or [n for n in self._with_slots if self._fits(n, tokens[at], True)]
        return [self._run(first, tokens, at) for first in starts[:MAX_STARTS] if self._is_placed(first, tokens[at])]

    def lookalike(self, token: str) -> tuple[float, Span] | None:
        """Return the source's code or address that is spelt most like `token`, with the likeness."""
        found = process.extractOne(
            token, list(self._literals), scorer=fuzz.ratio, processor=_letters, score_cutoff=MIN_NEARNESS
        )
        return (found[1], self._span(self._literals[found[0]], self._literals[found[0]])) if found else None

    def _run(self, first: int, tokens: Sequence[Token], start: int) -> _Run:
        own, at, number = self._tokens, start, first
        while at < len(tokens) and number < len(own) and self._fits(number, tokens[at], number == first):
            quoted_until = tokens[at].quoted_until if own[number].text != tokens[at].text else 0
            at, number = at + 1, number + 1
            while at < len(tokens) and tokens[at].start < quoted_until:  # All of a string fills a placeholder.
                at += 1
        snippet = self._snippet_at(own[number - 1].start)
        following = own[number] if number < len(own) and own[number].start in snippet else None
        goes_on = following is not None and (following.text[0].isalnum() or following.text[0] in "-/~$<=")
        is_inside = first > 0 and own[first - 1].start in snippet and own[first - 1].text.isalnum()
        is_inside = is_inside and own[first - 1].text != "sudo"
        return _Run(at - start, self._span(first, number - 1), not (goes_on or is_inside), bool(snippet))

    def _is_placed(self, number: int, token: Token) -> bool:
        """Tell whether `token` stands under the same line as the source's, if both are indented under one."""
        under = self._under.get(self._tokens[number].start)
        return not (under and token.under) or under == token.under

    def _fits(self, number: int, token: Token, is_first: bool) -> bool:
        """Tell whether `token` is the source's, or one of them is a placeholder for the other."""
        own = self._tokens[number].text
        if own == token.text:
            return True
        for general, special in ((own, token.text), (token.text, own)):
            if len(parts := _SLOT.split(general)) > 1 and (any(parts) or not is_first) and special[0] not in "-;|&>":
                return bool(re.fullmatch(r"[^/]+".join(map(re.escape, parts)) if any(parts) else r".*\w.*", special))
        if is_first or not _CAPITALS.fullmatch(own) or token.text.isupper() or token.text.upper() == own:
            return False
        # A word in capitals is a placeholder, unless it is the name or the value of a setting: "level=DEBUG".
        before, _, after = (
            self._tokens[n].text if n < len(self._tokens) else "" for n in range(number - 1, number + 2)
        )
        is_value = before in ("=", ":") and "_" not in own and own not in self._tokens[number - 2].text.upper()
        return after != "=" and not is_value and (token.text[0].isalnum() or token.text[0] in "./~")

    def _span(self, first: int, last: int) -> Span:
        return self._document.span(self._source, range(self._tokens[first].start, self._tokens[last].end))

    def widened(self, place: Span) -> Span:
        """Return the whole line or span of code that `place` lies in."""
        return self._document.span(self._source, snippet) if (snippet := self._snippet_at(place.start)) else place

    def _snippet_at(self, offset: int) -> range:
        index = bisect.bisect_right(self._snippets, offset, key=lambda snippet: snippet.start) - 1
        return self._snippets[index] if index >= 0 and offset in self._snippets[index] else range(0)

    @cached_property
    def _text(self) -> str:
        """The source without what is struck out, the prompts and comments of its code, and JSON's escapes."""
        text = self._document.text
        text = markdown.overwritten(text, ((mark.characters, "") for mark in html_marks(text) if mark.is_hidden))
        if text.lstrip().startswith(("{", "[")):
            text = re.sub(r'\\[nt"]', lambda escape: {"n": " \n", "t": "  "}.get(escape[0][1], ' "'), text)
        return text

    @cached_property
    def _links(self) -> dict[str, dict[str, Span]]:
        links = defaultdict[str, dict[str, Span]](dict)
        for link in LINK.finditer(self._text):
            place = self._document.span(self._source, range(*link.span("address")))
            links[link["words"].casefold()][bare_address(link["address"])] = place
        return links

    @cached_property
    def _code(self) -> str:
        text = self._text
        return markdown.overwritten(text, ((f.body, bare_code(text[f.body.start : f.body.stop])) for f in fences(text)))

    @cached_property
    def _tokens(self) -> list[Token]:
        return tokens_of(self._code)

    @cached_property
    def _snippets(self) -> list[range]:
        """Its spans of code, and the lines of its fences."""
        prose = markdown.overwritten(self._code, ((fence.body, "") for fence in fences(self._text)))
        spans = (range(*span.span(span.lastgroup or 0)) for span in re.finditer(CODE_SPAN, prose))
        lines = (range(start + line[0].start, start + line[-1].end) for start, line in self._fenced_lines)
        return sorted([*lines, *spans], key=lambda each: each.start)

    @cached_property
    def _fenced_lines(self) -> list[tuple[int, list[Token]]]:
        """The lines of its fences, each with the offset from which its tokens count."""
        bodies = (fence.body for fence in fences(self._text))
        return [(body.start, line) for body in bodies for line in lines_of_code(self._text[body.start : body.stop])]

    @cached_property
    def _under(self) -> dict[int, str]:
        return {start + token.start: token.under for start, line in self._fenced_lines for token in line}

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for number, token in enumerate(self._tokens):
            places[token.text].append(number)
        return dict(places)

    @cached_property
    def _with_slots(self) -> list[int]:
        return [numbers[0] for text, numbers in self._places.items() if _SLOT.search(text)]

    @cached_property
    def _literals(self) -> dict[str, int]:
        """The tokens that are code by their marks or their shape, each with its first place."""
        shaped = re.compile(rf"--\w|{URL}|\S+@\w|{IDENTIFIER}")
        starts = ((text, first, self._tokens[first].start) for text, (first, *_) in self._places.items())
        return {
            text: first
            for text, first, start in starts
            if shaped.match(self._code, start, start + SHAPE_CHARACTERS) or self._snippet_at(start)
        }


def find(sources: Sequence[CodeIndex], tokens: Sequence[Token], *, is_whole: bool) -> Match:
    """Find `tokens` in one place, or else as the pieces that the sources give: a command, an option and its value.

    If `is_whole`, a command that a source goes on with is another command.
    """
    pieces, missing, at = list[Span](), list[Token](), 0
    nearest = list[Span]()
    while at < len(tokens):
        runs = [(run, source) for source in sources for run in source.runs(tokens, at)]
        fitting = [run for run, _ in runs if _is_piece(run, tokens, at, pieces, is_whole=is_whole)]
        if run := max(fitting, key=lambda run: (run.length, run.is_code), default=None):
            pieces.append(run.place)
            at += run.length
        elif not any(map(str.isalnum, tokens[at].text)) and tokens[at].text in "{}[](),:;=-":
            at += 1
        else:
            run, source = max(runs, key=lambda each: (each[0].length, each[0].is_code), default=(None, None))
            count = run.length if run and (run.is_code or run.length > 1) else 0
            nearest += [source.widened(run.place)] if run and source and count else []
            missing.append(tokens[min(at + count, len(tokens) - 1)])
            at += count + 1
    if not missing or nearest:
        return Match(tokens, missing, nearest[:1] or pieces, is_lookalike=len(tokens) > 1)
    likeness, place = max(
        filter(None, (each.lookalike(missing[0].text) for each in sources)), key=lambda each: each[0], default=(0, None)
    )
    is_lookalike = (
        likeness >= MIN_LIKENESS or missing[0] != tokens[0]
    )  # It starts alike, as "argv[2]" and "argv[1]" do.
    return Match(tokens, missing, [place] if place else pieces[:1], is_lookalike)


def bare_address(address: str) -> str:
    """Return a web address without what makes no difference to the page."""
    return _SCHEME.sub("", address)


def _is_piece(run: _Run, tokens: Sequence[Token], at: int, before: Sequence[Span], *, is_whole: bool) -> bool:
    if run.length == len(tokens):
        return run.is_whole or not is_whole
    if run.is_code:
        return run.is_whole
    # Prose gives an option or an identifier by its shape, and a value by standing near the piece before.
    is_near = any(e.source == run.place.source and abs(e.end - run.place.start) < NEAR_CHARACTERS for e in before[-1:])
    return is_near or (run.length > 1 and at == 0) or bool(re.match(rf"--?\w|{IDENTIFIER}", tokens[at].text))


def _letters(spelling: str) -> str:
    return "".join(filter(str.isalnum, spelling.casefold()))
