"""Cutting a text into clean pieces for spaCy, while remembering where each character came from."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

# spaCy's memory grows with the length of a document, and past this its accuracy gains nothing.
MAX_PIECE_CHARACTERS = 4_000

_PLAIN = str.maketrans("‘’“”„‐‑−", '\'\'"""---')
# Full-width digits and letters, and the signs that belong to numbers. Chinese punctuation stays as it is.
_PLAIN |= {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F) if chr(wide).isalnum() or chr(wide) in "＄％．／－"}
# Chinese has no spaces, so a line break or a space beside one of its characters parts nothing.
_UNSPACED = re.compile("[\u3001-\u303f\u3400-\u9fff\uff01-\uff0f\uff1a-\uff1f]")
_NEEDS_NO_CLEANING = re.compile(r"[!-~]+(?: [!-~]+)*")
_PARAGRAPH = re.compile(r"\S(?:\S|[^\S\n]|\n(?![^\S\n]*\n))*+")
_CUTS = [re.compile(r".*(?:\w\w\w[.!?][\"')]? |[。！？])"), re.compile(r".* ")]
# A line of dashes or the like counts as its first mark. spaCy's tokenizer takes the square of its length.
_RULER = re.compile(r"[!-/:-@\[-`{-~]{16,}")
# A run of white space, a ruler, or any other character with its combining marks.
_UNIT = re.compile(rf"\s+|{_RULER.pattern}|.[\u0300-\u036f]*", re.DOTALL)


class Piece(NamedTuple):
    text: str
    # For each character, where it starts and ends in the text as given.
    starts: Sequence[int]
    ends: Sequence[int]

    def cut(self, start: int, end: int) -> "Piece":
        return Piece(self.text[start:end], self.starts[start:end], self.ends[start:end])


def pieces(text: str) -> Iterator[Piece]:
    """Paragraphs, or runs of their sentences, with single spaces and no invisible characters.

    Line breaks and double spaces are tokens to spaCy and change its parse, so a text wrapped by
    an editor would otherwise get another verdict than the same text on one line.
    """
    for paragraph in _PARAGRAPH.finditer(text):
        whole = _clean(paragraph[0], paragraph.start())
        start = 0
        while len(whole.text) - start > MAX_PIECE_CHARACTERS:
            limit = start + MAX_PIECE_CHARACTERS
            end = next((cut.end() for rule in _CUTS if (cut := rule.match(whole.text, start, limit))), limit)
            yield whole.cut(start, end)
            start = end
        if start < len(whole.text):
            yield whole.cut(start, len(whole.text))


def _clean(text: str, offset: int) -> Piece:
    if _NEEDS_NO_CLEANING.fullmatch(text) and not _RULER.search(text):
        return Piece(text, range(offset, offset + len(text)), range(offset + 1, offset + len(text) + 1))
    characters: list[str] = []
    starts, ends = [], []
    for unit in _UNIT.finditer(text):
        if unit[0].isspace():
            is_needed = characters and characters[-1] != " " and not _UNSPACED.match(characters[-1])
            plain = " " if is_needed and not _UNSPACED.match(text, unit.end()) else ""
        elif _RULER.match(unit[0]):
            plain = unit[0][0]
        else:
            plain = unicodedata.normalize("NFC", unit[0]).translate(_PLAIN) if unit[0].isprintable() else ""
        characters += plain
        starts += [offset + unit.start()] * len(plain)
        ends += [offset + unit.end()] * len(plain)
    return Piece("".join(characters), starts, ends)
