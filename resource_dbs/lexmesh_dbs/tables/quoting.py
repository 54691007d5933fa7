"""Splitting lines into rows, and telling the quotes that wrap a cell from those that are text.

Spreadsheets wrap a cell in quotes if it holds a separator, a quote or a line break. Scripts, and so most public data
sets, write TSV with no quoting at all. Read as the first kind, the second loses every row between two stray quotes.
"""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from lexmesh_core.errors import InputError
from lexmesh_dbs.tables.inputs import Input
from lexmesh_dbs.tables.rows import MAX_COLUMNS, TableRow, tidied

MAX_CELL_CHARACTERS = 2_000_000  # Far above any limit on a text, so that those limits give the message.

PROSE_PUNCTUATION = re.compile(r"[,;] |(?<=\d),(?=\d)")


class _Quotes(Enum):
    """What the lines of one record show about their quotes."""

    NO_SIGN = auto()  # There are none, or both readings are sound.
    WRAP = auto()
    TEXT = auto()
    LIKELY_TEXT = auto()  # A quoted cell with tabs, over several lines that would all pass for rows.
    MAYBE_TEXT = auto()  # The same, where only some would.


class _Record(NamedTuple):
    """The lines that a CSV reader takes for one row."""

    line: int
    lines: list[str]
    cells: list[str]
    error: str = ""  # Why the reader gave up, if it did.

    def as_doubtful_row(self) -> TableRow:
        return TableRow(
            self.line,
            self.cells,
            f"A quote joins lines {self.line} to {self.line + len(self.lines) - 1} into one row, but they look like "
            "several. If the quotes are text, put each such value in quotes and double those inside it. "
            "If it is one row, save the file as xlsx.",
        )


def csv_rows(table: Input, separator: str, widths: range) -> Iterator[TableRow]:
    """Yield the rows of a file split by commas or semicolons. A whole row has a number of cells in `widths`."""
    for record in _records(table, separator):
        if record.error:
            raise InputError(
                f"{table.name}, line {record.line}: a quote is not closed, or a cell is too long ({record.error}). "
                "Put the whole value in quotes, and double each quote inside it."
            )
        is_doubtful = len(record.lines) > 1 and _hides_csv_rows(record, separator, widths)
        yield record.as_doubtful_row() if is_doubtful else TableRow(record.line, record.cells)


def tsv_rows(table: Input, widths: range) -> Iterator[TableRow]:
    """Yield the rows of a TSV file. Where a record's quotes could be read both ways, the rest of the file decides."""
    votes = Counter(_tsv_quotes(record, widths) for record in _records(table, "\t"))
    lead_of_text = votes[_Quotes.TEXT] + votes[_Quotes.LIKELY_TEXT] - votes[_Quotes.WRAP]
    is_text = {  # None where the file does not tell.
        _Quotes.NO_SIGN: lead_of_text > 0,
        _Quotes.WRAP: False,
        _Quotes.TEXT: True,
        _Quotes.LIKELY_TEXT: True if votes[_Quotes.TEXT] >= votes[_Quotes.WRAP] else None,
        _Quotes.MAYBE_TEXT: lead_of_text > 0 if lead_of_text else None,
    }
    for record in _records(table, "\t"):
        match is_text[_tsv_quotes(record, widths)]:
            case True:
                yield from (TableRow(number, line.split("\t")) for number, line in enumerate(record.lines, record.line))
            case False:
                yield TableRow(record.line, record.cells)
            case None:
                yield record.as_doubtful_row()


def _tsv_quotes(record: _Record, widths: range) -> _Quotes:
    lines, cells = [line for line in record.lines if line.strip()], record.cells
    if record.error:
        return _Quotes.TEXT
    if not any('"' in line for line in lines):
        return _Quotes.NO_SIGN
    hides_tab = any("\t" in cell for cell in cells)
    if len(record.lines) == 1:
        fields = lines[0].split("\t")
        if hides_tab:
            return _Quotes.TEXT if len(fields) < widths.stop else _Quotes.NO_SIGN
        if any('"' in field and not field.lstrip().startswith('"') for field in fields):
            return _Quotes.TEXT
        return _Quotes.WRAP if any('"' in cell for cell in cells) else _Quotes.NO_SIGN

    rows = [line.split("\t") for line in lines]
    is_row = [len(row) >= widths.start for row in rows]
    if any(is_row) and len(cells) not in widths and (all(is_row) or len(tidied(cells)) not in widths):
        return _Quotes.TEXT
    if not hides_tab:
        return _Quotes.NO_SIGN if all(is_row) else _Quotes.WRAP
    if all(is_row) and all(len(fields) < widths.stop and '"' not in fields for fields in map(tidied, rows)):
        return _Quotes.LIKELY_TEXT
    return _Quotes.MAYBE_TEXT if sum(is_row) > 1 or any(is_row[1:-1]) else _Quotes.WRAP


def _hides_csv_rows(record: _Record, separator: str, widths: range) -> bool:
    """Return True if each line of `record` is a whole row, by separators that prose would not have."""
    rows = [tidied(PROSE_PUNCTUATION.sub(" ", line).split(separator)) for line in record.lines if line.strip()]
    hidden = sum(PROSE_PUNCTUATION.sub(" ", cell).count(separator) for cell in record.cells)
    return hidden > 1 and all(len(row) in widths for row in rows) and not any('"' in cell for cell in record.cells)


def _records(table: Input, separator: str) -> Iterator[_Record]:
    """Yield every line of `table` in exactly one record, going on after a record that cannot be parsed."""
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    # A space after a closing quote is harmless, but the strict reader refuses it.
    padded_quote = re.compile(rf'"(?<=[^"{separator}]") +(?={separator}|\r|$)')
    taken: list[str] = []

    def noted(lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield padded_quote.sub('"', line)

    number, again = 1, list[str]()
    with table.text() as text:
        while True:
            lines = noted(itertools.chain(again, text))
            try:
                for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
                    if len(cells) > MAX_COLUMNS:
                        raise InputError(
                            f"{table.name}, line {number}: a row has over {MAX_COLUMNS:,} cells. "
                            "Check that each row ends in a line break."
                        )
                    yield _Record(number, taken.copy(), cells)
                    number += len(taken)
                    taken.clear()
                return
            except csv.Error as error:
                again = [taken.pop()] if len(taken) > 1 else []  # It may open a sound record of its own.
                yield _Record(number, taken.copy(), [], str(error))
                number += len(taken)
                taken.clear()
