"""Word, PowerPoint and Excel files, which are archives of XML."""

from typing import IO

from lexmesh.io.documents.office.package import Package
from lexmesh.io.documents.transcript import Transcript
from lexmesh_core.errors import InputError, LexmeshError


def read_office(file: IO[bytes], transcript: Transcript) -> None:
    """Write down a .docx, .pptx or .xlsx file, whichever its content says it is."""
    try:
        package = Package(file, transcript)
        match package.main.partition("/")[0]:
            case "word":
                from lexmesh.io.documents.office.word import read_word

                read_word(package, transcript)
            case "ppt":
                from lexmesh.io.documents.office.slides import read_slides

                read_slides(package, transcript)
            case "xl":
                from lexmesh.io.documents.office.workbook import read_workbook

                read_workbook(package, transcript)
            case _:
                raise InputError("is an archive, but not a Word, PowerPoint or Excel file. Unpack it.")
    except LexmeshError:
        raise
    except Exception as error:  # A damaged file may fail anywhere in the archive, its XML or its structure.
        raise InputError(
            "is damaged, or is not a Word, PowerPoint or Excel file. Open it, and save it again."
        ) from error
