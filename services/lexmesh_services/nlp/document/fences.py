"""Fences. What stands in one is code, unless it is plainly prose or Markdown."""

import re
from collections.abc import Iterator
from typing import NamedTuple

MIN_PROSE_SHARE = 0.9  # Of its words, for them to be plain ones.

_UNDERLINE = "~~~~"  # The shortest.
_FENCE = re.compile(r"^[ \t>]*+(?P<mark>`{3,}+|~{3,}+)[ \t]*+(?P<language>[^`\s]*+)[^`\n]*+$", re.MULTILINE)
_PLAIN_WORD = re.compile(r"[-*#|]+|[(\"“$€£*]*[^\W_]+(?:[-'’.,:/][^\W_]+)*[%)\"”*.,:!?]*|.*[。，！？].*")
_SHAPED_AS_PROSE = re.compile(r"\w[.!?。！？][\"”)]?\s*\Z|^(?:[-*] )?[A-Z][a-z ]{1,30}: |^\|.*\|\s*$", re.MULTILINE)


class Fence(NamedTuple):
    """The lines that open and close a fenced block. The last is empty if the text ends first."""

    opening: range
    closing: range
    language: str

    @property
    def body(self) -> range:
        return range(min(self.opening.stop + 1, self.closing.start), self.closing.start)


def fences(text: str) -> Iterator[Fence]:
    """Yield the outermost fences of `text`. One around Markdown may hold others."""
    return (each for each in _fences_and_underlines(text) if isinstance(each, Fence))


def underlines(text: str) -> Iterator[range]:
    """Yield the lines of tildes that are no fences, but underline a title as in reStructuredText."""
    found = _fences_and_underlines(text) if _UNDERLINE in text else ()
    return (each for each in found if isinstance(each, range))


def _fences_and_underlines(text: str) -> Iterator[Fence | range]:
    opening, depth = None, 0
    for line in _FENCE.finditer(text):
        if not opening and _is_underline(line):
            yield range(*line.span("mark"))
        elif not opening:
            opening = line
        elif line["language"]:
            depth += opening["language"].lower() in ("markdown", "md")
        elif depth:
            depth -= 1
        elif line["mark"].startswith(opening["mark"]):
            yield Fence(range(*opening.span()), range(*line.span()), opening["language"].lower())
            opening = None
    if opening:
        yield Fence(range(*opening.span()), range(len(text), len(text)), opening["language"].lower())


def _is_underline(line: re.Match[str]) -> bool:
    text, end = line.string, max(line.start() - 1, 0)
    title = text[text.rfind("\n", 0, end) + 1 : end].strip()
    is_long_enough = 0 < len(title) <= len(line["mark"]) and not title.endswith(":")
    return is_long_enough and line["mark"].startswith(_UNDERLINE) and not line["language"]


def around_prose(text: str) -> Iterator[range]:
    """Yield the lines of the fences that have no code in them."""
    for fence in fences(text):
        body = text[fence.body.start : fence.body.stop]
        if fence.language in ("", "text", "txt", "plaintext") and _SHAPED_AS_PROSE.search(body):
            words = body.split()
            is_prose = sum(bool(_PLAIN_WORD.fullmatch(word[:99])) for word in words) >= MIN_PROSE_SHARE * len(words)
        else:
            is_prose = fence.language in ("markdown", "md")
        yield from (fence.opening, fence.closing) if is_prose else ()
