"""A Word file as HTML, with tracked changes accepted."""

import zipfile
from typing import IO

import mammoth
from selectolax.lexbor import LexborHTMLParser

from lexmesh_core.errors import InputError

_STYLES = "p.Title => h1:fresh\np[style-name='Title'] => h1:fresh"


def word_html(file: IO[bytes], max_bytes: int) -> str:
    """Return the body and the notes of a .docx file whose XML unpacks to at most `max_bytes`."""
    try:
        with zipfile.ZipFile(file) as archive:
            parts = archive.infolist()
        if not any(part.filename.startswith("word/") for part in parts):
            raise InputError("is an archive or an Office file, but not a Word file. Save it as .docx, PDF or text.")
        if sum(part.file_size for part in parts if part.filename.endswith((".xml", ".rels"))) > max_bytes:
            raise InputError(f"unpacks to over {max_bytes // 10**6} MB. Split it.")
        # Pictures are never opened, so neither is one that links to another file.
        html: str = mammoth.convert_to_html(
            file, style_map=_STYLES, convert_image=lambda image: [], include_embedded_style_map=False
        ).value
    except InputError:
        raise
    except Exception as error:  # A damaged file may fail anywhere in the archive, its XML or its structure.
        raise InputError("is damaged, or is not a Word file. Open it in Word, and save it again as .docx.") from error
    return _with_notes_in_place(f"<main>{html}</main>")


def _with_notes_in_place(html: str) -> str:
    """Move each note from the end to after the block that cites it, so that it stands under that block's heading."""
    tree = LexborHTMLParser(html)
    for backlink in tree.css('a[href^="#footnote-ref-"], a[href^="#endnote-ref-"]'):
        backlink.decompose()
    notes = {f"#{note.id}": note for note in tree.css('li[id^="footnote-"], li[id^="endnote-"]')}
    for block in tree.css("main > *"):
        marks = (mark.attributes["href"] or "" for mark in block.css("sup > a[href]"))
        for note in reversed([notes.pop(mark) for mark in marks if mark in notes]):
            block.insert_after(note)  # This inserts a copy.
            for part in list(note.iter(include_text=True)):
                part.decompose()
    return tree.html or ""
