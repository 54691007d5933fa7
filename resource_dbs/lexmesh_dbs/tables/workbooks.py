"""The rows of xlsx workbooks, with each cell as a spreadsheet shows it."""

import re
import warnings
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property, lru_cache
from typing import IO, Any

from defusedxml.ElementTree import iterparse
from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import WINDOWS_EPOCH, to_excel
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from lexmesh_core.errors import InputError
from lexmesh_dbs.tables.number_formats import shown
from lexmesh_dbs.tables.rows import MAX_COLUMNS, MAX_ROWS, Number, TableRow

MAX_TAGS_IN_ROW = 16 * MAX_COLUMNS

_ROW = re.compile(rb"<(?:\w{1,20}:)?row[\s/>]")
_END_OF_ROWS = re.compile(rb"</(?:\w{1,20}:)?sheetData>")

# These built-in formats have no code in the file, and follow the reader's locale. ISO order is unambiguous in all.
_LOCAL_FORMATS = {
    **dict.fromkeys((14, *range(27, 32), 36, *range(50, 55), 57, 58), "yyyy-mm-dd"),
    **dict.fromkeys((32, 34, 55), "h:mm"),
    **dict.fromkeys((33, 35, 56), "h:mm:ss"),
    22: "yyyy-mm-dd h:mm",
    44: '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)',  # openpyxl's code lacks the semicolons.
    47: "mm:ss.0",
}


def sheet_rows(file: IO[bytes], name: str, title: str) -> Iterator[TableRow]:
    """Yield the rows of the sheet called `title`, or of the only one that is visible and holds a table."""
    try:
        book = _Workbook(file)
        filled = [sheet for sheet in book.sheets if any(any(row.cells) for row in book.rows(sheet))]
        chosen = [sheet for sheet in filled if (sheet.title == title if title else sheet.sheet_state == "visible")]
        if len(chosen) > 1:  # Notes beside the table have one cell to a row.
            chosen = [sheet for sheet in chosen if any(sum(map(bool, row.cells)) > 1 for row in book.rows(sheet))]
        if len(chosen) != 1 and filled:
            titles = ", ".join(sheet.title for sheet in filled)
            raise InputError(f"{name} has the sheets {titles}. Choose one with --sheet.")
        yield from book.rows(chosen[0]) if chosen else ()
    except InputError:
        raise
    except Exception as error:  # openpyxl checks little, so a damaged file may fail in any way.
        raise InputError(
            f"{name} is not a sound xlsx workbook ({error}). Save it as xlsx or CSV, or unpack it if it is an archive."
        ) from error


@lru_cache(maxsize=1_000)
def _is_calendar_date(code: str) -> bool:
    return is_date_format(code) and bool(re.search("[dy]", code.lower()))


class _Reader(ExcelReader):
    """Reads a workbook's strings and numbers as they are stored."""

    def read_strings(self) -> None:
        # openpyxl drops the mark that tells a literal "_x000D_" from an escaped character.
        if part := next((part for part in self.package.Override if part.ContentType == SHARED_STRINGS), None):
            with self.archive.open(part.PartName[1:]) as source:
                for _, element in iterparse(source):
                    if element.tag == f"{{{SHEET_MAIN_NS}}}si":
                        text = Text.from_tree(element)
                        self.shared_strings.append(text.content if text else "")
                        element.clear()

    def load(self) -> Any:
        with warnings.catch_warnings(action="ignore"):  # About features that are not read.
            self.read()
        book: Any = self.wb
        book._date_formats = set()  # Or openpyxl converts by its own, rougher reading of the format.
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some programs record too few rows.
            with sheet._get_source() as xml:
                _check_width(xml)
        return book


def _check_width(sheet: IO[bytes]) -> None:
    """Raise `ValueError` if a row is far wider than Excel's, before openpyxl holds the whole of it."""
    tags = 0
    while (block := sheet.read(2**16)) and not _END_OF_ROWS.search(block):
        tags = 0 if _ROW.search(block) else tags + block.count(b"<")
        if tags > MAX_TAGS_IN_ROW:
            raise ValueError(f"a row has over {MAX_COLUMNS:,} cells")


class _Workbook:
    """A workbook's saved values. openpyxl gives either those or the formulas, so the latter are a second reading."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        reader = _Reader(file, read_only=True, data_only=True)
        book = reader.load()
        self.sheets = book.worksheets
        self._epoch: datetime = book.epoch
        # XlsxWriter, which pandas uses, saves 0 for every formula and asks for a calculation on opening.
        settings = reader.archive.read(reader.parser.workbook_part_name)
        self._is_uncalculated = bool(re.search(rb'fullCalcOnLoad="(1|true)"', settings))

    @cached_property
    def _formulas(self) -> Any:
        return _Reader(self._file, read_only=True).load()

    def rows(self, sheet: Any) -> Iterator[TableRow]:
        """Yield each stored row of `sheet`, with a fault for each cell that holds an error or was never calculated."""
        formula_rows = None
        for line, cells in enumerate(sheet.rows, 1):
            if line > MAX_ROWS:  # openpyxl makes up the empty rows before one with any number.
                raise ValueError(f"a sheet goes past row {MAX_ROWS:,}")
            if not cells:
                continue
            texts, faults, numbers = [], {}, {}
            for at, cell in enumerate(cells):
                try:
                    content = self._content(cell)
                except OverflowError:
                    content, faults[at] = str(cell.value), f"Cell {cell.coordinate} is not a valid date. Correct it."
                if isinstance(content, Number):
                    numbers[at] = content
                texts.append(content.shown if isinstance(content, Number) else content)
                if cell.data_type == "e":
                    faults[at] = f"Cell {cell.coordinate} holds the error {cell.value}. Correct it."
            if suspects := [at for at, cell in enumerate(cells) if self._may_lack_value(cell)]:
                formula_rows = formula_rows or enumerate(self._formulas[sheet.title].rows, 1)
                formulas = next(row for number, row in formula_rows if number == line)
                for at in (at for at in suspects if formulas[at].data_type == "f"):
                    texts[at] = str(getattr(formulas[at].value, "text", formulas[at].value))
                    numbers.pop(at, None)
                    faults[at] = (
                        f"Cell {cells[at].coordinate} holds a formula with no saved value. "
                        "Open the workbook in a spreadsheet, recalculate it and save it."
                    )
            yield TableRow(line, texts, faults=faults, numbers=numbers)

    def _may_lack_value(self, cell: Any) -> bool:
        """Return True for a stored cell that is either blank or an uncalculated formula. A saved "" is neither."""
        is_stored_number = cell.data_type == "n" and hasattr(cell, "coordinate")
        return is_stored_number and (cell.value is None or (cell.value == 0 and self._is_uncalculated))

    def _content(self, cell: Any) -> str | Number:
        value = cell.value
        if value is None:
            return ""
        if isinstance(value, bool):
            return str(value).upper()
        if isinstance(value, str):  # A character beyond 16 bits is escaped as two halves.
            text = unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            return re.sub(r"\r+\n?", "\n", text)
        code = _LOCAL_FORMATS.get(cell.style_array.numFmtId) or cell.number_format
        serial = to_excel(value, self._epoch) if cell.data_type == "d" else value  # type: ignore[no-untyped-call]
        return Number(shown(serial, code, self._epoch), serial + self._epoch_offset(code), code)

    def _epoch_offset(self, code: str) -> int:
        """Return the days that turn a date of this workbook into the usual count, from 1900."""
        return (self._epoch - WINDOWS_EPOCH).days if _is_calendar_date(code) else 0
