"""Reading a user's document as text, by one rule.

What a reader sees is kept, with its meaning. What a reader does not see is left out. What could not be read is named.

Each document becomes Markdown, and each page or slide ends in a form feed, so the text alone tells the page or the
heading of any place in it. Reading a file never fetches or runs anything.
"""

from pathlib import Path

from lexmesh.io.documents.transcript import Reading, Transcript
from lexmesh_core.distribution import require_full_install
from lexmesh_core.errors import InputError
from lexmesh_dbs.tables import ZIP, Source, name_of, opened
from lexmesh_dbs.tables.inputs import HEAD_BYTES, Input

EXTRACTION_VERSION = 4  # Raise it when a file would be read otherwise than before, and indexes renew their passages.

HTML_SUFFIXES = (".html", ".htm", ".xhtml")
OFFICE_SUFFIXES = (".docx", ".pptx", ".xlsx")
DOCUMENT_SUFFIXES = (".pdf", *HTML_SUFFIXES, *OFFICE_SUFFIXES)

_PDF, _OLE, _RTF = b"%PDF-", b"\xd0\xcf\x11\xe0", rb"{\rtf"
_ODF = b"application/vnd.oasis"
_HTML_OPENINGS = (b"<!doctype html", b"<html")


class UnreadableDocumentError(InputError):
    """A document is scanned, encrypted, broken, too large or of a kind that is not read."""


def is_document(path: Path) -> bool:
    """Tell whether a file is anything but text, by its first bytes or else by its name."""
    with path.open("rb") as file:
        return bool(_format(file.read(HEAD_BYTES), path.suffix.lower()))


def read_file(source: Source, language: str, max_characters: int, encoding: str = "") -> Reading:
    """Read a document, or "-" for standard input. Text, Markdown, CSV and JSON are given as they are.

    `language` tells a hyphen at the end of a PDF's line from one that belongs to the word.
    """
    if Path(source).is_file():  # `opened` would take this for a spreadsheet.
        with Path(source).open("rb") as raw:
            if (head := raw.read(HEAD_BYTES)).startswith(_OLE) or (head.startswith(ZIP) and _ODF in head):
                raise UnreadableDocumentError(
                    f"{name_of(source)} is a password-protected, old-format or OpenDocument file. "
                    "Save it as .docx, .pptx, .xlsx or PDF, with no password."
                )
    with opened(source, encoding) as file:
        if not (format := _format(file.rewound().read(HEAD_BYTES), file.suffix)):
            return Reading(file.read_text(max_characters))
        require_full_install(f"Reading {file.name}")
        transcript = Transcript(max_characters)
        try:
            _transcribe(file, format, transcript, language, has_encoding=bool(encoding))
            return transcript.finished()
        except InputError as error:
            raise UnreadableDocumentError(f"{file.name} {error}") from error


def _format(head: bytes, suffix: str) -> str:
    """Return "pdf", "office", "html" or "rtf", or "" for text."""
    if head.startswith(_PDF):
        return "pdf"
    if head.startswith((ZIP, _OLE)):
        return "office"
    if head.startswith(_RTF):
        return "rtf"
    if suffix in HTML_SUFFIXES or head.lstrip(b"\xef\xbb\xbf \t\r\n").lower().startswith(_HTML_OPENINGS):
        return "html"
    return "pdf" if suffix == ".pdf" else "office" if suffix in OFFICE_SUFFIXES else ""


def _transcribe(file: Input, format: str, transcript: Transcript, language: str, *, has_encoding: bool) -> None:
    """Write the document down. An `InputError` here completes a sentence that starts with the file's name."""
    if format == "pdf":
        from lexmesh.io.documents.pdf import read_pdf

        read_pdf(file.rewound(), transcript, language)
    elif format == "office":
        from lexmesh.io.documents.office import read_office

        read_office(file.rewound(), transcript)
    elif format == "html":
        from lexmesh.io.documents.html import read_html

        read_html(file.rewound(), transcript, file.encoding if has_encoding else "")
    else:
        raise InputError("is in RTF. Save it as .docx, PDF or text.")
