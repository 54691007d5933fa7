"""Reading a user's document as text. HTML and Word become Markdown, and each page of a PDF ends in a form feed.

So the text alone tells the page or the heading of any place in it. Reading a file never fetches anything.
"""

from pathlib import Path

from lexmesh_core.distribution import require_full_install
from lexmesh_core.errors import InputError
from lexmesh_dbs.tables import ZIP, Source, name_of, opened
from lexmesh_dbs.tables.inputs import HEAD_BYTES, Input

HTML_SUFFIXES = (".html", ".htm", ".xhtml")
DOCUMENT_SUFFIXES = (".pdf", *HTML_SUFFIXES, ".docx")
MAX_MARKUP_BYTES = 50 * 10**6  # Of a web page, or of a Word file's XML. Its tree takes many times that in memory.

_PDF, _OLE, _RTF = b"%PDF-", b"\xd0\xcf\x11\xe0", rb"{\rtf"
_ODF = b"application/vnd.oasis"
_HTML_OPENINGS = (b"<!doctype html", b"<html")


class UnreadableDocumentError(InputError):
    """A document is scanned, encrypted, broken, too large or of a kind that is not read."""


def is_document(path: Path) -> bool:
    """Tell whether a file is anything but plain text or Markdown, by its first bytes or else by its name."""
    with path.open("rb") as file:
        return bool(_format(file.read(HEAD_BYTES), path.suffix.lower()))


def read_document(source: Source, language: str, max_characters: int, encoding: str = "") -> str:
    """Return the text of a PDF, HTML, Word or text file, or of "-" for standard input.

    `language` tells a hyphen at the end of a PDF's line from one that belongs to the word.
    """
    if Path(source).is_file():  # `opened` would take this for a spreadsheet.
        with Path(source).open("rb") as raw:
            if (head := raw.read(HEAD_BYTES)).startswith(_OLE) or (head.startswith(ZIP) and _ODF in head):
                raise UnreadableDocumentError(
                    f"{name_of(source)} is a password-protected, old-format or OpenDocument file. "
                    "Save it as .docx or PDF, with no password."
                )
    with opened(source, encoding) as file:
        if not (format := _format(file.rewound().read(HEAD_BYTES), file.suffix)):
            return file.read_text(max_characters)
        require_full_install(f"Reading {file.name}")
        try:
            text = _convert(file, format, language, max_characters, has_encoding=bool(encoding))
        except InputError as error:
            raise UnreadableDocumentError(f"{file.name} {error}") from error
    if len(text) > max_characters:
        raise UnreadableDocumentError(f"{file.name} has over {max_characters:,} characters. Shorten it, or split it.")
    return text


def _format(head: bytes, suffix: str) -> str:
    """Return "pdf", "word", "html" or "rtf", or "" for text."""
    if head.startswith(_PDF):
        return "pdf"
    if head.startswith((ZIP, _OLE)):
        return "word"
    if head.startswith(_RTF):
        return "rtf"
    if suffix in HTML_SUFFIXES or head.lstrip(b"\xef\xbb\xbf \t\r\n").lower().startswith(_HTML_OPENINGS):
        return "html"
    return {".pdf": "pdf", ".docx": "word"}.get(suffix, "")


def _convert(file: Input, format: str, language: str, max_characters: int, *, has_encoding: bool) -> str:
    """Return the document's text. An `InputError` here completes a sentence that starts with the file's name."""
    if format == "rtf":
        raise InputError("is in RTF. Save it as .docx, PDF or text.")
    if format == "pdf":
        from lexmesh.io.documents.pdf import pdf_text

        return pdf_text(file, language, max_characters)
    from lexmesh.io.documents.html import html_markdown
    from lexmesh.io.documents.word import word_html

    if format == "word":
        text = html_markdown(word_html(file.rewound(), MAX_MARKUP_BYTES))
    elif len(page := file.rewound().read(MAX_MARKUP_BYTES + 1)) > MAX_MARKUP_BYTES:
        raise InputError(f"has over {MAX_MARKUP_BYTES // 10**6} MB. Split it.")
    else:
        text = html_markdown(page, file.encoding if has_encoding else "")
    if not text:
        raise InputError("has no text, only pictures, links or scripts. Save what it shows as a PDF or as text.")
    return text
