"""A PDF, which records where its characters stand and not what they mean.

PDFium gives each page's `spans` of text and its `graphics`, and `visibility` keeps the spans that are seen. The
`ruled` tables are taken out, and the rest become `lines`. Those lose their `margins`, and are split into `columns`,
then into `aligned` tables and, by `reflow`, paragraphs.
"""

import threading
from collections.abc import Iterator
from contextlib import closing
from typing import IO

import pypdfium2
from pypdfium2 import raw

from lexmesh.io.documents.pdf import annotations, margins, visibility
from lexmesh.io.documents.pdf.geometry import Frame
from lexmesh.io.documents.pdf.graphics import read_graphics
from lexmesh.io.documents.pdf.lines import Page, fragments, lines_of, without_watermarks
from lexmesh.io.documents.pdf.reflow import reflow
from lexmesh.io.documents.pdf.ruled import ruled_tables
from lexmesh.io.documents.pdf.spans import TextLayer
from lexmesh.io.documents.symbols import UNKNOWN
from lexmesh.io.documents.transcript import PICTURES, UNKNOWN_CHARACTERS, Transcript
from lexmesh_core.errors import InputError

_pdfium = threading.Lock()  # It is not thread-safe.


def read_pdf(file: IO[bytes], transcript: Transcript, language: str) -> None:
    """Write down the paragraphs and tables of a PDF, with a form feed after each page."""
    try:
        with _pdfium, closing(pypdfium2.PdfDocument(file)) as document:
            document.init_forms()
            pages = list(_pages(document, transcript))
        if not any(page.characters for page in pages):
            raise InputError("has no text, so it is probably a scan. Run OCR on it first, for example with OCRmyPDF.")
        transcript.write(reflow(margins.without_running_heads(pages), transcript, language))
    except (pypdfium2.PdfiumError, ArithmeticError, ValueError) as error:  # A place or size may be infinite, or zero.
        if getattr(error, "err_code", None) in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError("is encrypted. Save a copy with no password.") from error
        raise InputError("is damaged, or is not a PDF. Download or export it again.") from error


def _pages(document: pypdfium2.PdfDocument, transcript: Transcript) -> Iterator[Page]:
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
        transcript.omit("the fields of an XFA form")
    characters = 0
    for index in range(len(document)):
        yield (page := _page(document, index, transcript))
        transcript.check_room(characters := characters + page.characters)


def _page(document: pypdfium2.PdfDocument, index: int, transcript: Transcript) -> Page:
    place, (page, fields) = f"page {index + 1}", annotations.flattened(document, index)
    with closing(page), closing(page.get_textpage()) as text_page:
        layer = TextLayer(text_page, Frame.of(page, text_page))
        graphics = read_graphics(page, layer.frame)
        spans = visibility.seen(page, layer, found := list(layer.spans()), graphics)
    spans = annotations.with_fields(spans, fields, graphics, layer.frame)
    if visibility.has_unread_picture(graphics, spans):
        transcript.omit(PICTURES, place)
    if any(span.style.is_unmapped or UNKNOWN in span.text for span in spans):
        transcript.omit(UNKNOWN_CHARACTERS, place)
    inkless = {one.box for one in found if not one.style.ink}.difference(span.box for span in spans)
    if any(fill.box.holds(box) for box in inkless for fill in graphics.fills):
        transcript.omit("words that may be painted with a gradient or as shapes", place)
    text, watermarks = without_watermarks(spans)
    tables, rest = ruled_tables(text, graphics.rules)
    lines = lines_of([*fragments(span for span in rest if span.style.is_upright), *tables])
    asides = [one.text for one in fragments([*(span for span in rest if not span.style.is_upright), *watermarks])]
    return Page(margins.without_line_numbers(lines), asides, layer.frame.page, sum(len(span.text) for span in spans))
