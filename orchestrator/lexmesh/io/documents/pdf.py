"""Reading the lines of a PDF with PDFium."""

import re
import sys
import threading
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from lexmesh.io.documents import markdown
from lexmesh.io.documents.reflow import Cell, Line, reflow
from lexmesh_core.errors import InputError
from lexmesh_core.progress import say
from lexmesh_dbs.tables import Input

CELL_GAP = 1.2  # In line heights. So wide a space parts the cells of a table.
MARGIN = 0.1  # The share of a page's height, at the top and at the bottom, where running heads stand.
MIN_SENTENCE_SPACES = 4
MAX_PAGES_NAMED = 10

_LINE_END_HYPHEN = "\x02"  # PDFium gives this in place of the hyphen and the line break.
_LINE_END = re.compile(f"[\n{_LINE_END_HYPHEN}]")
_WORD = re.compile(rf"[^\s{_LINE_END_HYPHEN}]+{_LINE_END_HYPHEN}?")
_BASE = re.compile(r"(?:.*[/×(])?(?:\d\d?|[^\W\d]{1,2})")  # Raised digits after "10" or "km" are a power, not a note.
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\u00ad": "-"})
_pdfium = threading.Lock()  # It is not thread-safe.


class _Box(NamedTuple):
    """The place of a character, as high as its font. It is in points from the page's lower left corner."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def is_followed_by(self, box: "_Box") -> bool:
        overlap = min(self.top, box.top) - max(self.bottom, box.bottom)
        return box.left > self.left and overlap > min(self.height, box.height) / 3

    def is_raised(self, usual: "_Box") -> bool:
        return self.height < 0.9 * usual.height and self.bottom > usual.bottom + 0.2 * usual.height


class _Word(NamedTuple):
    text: str
    start: int  # The index of its first character on the page.
    first: _Box
    last: _Box


def pdf_text(file: Input, language: str, max_characters: int) -> str:
    """Return the paragraphs of a PDF, with a form feed after each page. Name any pages that are only pictures."""
    pages: list[list[Line]] = []
    scanned, size = [], 0
    try:
        with _pdfium, closing(pypdfium2.PdfDocument(file.rewound())) as document:
            for number in range(len(document)):
                with closing(document[number]) as page:
                    pages.append(lines := list(_lines(page)))
                    is_bare = all(line.is_in_margin for line in lines)
                    if is_bare and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
                        scanned.append(str(number + 1))
                if (size := size + sum(len(line.text) for line in lines)) > max_characters:
                    raise InputError(f"has over {max_characters:,} characters. Shorten it, or split it.")
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError("is encrypted. Save a copy with no password.") from error
        raise InputError("is damaged, or is not a PDF. Download or export it again.") from error
    if not size or len(scanned) == len(pages):
        raise InputError("has no text, so it is probably a scan. Run OCR on it first, for example with OCRmyPDF.")
    if scanned:
        named = ", ".join(scanned[:MAX_PAGES_NAMED]) + (", …" if len(scanned) > MAX_PAGES_NAMED else "")
        say(f"These pages of {file.name!r} are pictures with no text, and are not read: {named}")
    return reflow(pages, language)


def _lines(page: pypdfium2.PdfPage) -> Iterator[Line]:
    """Yield the lines in the order in which the page draws them, which is nearly always that of reading."""
    _, page_bottom, _, page_top = page.get_bbox()
    margin = MARGIN * (page_top - page_bottom)
    with closing(page.get_textpage()) as layer:
        lines = _words_by_line(layer)
        for words in lines:
            box = sorted((word.first for word in words), key=lambda box: box.height)[len(words) // 2]
            cells = _cells(layer, words, box)
            is_page_number = words is lines[-1] and len(words) == 1 and words[0].text.isdecimal()
            is_in_margin = not page_bottom + margin < (box.top + box.bottom) / 2 < page_top - margin
            if cells:
                yield Line(cells, box.bottom, box.height, is_in_margin or is_page_number)


def _words_by_line(layer: pypdfium2.PdfTextPage) -> list[list[_Word]]:
    text = "".join(chr(min(raw.FPDFText_GetUnicode(layer, at), sys.maxunicode)) for at in range(layer.count_chars()))
    lines: list[list[_Word]] = []
    for match in _WORD.finditer(text):
        word = _Word(match[0], match.start(), _box(layer, match.start()), _box(layer, match.end() - 1))
        before = lines[-1][-1] if lines else None
        # PDFium also breaks a line at a superscript, so its breaks count only where the words have moved on.
        is_broken = not before or _LINE_END.search(text, before.start, word.start)
        if is_broken and not (before and before.last.is_followed_by(word.first)):
            lines.append([])
        lines[-1].append(word)
    return lines


def _box(layer: pypdfium2.PdfTextPage, character: int) -> _Box:
    return _Box(*layer.get_charbox(character, loose=True))


def _cells(layer: pypdfium2.PdfTextPage, words: list[_Word], usual: _Box) -> list[Cell]:
    """Group the words of a line, whose `usual` character has that box."""
    cells: list[Cell] = []
    for word in words:
        stem = len(word.text)  # Neither a footnote's mark nor an exponent may lengthen the number before it.
        while stem and word.text[stem - 1].isdecimal() and _box(layer, word.start + stem - 1).is_raised(usual):
            stem -= 1
        is_exponent = _BASE.fullmatch(word.text[:stem] or (cells[-1].text.rpartition(" ")[2] if cells else ""))
        text = _decoded(word.text[:stem] + (markdown.superscript(word.text[stem:]) if is_exponent else ""))
        is_near = bool(cells) and word.first.left - cells[-1].right < CELL_GAP * usual.height
        # Justified type may put a wide space after a sentence.
        if is_near or (cells and cells[-1].text.endswith(".") and cells[-1].text.count(" ") >= MIN_SENTENCE_SPACES):
            cells[-1] = Cell(f"{cells[-1].text} {text}".rstrip(), cells[-1].left, word.last.right)
        elif text:
            cells.append(Cell(text, word.first.left, word.last.right))
    return cells


def _decoded(word: str) -> str:
    """Return a word with its surrogates paired, its ligatures spelt out and no control characters."""
    whole = word.replace(_LINE_END_HYPHEN, "-").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return "".join(filter(str.isprintable, whole.translate(_LIGATURES)))
