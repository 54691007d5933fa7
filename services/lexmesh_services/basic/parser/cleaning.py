"""Cutting a text into clean pieces for spaCy, while remembering where each character came from."""

import itertools
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from lexmesh_dbs.packs.schema import WordLists
from lexmesh_services.basic.parser.quantities.phrases import any_of
from lexmesh_services.nlp.document.markdown import Block

# spaCy's memory grows with the length of a document, and past this its accuracy gains nothing.
MAX_PIECE_CHARACTERS = 4_000
MIN_COMPOUND_LETTERS = 4  # Of each half of "well-known". A shorter one is likelier a syllable.
MAX_CITED_SPAN = 9  # "[3-5]" cites three sources, and "[45-63]" is a range of values.

_PLAIN = str.maketrans("‘’“”„‐‑−﹣", '\'\'"""----')
# Full-width digits and letters, and the signs that belong to numbers. Chinese punctuation stays as it is.
_PLAIN |= {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F) if chr(wide).isalnum() or chr(wide) in "＄％．／－"}
# Chinese has no spaces, so a line break or a space beside one of its characters parts nothing.
_UNSPACED = re.compile("[\u3001-\u303f\u3400-\u9fff\uff01-\uff0f\uff1a-\uff1f]")
_NEEDS_NO_CLEANING = re.compile(r"[!-~]+(?: [!-~]+)*")
_CUTS = [re.compile(r".*(?:\w\w\w[.!?][\"')]? |[。！？])"), re.compile(r".* ")]
# A line of dashes or the like counts as its first mark. spaCy's tokenizer takes the square of its length.
_RULER = re.compile(r"(?:[^\w\s]|_){16,}")
# Plain words, a run of white space, a ruler, or any other character with its combining marks.
_UNIT = re.compile(
    rf"(?P<plain>[0-9A-Za-z]+(?: [0-9A-Za-z]+)*(?![\u0300-\u036f]))|\s+|{_RULER.pattern}|.[\u0300-\u036f]*", re.DOTALL
)
_DASH_AS_HYPHEN = re.compile(r"[–‒](?=[\d$€£¥₹]|\.\d)|(?<=\d)–(?=\w)")
_GROUPING_SPACE = re.compile(r"(?<=\d)[\u2009\u202f](?=\d{3}(?!\d))")
_LONE_SYMBOL = re.compile(r"(?:^|(?<=[:;?] ))[^\w\s]\ufe0f?(?=[;.]|\s*$)")
_SPAN = re.compile(r"(?<!\d)(\d++)-(\d+)")
_SUPERSCRIPT = r"<sup>[\[\d, \]]{1,20}</sup>"
# What a language model ends its turn with, where a pipeline has not removed it.
_END_OF_TURN = re.compile(r"</s>|<\|[a-z_]{3,20}\|>|<(?:eos|end_of_turn)>")
_PAGE = r"(?:, ?pp?\. ?\d{1,4})?"
_BROKEN_WORD = re.compile(r"(?<![^\W\d_])([^\W\d_]{1,30})([-‐\u00ad])[ \t]*\r?\n[ \t]*(?=([^\W\d_]{1,30}))")
# What a citation mark holds: [1], [1, 2], [3-5], [Source 2], [kb-2].
_SOURCE_ID = r"(?:\d{1,3}|[A-Za-z]{1,20}[-_ ]?\d{1,6}|[a-z][a-z0-9]{0,20}(?:[-_.][a-z0-9]{1,20}){1,5})"
_LISTED_IDS = rf"{_SOURCE_ID}(?:[,;–-] ?{_SOURCE_ID}){{0,19}}{_PAGE}"
_MARK = rf"[\[【](?:\^[\w-]{{1,30}}|[\d:]{{1,9}}†[^】]{{1,100}}|{_LISTED_IDS})[\]】]"


class Piece(NamedTuple):
    """Some clean text, with where each of its characters starts and ends in the text as given."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    def cut(self, start: int, end: int) -> "Piece":
        return Piece(self.text[start:end], self.starts[start:end], self.ends[start:end])

    def without(self, spans: Iterable[tuple[int, int]]) -> "Piece":
        """Return it without the characters of `spans`, which are in order."""
        edges = [0, *itertools.chain.from_iterable(spans), len(self.text)]
        return self if len(edges) == 2 else _joined(map(self.cut, edges[::2], edges[1::2]))


class Cleaner:
    """Makes the text of a block the same however it was wrapped, marked up or typeset.

    Line breaks and double spaces are tokens to spaCy and change its parse, so a text wrapped by
    an editor would otherwise get another verdict than the same text on one line.
    """

    def __init__(self, words: WordLists, is_word: Callable[[str], bool]) -> None:
        self._is_word = is_word
        self._ticks = {mark: word for word, marks in words.ticks.items() for mark in marks}
        in_words = f"(?x:{words.citation}\n)"
        self._citation = re.compile(rf" ?(?:{_MARK}(?:,? ?{_MARK}){{0,19}}|{_SUPERSCRIPT}|{in_words})", re.IGNORECASE)
        self._before_value = re.compile(rf"(?:[=:]|\b{any_of(words.before_value.split())})$", re.IGNORECASE)

    def pieces(self, text: str, block: Block) -> Iterator[Piece]:
        """Yield the block, or runs of its sentences, with single spaces and no marks or invisible characters."""
        raw = _joined(
            Piece(text[start:end], range(start, end), range(start + 1, end + 1)) for start, end in block.spans
        )
        raw = _joined(self._with_ticks_in_words(raw))
        raw = raw.without(mark.span() for mark in _END_OF_TURN.finditer(raw.text))
        raw = raw.without(space.span() for space in _GROUPING_SPACE.finditer(raw.text))
        whole = _normalised(raw.without(self._hyphenation(raw.text)))
        whole = whole.without(self._citations(whole.text))
        start = len(whole.text) - len(whole.text.lstrip())
        while len(whole.text) - start > MAX_PIECE_CHARACTERS:
            limit = start + MAX_PIECE_CHARACTERS
            end = next((cut.end() for rule in _CUTS if (cut := rule.match(whole.text, start, limit))), limit)
            yield whole.cut(start, end)
            start = end
        if start < len(whole.text):
            yield whole.cut(start, len(whole.text))

    def _with_ticks_in_words(self, raw: Piece) -> Iterator[Piece]:
        """Yield the parts of `raw`, with a word for each tick or cross that is the whole of a cell or a field."""
        start = 0
        for value in _LONE_SYMBOL.finditer(raw.text):
            if word := self._ticks.get(value[0][0]):
                yield raw.cut(start, value.start())
                yield Piece(word, [raw.starts[value.start()]] * len(word), [raw.ends[value.end() - 1]] * len(word))
                start = value.end()
        yield raw.cut(start, len(raw.text)) if start else raw

    def _hyphenation(self, text: str) -> Iterator[tuple[int, int]]:
        """Yield the line breaks inside words, each with its hyphen unless the word has one of its own."""
        for match in _BROKEN_WORD.finditer(text) if "\n" in text else ():
            is_compound = min(len(match[1]), len(match[3])) >= MIN_COMPOUND_LETTERS and self._is_word(
                f"{match[1]}-{match[3]}"
            )
            is_one_word = match[2] == "\u00ad" or (self._is_word(match[1] + match[3]) and not is_compound)
            yield match.start(2) if is_one_word else match.end(2), match.end()

    def _citations(self, text: str) -> Iterator[tuple[int, int]]:
        """Yield the citation marks. The brackets of "the result is [1, 2]" or "torch[cpu2]" are content."""
        for match in self._citation.finditer(text):
            is_glued = match[0][0] == "[" and text[match.start() - 1 : match.start()].isalnum() and text.isascii()
            is_index = is_glued and match[0][1] not in "^123456789"
            is_range = any(not 0 < int(last) - int(first) <= MAX_CITED_SPAN for first, last in _SPAN.findall(match[0]))
            is_alone = len(match[0]) == len(text)
            follows = self._before_value.search(text, max(match.start() - 20, 0), match.start())
            is_value = follows and not text.startswith(":", match.end())
            if not (is_index or is_range or is_alone or is_value):
                yield match.span()


def _joined(pieces: Iterable[Piece]) -> Piece:
    parts = list(pieces)
    if len(parts) == 1:
        return parts[0]
    starts, ends = ([place for part in parts for place in getattr(part, edge)] for edge in ("starts", "ends"))
    return Piece("".join(part.text for part in parts), starts, ends)


def _normalised(raw: Piece) -> Piece:
    if _NEEDS_NO_CLEANING.fullmatch(raw.text) and not _RULER.search(raw.text):
        return raw
    text = _DASH_AS_HYPHEN.sub("-", raw.text)
    characters: list[str] = []
    starts, ends = list[int](), list[int]()
    for unit in _UNIT.finditer(text):
        if unit["plain"]:
            characters += unit[0]
            starts += raw.starts[unit.start() : unit.end()]
            ends += raw.ends[unit.start() : unit.end()]
            continue
        if unit[0].isspace():
            is_needed = characters and characters[-1] != " " and not _UNSPACED.match(characters[-1])
            plain = " " if is_needed and not _UNSPACED.match(text, unit.end()) else ""
        elif _RULER.match(unit[0]):
            plain = next(filter(str.isprintable, unit[0]), "")
        else:
            plain = unicodedata.normalize("NFC", unit[0]).translate(_PLAIN) if unit[0].isprintable() else ""
        characters += plain
        starts += [raw.starts[unit.start()]] * len(plain)
        ends += [raw.ends[unit.end() - 1]] * len(plain)
    return Piece("".join(characters), starts, ends)
