"""A Word file as HTML, with tracked changes accepted."""

import zipfile
from typing import IO

import mammoth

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
    return f"<main>{html}</main>"
