"""Streaming the rows of CSV, TSV and xlsx files, as people and spreadsheets save them."""

import csv
import io
import itertools
import os
import re
import shutil
import sys
import tempfile
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import IO, NamedTuple

from lexmesh_dbs.errors import InputError
from lexmesh_dbs.keys import fold
from lexmesh_dbs.progress import say

STDIN = "-"
SAMPLE_ROWS = 50  # The separator and the header are looked for in these.
MOST_CELL_CHARACTERS = 2_000_000  # Far above any limit on a text, so that those limits give the message.

_ZIP = b"PK\x03\x04"
_PUNCTUATION = re.compile(r"[,;] |(?<=\d),(?=\d)")
_QUOTED_CELL = re.compile(r'(?<![^\t\r\n])"(?:[^"]|"")*+(?:"|\Z)([^\t\r\n]*)')

Source = str | os.PathLike[str]


class Column(NamedTuple):
    name: str
    headings: Collection[str] = ()  # What a header may call it, besides `name`.
    required: bool = True


class Row(NamedTuple):
    line: int  # Where it starts, counted as an editor or a spreadsheet does.
    cells: list[str]  # Without surrounding spaces, or blank cells at the end.


class Record(NamedTuple):
    line: int
    values: dict[str, str]  # For every column asked for. Empty where the row has nothing.
    problem: str = ""  # Why the values cannot be trusted, if they cannot.


def name_of(source: Source) -> str:
    return "standard input" if source == STDIN else str(source)


def read_records(
    source: Source, columns: Sequence[Column], *, header_optional: bool = False, sheet: str = ""
) -> Iterator[Record]:
    """The rows below the header. If that is optional and absent, the columns stand in the order given."""
    rows = read_rows(source, sheet=sheet, is_header=lambda cells: bool(_positions(cells, columns)))
    sample = list(itertools.islice(rows, SAMPLE_ROWS))
    header = next((row for row in sample if _positions(row.cells, columns)), None)
    required = [column.name for column in columns if column.required]
    if header:
        above, sample = sample[: sample.index(header)], sample[sample.index(header) + 1 :]
        if header_optional and (full := [row for row in above if sum(map(bool, row.cells)) >= len(header.cells)]):
            raise InputError(
                f"{name_of(source)}, line {full[0].line}: this may be data or a title, since line {header.line} "
                "looks like the header. Delete the line, or move the header to the top."
            )
        positions, width = _positions(header.cells, columns), len(header.cells)
        if unused := [cell for at, cell in enumerate(header.cells) if cell and at not in positions.values()]:
            say(f"Columns that are not read: {', '.join(map(repr, unused))}")
    elif not sample or (header_optional and not _is_partial_header(sample[0].cells, columns)):
        margin = min((next(at for at, cell in enumerate(row.cells) if cell) for row in sample), default=0)
        positions, width = {column.name: at for at, column in enumerate(columns, margin)}, margin + len(columns)
    else:
        raise InputError(f"{name_of(source)} has no header that names the columns {', '.join(required)}. Add one.")

    for line, cells in itertools.chain(sample, rows):
        if header and cells == header.cells:  # Files that were joined repeat it.
            continue
        values = dict.fromkeys((column.name for column in columns), "")
        values |= {name: cells[at] for name, at in positions.items() if at < len(cells)}
        problem = ""
        if len(cells) > width:
            problem = f"It has {len(cells)} cells, not {width}. Put quotes around a value that holds the separator."
        elif missing := [name for name in required if not values[name]]:
            problem = f"It has no {missing[0]}. Each row needs: {', '.join(required)}."
            if not header and line == sample[0].line:
                problem += " If this line is a title, delete it or put a header with those names below it."
        yield Record(line, values, problem)


def _positions(cells: list[str], columns: Sequence[Column]) -> dict[str, int]:
    """Where each column stands, if `cells` is a header."""
    unclaimed = dict(enumerate(map(_heading, cells)))
    positions = {}
    for column in columns:
        wanted = map(_heading, (column.name, *column.headings))
        at = next((at for heading in wanted for at, cell in unclaimed.items() if cell == heading), None)
        if at is not None:
            positions[column.name] = at
            del unclaimed[at]
        elif column.required:
            return {}
    return positions


def _is_partial_header(cells: list[str], columns: Sequence[Column]) -> bool:
    return len(_positions(cells, [column._replace(required=False) for column in columns])) > 1


def _heading(cell: str) -> str:
    return "".join(filter(str.isalnum, fold(cell[:100])))


def read_rows(
    source: Source, *, sheet: str = "", is_header: Callable[[list[str]], bool] = lambda cells: False
) -> Iterator[Row]:
    """The rows that are not blank. The content tells the format, so `source` may be "-" for standard input."""
    name = name_of(source)
    with ExitStack() as stack:
        if source == STDIN:
            file = stack.enter_context(open(sys.stdin.fileno(), "rb", closefd=False))
        elif Path(source).exists() and not Path(source).is_dir():
            file = stack.enter_context(Path(source).open("rb"))
        else:
            raise InputError(f"There is no file {name}. Name a CSV, TSV or xlsx file, or - for standard input.")
        if file.peek().startswith(_ZIP):
            yield from _tidied(_sheet_rows(file, name, sheet))
            return
        try:
            text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
            yield from _tidied(_text_rows(text, name, is_header))
        except UnicodeDecodeError as error:
            raise InputError(f'{name} is not UTF-8 text. Save it as "CSV UTF-8" or as xlsx.') from error


def _tidied(rows: Iterable[Row]) -> Iterator[Row]:
    for line, untidy in rows:
        cells = [cell.replace("\ufeff", "").strip() for cell in untidy]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(line, cells)


def _text_rows(lines: Iterator[str], name: str, is_header: Callable[[list[str]], bool]) -> Iterator[Row]:
    csv.field_size_limit(MOST_CELL_CHARACTERS)
    sample = list(itertools.islice(lines, SAMPLE_ROWS))
    separator = _separator(sample, name, is_header)
    is_plain = separator == "\t" and _has_bare_quotes("".join(sample))
    reader = csv.reader(
        # A space after a closing quote is harmless, but the strict reader refuses it.
        (re.sub(rf'(?<=[^"{separator}]") +(?={separator}|\r|$)', "", line) for line in itertools.chain(sample, lines)),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if is_plain else csv.QUOTE_MINIMAL,  # TSV from scripts leaves quotes as they are.
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: a quote is not closed, or a cell is too long ({error}). "
            "Put the whole value in quotes, and double each quote inside it."
        ) from error


def _has_bare_quotes(tsv: str) -> bool:
    """True if a cell goes on after its closing quote, as no spreadsheet writes it: "Red" Adair."""
    return any(cell[1].strip() for cell in _QUOTED_CELL.finditer(tsv))


def _separator(sample: list[str], name: str, is_header: Callable[[list[str]], bool]) -> str:
    """The separator that reveals a header, or else that splits the most rows."""

    def split(lines: Iterable[str], separator: str) -> list[list[str]]:
        with suppress(csv.Error):
            return [cells for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True) if cells[1:]]
        return []

    def merit(separator: str) -> tuple[bool, int, bool, int]:
        rows = split(sample, separator)
        without_prose = split((_PUNCTUATION.sub("", line) for line in sample), separator)
        return any(map(is_header, rows)), len(rows), separator == "\t", len(without_prose)

    merits = {separator: merit(separator) for separator in "\t;,"}
    best = max(merits, key=merits.__getitem__)
    if best != "\t" and merits[";"] == merits[","]:
        raise InputError(f"Both commas and semicolons could separate the columns of {name}. Add a header row.")
    return best


def _sheet_rows(file: IO[bytes], name: str, sheet: str) -> Iterator[Row]:
    import openpyxl

    with ExitStack() as stack:
        if not file.seekable():
            stream, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, file)
        try:
            with warnings.catch_warnings(action="ignore"):  # About styles, which are not read.
                book = stack.enter_context(closing(openpyxl.load_workbook(file, read_only=True, data_only=True)))
            for page in book.worksheets:
                page.reset_dimensions()  # Some programs record too few rows.
            filled = [page for page in book.worksheets if any(map(any, page.values))]
            chosen = [page for page in filled if (page.title == sheet if sheet else page.sheet_state == "visible")]
            if len(chosen) != 1 and filled:
                titles = ", ".join(page.title for page in filled)
                raise InputError(f"{name} has the sheets {titles}. Choose one with --sheet.")
            for line, values in enumerate(chosen[0].values if chosen else (), 1):
                yield Row(line, ["" if value is None else str(value) for value in values])
        except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, ValueError) as error:
            raise InputError(f"{name} is not a sound xlsx workbook ({error}). Save it as xlsx or CSV.") from error
