"""Writing a table as an xlsx workbook in which every text stays text."""

import json
import math
import re
from collections.abc import Iterable
from typing import IO, Any

from lexmesh_core.progress import say, track
from lexmesh_dbs.tables import Number

MAX_CELL_LENGTH = 32_767  # In UTF-16 units.
MAX_EXACT_INTEGER = 10**15  # A spreadsheet keeps 15 digits.
CUT_MARK = " … [cut to fit the cell]"
TEXT_FORMAT = "@"  # Keeps a cell text even after someone edits it.
COLUMN_WIDTH = 18

# What XML cannot hold, and the underscore of a text that would be taken for the escape of such a character.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_workbook(lines: Iterable[bytes], file: IO[bytes]) -> None:
    """Write `lines`, a JSON list of cells each and the header first, to `file`. A cell that is a list is a `Number`."""
    import openpyxl  # Slow to import.
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Results")
    sheet.freeze_panes, sheet.sheet_format.defaultColWidth = "A2", COLUMN_WIDTH
    cut = 0

    def cell_of(value: Any) -> Any:
        nonlocal cut
        if value is None or value == "" or _is_exact_number(value):
            return None if value == "" else value
        if isinstance(value, list):
            number = Number(*value)
            cell = WriteOnlyCell(sheet, number.value)
            cell.number_format = number.format
            return cell
        text = _escaped(value if isinstance(value, str) else json.dumps(value))
        if len(units := text.encode("utf-16-le")) > 2 * MAX_CELL_LENGTH:
            text = units[: 2 * (MAX_CELL_LENGTH - len(CUT_MARK))].decode("utf-16-le", "ignore") + CUT_MARK
            cut += 1
        cell = WriteOnlyCell(sheet, text)
        cell.data_type, cell.number_format = "s", TEXT_FORMAT  # openpyxl takes "=1" for a formula.
        return cell

    for line in track(lines, "Writing the workbook", unit="rows"):
        sheet.append([cell_of(value) for value in json.loads(line)])
    book.save(file)
    if cut:
        say(f"Cells cut to the {MAX_CELL_LENGTH:,} characters that xlsx allows: {cut:,}. CSV keeps them whole.")


def _is_exact_number(value: object) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, int) and abs(value) < MAX_EXACT_INTEGER


def _escaped(text: str) -> str:
    text = re.sub(r"\r\n?", "\n", text).encode(errors="backslashreplace").decode()
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
