"""Cutting a stretch of text into sentences by its punctuation and its line breaks."""

import itertools
import re
from collections.abc import Iterator

from lexmesh_services.nlp.document.segments import count_tokens

MAX_SENTENCE_TOKENS = 120  # A longer one is cut, so that any part of a text fits a passage.
MAX_TOKEN_CHARACTERS = 20

STOPS = frozenset(".!?。！？…।؟۔።။։")
QUESTION_MARKS = ("?", "？", "؟")
CLOSERS = "\"'”’)]」』）"

# A dot after an initial or a short capitalised word may end an abbreviation, as in "Dr." and "e.g.".
_STOP = r"(?:(?<!\b[A-Z])(?<!\b[A-Z][a-z])(?<!\b[A-Z][a-z]{2})(?<!\.[a-zA-Z])\.|[!?…])"
_TRAILERS = rf"(?:[{re.escape(CLOSERS)}*_]| ?\[[\^\d, ]{{1,20}}\]){{0,6}}+"
_END = re.compile(rf"{_STOP}{_TRAILERS}(?:\s|\\n)++|[。！？।؟۔።။։]{_TRAILERS}\s*+")
_PAUSES = [re.compile(pause) for pause in (r"[;；]\s*|\n\s*", r",\s+|[，、،]", r"\s+")]
_LINE = re.compile(r"[^\n]*+\n\s*+(?=(?P<next_word>\S{1,40})|)|[^\n]+")


def sentences(text: str, stretch: range) -> Iterator[range]:
    """Yield the sentences of `stretch`, each with the white space after it."""
    ends = _ends(text, stretch)
    for start, stop in itertools.pairwise(sorted({stretch.start, *ends, *line_ends(text, stretch), stretch.stop})):
        yield from within_limit(text, range(start, stop))


def _ends(text: str, stretch: range) -> Iterator[int]:
    """Yield where marks end sentences. For a writer who opens them with capitals, a dot before lower case ends none."""
    start = stretch.start
    for end in _END.finditer(text, stretch.start, stretch.stop):
        if not (text[start].isupper() and end[0] == ". " and text[end.end() : end.end() + 1].islower()):
            yield (start := end.end())


def line_ends(text: str, stretch: range) -> list[int]:
    """Return where a new line starts on purpose. In wrapped text, the next word would not have fitted."""
    lines = list(_LINE.finditer(text, stretch.start, stretch.stop))
    width = max((len(line[0].rstrip()) for line in lines), default=0)
    return [
        line.end()
        for line in lines
        if (word := line["next_word"]) and not word[0].islower() and len(line[0].rstrip()) + 1 + len(word) < width
    ]


def within_limit(text: str, stretch: range) -> Iterator[range]:
    """Yield `stretch` or, if it is too long for one segment, its parts. It is halved at the strongest pause."""
    size = len(stretch)
    if size <= MAX_SENTENCE_TOKENS or (
        size <= MAX_SENTENCE_TOKENS * MAX_TOKEN_CHARACTERS
        and count_tokens(text[stretch.start : stretch.stop]) <= MAX_SENTENCE_TOKENS
    ):
        yield stretch
        return
    pauses = (pause.search(text, stretch[size * 2 // 5], stretch[size * 3 // 4]) for pause in _PAUSES)
    middle = next((pause.end() for pause in pauses if pause), stretch[size // 2])
    yield from within_limit(text, range(stretch.start, middle))
    yield from within_limit(text, range(middle, stretch.stop))


def is_open(wording: str) -> bool:
    """Tell whether `wording` lacks a mark that closes a sentence."""
    return wording.rstrip().rstrip(CLOSERS)[-1:] not in STOPS
