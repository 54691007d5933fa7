"""The rows of CSV and TSV files."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from lexmesh_core.errors import InputError
from lexmesh_dbs.tables.columns import Column, find_columns
from lexmesh_dbs.tables.inputs import Input
from lexmesh_dbs.tables.quoting import MAX_CELL_CHARACTERS, PROSE_PUNCTUATION, csv_rows, tsv_rows
from lexmesh_dbs.tables.rows import MAX_COLUMNS, SAMPLE_ROWS, TableRow

# What Excel and LibreOffice save in place of a formula that failed.
_ERROR_VALUE = re.compile(r"\s*(#N/A|#NAME\?|#(DIV/0|NULL|NUM|REF|VALUE|SPILL|CALC)!|Err:5\d\d)\s*")


def text_rows(table: Input, columns: Sequence[Column]) -> Iterator[TableRow]:
    """Yield the rows of a text file. The `columns` that are expected help to find its separator and its width."""
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    with table.text() as lines:
        sample = list(itertools.islice((line for line in lines if line.strip(",;\t \r\n")), SAMPLE_ROWS))
    separator = _separator(sample, table.name, columns)
    widths = _widths(sample, separator, columns)
    for row in tsv_rows(table, widths) if separator == "\t" else csv_rows(table, separator, widths):
        faults = {
            at: f"Cell {at + 1} holds the spreadsheet error {cell.strip()}. Correct it."
            for at, cell in enumerate(row.cells)
            if _ERROR_VALUE.fullmatch(cell)
        }
        yield row._replace(faults=faults) if faults else row


def _split(lines: Iterable[str], separator: str) -> list[list[str]]:
    """Return the rows of several cells in `lines`."""
    with suppress(csv.Error):
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        return [cells[:MAX_COLUMNS] for cells in rows if len(cells) > 1]
    return []


def _split_each(lines: Iterable[str], separator: str) -> list[list[str]]:
    """Split each line alone, so that a stray quote in one hides no other."""
    return [cells for line in lines for cells in _split([line], separator)]


def _separator(sample: list[str], name: str, columns: Sequence[Column]) -> str:
    """Return the separator that reveals a header, or else that splits the most rows."""

    def score(separator: str) -> tuple[bool, int, bool, int]:
        has_header = any(find_columns(cells, columns) for cells in _split_each(sample, separator))
        rows = sum("\t" in line for line in sample) if separator == "\t" else len(_split(sample, separator))
        without_prose = _split((PROSE_PUNCTUATION.sub("", line) for line in sample), separator)
        return has_header, rows, separator == "\t", len(without_prose)

    scores = {separator: score(separator) for separator in "\t;,"}
    best = max(scores, key=scores.__getitem__)
    if best != "\t" and scores[";"] == scores[","]:
        raise InputError(f"Both commas and semicolons could separate the columns of {name}. Add a header row.")
    return best


def _widths(sample: list[str], separator: str, columns: Sequence[Column]) -> range:
    """Return the numbers of cells that a whole row may have."""
    required = [column.name for column in columns if column.required]
    for cells in _split_each(sample, separator):
        if positions := find_columns(cells, columns):
            return range(max(2, *(positions[name] + 1 for name in required)), len(cells) + 1)
    unquoted = _split((line for line in sample if '"' not in line), separator)
    return range(max(2, len(required)), max(map(len, unquoted), default=len(columns)) + 1)
