"""Streaming the rows of CSV, TSV and xlsx files, as people and spreadsheets save them."""

import codecs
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
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from lexmesh_core.errors import InputError
from lexmesh_core.progress import say
from lexmesh_dbs.normalize import fold

if TYPE_CHECKING:
    from _csv import Reader

STDIN = "-"
SAMPLE_ROWS = 50  # The separator and the header are looked for in these.
MAX_CELL_CHARACTERS = 2_000_000  # Far above any limit on a text, so that those limits give the message.

ZIP = b"PK\x03\x04"  # How an xlsx file starts.

_PUNCTUATION = re.compile(r"[,;] |(?<=\d),(?=\d)")

Source = str | os.PathLike[str]


class NoHeaderError(InputError):
    """No row names the columns that are needed."""


class Column(NamedTuple):
    """A column to read from a table, and the headings that identify it."""

    name: str
    headings: Collection[str] = ()  # What a header may call it, besides `name`.
    required: bool = True
    exact: str = ""  # The one heading that counts, if the user chose it.

    def wanted(self) -> list[str]:
        """Return the normalised headings that match this column, the preferred first."""
        return [_heading(heading) for heading in ([self.exact] if self.exact else [self.name, *self.headings])]


class TableRow(NamedTuple):
    """One row of a table, as raw cells."""

    line: int  # Where it starts, counted as an editor or a spreadsheet does.
    cells: list[str]  # Without surrounding spaces, or blank cells at the end.


class Record(NamedTuple):
    """One row of a table, as values by column name."""

    line: int
    values: dict[str, str]  # For every column asked for. Empty where the row has nothing.
    problem: str = ""  # Why the values cannot be trusted, if they cannot.


def name_of(source: Source) -> str:
    """Return the name by which messages refer to `source`."""
    return "standard input" if source == STDIN else str(source)


class Input(NamedTuple):
    """An open file that can be read again from its start, even if it came through a pipe."""

    name: str
    file: IO[bytes]
    encoding: str

    def rewound(self) -> IO[bytes]:
        """Return the binary file, positioned at its start."""
        self.file.seek(0)
        return self.file

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """Yield the file as text from its start. A decoding error in the block becomes an `InputError`."""
        is_utf8 = codecs.lookup(self.encoding).name == "utf-8"
        text = io.TextIOWrapper(self.rewound(), "utf-8-sig" if is_utf8 else self.encoding, newline="")
        try:
            yield text
        except UnicodeError as error:
            raise InputError(
                f"{self.name} is not {self.encoding} text. "
                'Save it as UTF-8 (in Excel, "CSV UTF-8" or xlsx), or name its encoding with --encoding.'
            ) from error
        finally:
            if not text.closed:
                text.detach()


@contextmanager
def opened(source: Source, encoding: str = "") -> Iterator[Input]:
    """Open a file, or "-" for standard input."""
    name, encoding = name_of(source), encoding or "UTF-8"
    try:
        "a".encode(encoding)
    except LookupError:
        raise InputError(f"There is no encoding called {encoding!r}. Pass one such as cp1252 or utf-16.") from None
    with ExitStack() as stack:
        file: IO[bytes]
        if source == STDIN:
            file = stack.enter_context(open(sys.stdin.fileno(), "rb", closefd=False))
        elif Path(source).exists() and not Path(source).is_dir():
            file = stack.enter_context(Path(source).open("rb"))
        else:
            raise InputError(f"There is no file {name}. Check the path, or pass - for standard input.")
        if not file.seekable() or file.tell():
            stream, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, file)
        yield Input(name, file, encoding)


def read_records(
    source: Source, columns: Sequence[Column], *, header_optional: bool = False, sheet: str = "", encoding: str = ""
) -> Iterator[Record]:
    """Open `source` and yield its records, as `records_in` does."""
    with opened(source, encoding) as table:
        yield from records_in(table, columns, header_optional=header_optional, sheet=sheet)


def records_in(
    table: Input, columns: Sequence[Column], *, header_optional: bool = False, sheet: str = ""
) -> Iterator[Record]:
    """Yield the rows below the header. If that is optional and absent, the columns stand in the order given."""
    rows = _rows_in(table, sheet, lambda cells: bool(find_columns(cells, columns)))
    sample = list(itertools.islice(rows, SAMPLE_ROWS))
    header = next((row for row in sample if find_columns(row.cells, columns)), None)
    required = [column.name for column in columns if column.required]
    if header:
        above, sample = sample[: sample.index(header)], sample[sample.index(header) + 1 :]
        if header_optional and (full := [row for row in above if sum(map(bool, row.cells)) >= len(header.cells)]):
            raise InputError(
                f"{table.name}, line {full[0].line}: this may be data or a title, since line {header.line} "
                "looks like the header. Delete the line, or move the header to the top."
            )
        positions, width = find_columns(header.cells, columns), len(header.cells)
        if not header_optional:
            check_unambiguous(table.name, header.cells, columns)
        if unused := [cell for at, cell in enumerate(header.cells) if cell and at not in positions.values()]:
            say(f"Columns that are not read: {', '.join(map(repr, unused))}")
    elif not sample or (header_optional and not _is_partial_header(sample[0].cells, columns)):
        margin = min((next(at for at, cell in enumerate(row.cells) if cell) for row in sample), default=0)
        positions, width = {column.name: at for at, column in enumerate(columns, margin)}, margin + len(columns)
    else:
        raise NoHeaderError(f"{table.name} has no header that names the columns {', '.join(required)}. Add one.")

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


def check_unambiguous(name: str, headings: Sequence[str], columns: Sequence[Column]) -> None:
    """Raise `InputError` if two headings could be the same required column."""
    claimed = find_columns(headings, columns).values()
    for column in columns:
        wanted = column.wanted()
        rivals = {at: cell for at, cell in enumerate(headings) if _heading(cell) in wanted}
        if column.required and len(rivals) > 1 and rivals.keys() - claimed:
            raise InputError(
                f"In {name}, {' or '.join(map(repr, rivals.values()))} could be the {column.name}. "
                "Rename one, or choose the column with an option."
            )


def find_columns(cells: Sequence[str], columns: Sequence[Column]) -> dict[str, int]:
    """Return each column's index if `cells` is a header, or an empty dict if a required column is missing."""
    unclaimed = dict(enumerate(map(_heading, cells)))
    positions = {}
    for column in columns:
        at = next((at for heading in column.wanted() for at, cell in unclaimed.items() if cell == heading), None)
        if at is not None:
            positions[column.name] = at
            del unclaimed[at]
        elif column.required:
            return {}
    return positions


def _is_partial_header(cells: list[str], columns: Sequence[Column]) -> bool:
    return len(find_columns(cells, [column._replace(required=False) for column in columns])) > 1


def _heading(cell: str) -> str:
    return "".join(filter(str.isalnum, fold(cell[:100])))


def read_rows(source: Source) -> Iterator[TableRow]:
    """Yield every row of `source` that is not blank, including any header."""
    with opened(source) as table:
        yield from _rows_in(table, "", lambda cells: False)


def _rows_in(table: Input, sheet: str, is_header: Callable[[list[str]], bool]) -> Iterator[TableRow]:
    """Return the rows that are not blank. The content tells the format, since a pipe has no name."""
    is_workbook = table.rewound().read(len(ZIP)) == ZIP
    return _tidied(_sheet_rows(table.rewound(), table.name, sheet) if is_workbook else _text_rows(table, is_header))


def _tidied(rows: Iterable[TableRow]) -> Iterator[TableRow]:
    for line, untidy in rows:
        cells = [cell.replace("\ufeff", "").strip() for cell in untidy]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield TableRow(line, cells)


def _text_rows(table: Input, is_header: Callable[[list[str]], bool]) -> Iterator[TableRow]:
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    with table.text() as lines:
        separator = _separator(list(itertools.islice(lines, SAMPLE_ROWS)), table.name, is_header)
    is_plain = separator == "\t" and _has_bare_quotes(table)  # TSV from scripts leaves quotes as they are.
    line = 1
    with table.text() as lines:
        reader = _reader(lines, separator, is_plain=is_plain)
        try:
            for cells in reader:
                yield TableRow(line, cells)
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{table.name}, line {line}: a quote is not closed, or a cell is too long ({error}). "
                "Put the whole value in quotes, and double each quote inside it."
            ) from error


def _reader(lines: Iterable[str], separator: str, *, is_plain: bool = False) -> "Reader":
    # A space after a closing quote is harmless, but the strict reader refuses it.
    padded_quote = re.compile(rf'"(?<=[^"{separator}]") +(?={separator}|\r|$)')
    return csv.reader(
        (padded_quote.sub('"', line) for line in lines),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if is_plain else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )


def _has_bare_quotes(tsv: Input) -> bool:
    """Return True if any cell goes on after its closing quote, as no spreadsheet writes it: "Red" Adair."""
    with tsv.text() as lines:
        try:
            deque(_reader(lines, "\t"), maxlen=0)
        except csv.Error as error:
            return "expected after" in str(error)
    return False


def _separator(sample: list[str], name: str, is_header: Callable[[list[str]], bool]) -> str:
    """Return the separator that reveals a header, or else that splits the most rows."""

    def split(lines: Iterable[str], separator: str) -> list[list[str]]:
        with suppress(csv.Error):
            return [cells for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True) if cells[1:]]
        return []

    def score(separator: str) -> tuple[bool, int, bool, int]:
        rows = split(sample, separator)
        without_prose = split((_PUNCTUATION.sub("", line) for line in sample), separator)
        return any(map(is_header, rows)), len(rows), separator == "\t", len(without_prose)

    scores = {separator: score(separator) for separator in "\t;,"}
    best = max(scores, key=scores.__getitem__)
    if best != "\t" and scores[";"] == scores[","]:
        raise InputError(f"Both commas and semicolons could separate the columns of {name}. Add a header row.")
    return best


def _sheet_rows(file: IO[bytes], name: str, sheet: str) -> Iterator[TableRow]:
    import openpyxl

    with ExitStack() as stack:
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
                yield TableRow(line, ["" if value is None else str(value) for value in values])
        except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, ValueError) as error:
            raise InputError(f"{name} is not a sound xlsx workbook ({error}). Save it as xlsx or CSV.") from error
