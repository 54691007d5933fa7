"""The tables that claims are about, with their cells read as values."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from lexmesh_core import limits
from lexmesh_core.contracts import PARSER, Caller
from lexmesh_protos.v1.parser_pb2 import CellText, CellValue, ParseRequest
from lexmesh_services.judges.hybrid.records.columns import Column, Entry, is_time
from lexmesh_services.judges.hybrid.records.figures import figure_tokens
from lexmesh_services.judges.selection.index import words_of
from lexmesh_services.nlp.document import Cell, Document, Excerpt, Table
from lexmesh_services.nlp.tree import Tree

MAX_TABLES = 3  # Of one claim.
MAX_NAME_WORDS = 8  # A longer cell is running text.
MAX_CAPTION_CHARACTERS = 300
MIN_PARTS = 2  # Of a total.


class Question(NamedTuple):
    """A `CellText` that can be a key."""

    text: str
    name: str = ""
    caption: str = ""
    row: str = ""


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table by its columns, as it is written or turned on its side."""

    table: Table
    caption: str
    columns: list[Column]
    size: int
    is_turned: bool = False

    @cached_property
    def key(self) -> Column:
        """The column that names the rows: the first that is no amount and has more than one value."""
        names = (each for each in self.columns if each.times or not each.unit)
        varied = (each for each in names if len({entry.cell.text for entry in each.entries.values()}) > 1)
        return self.columns[0] if self.is_turned else next(varied, self.columns[0])

    @cached_property
    def rows(self) -> frozenset[int]:
        """The rows that are of one kind: all of them or, if some are totals, those that are added up."""
        amounts = [column.numbers for column in self.columns if column.numbers and not column.times]
        for order in (range(self.size), range(self.size)[::-1]) if amounts and not self.key.times else ():
            if parts := frozenset(_added_up(order, amounts)):
                return parts
        return frozenset(range(self.size))

    @cached_property
    def when(self) -> dict[int, list[float]]:
        """For each row that has a time, something to sort it by. Of "Q3 FY24", the larger number counts first."""
        if dated := next((column for column in (self.key, *self.columns) if column.times), None):
            return {row: [time[0].low] for row, time in dated.times.items()}
        names = {row: words_of(entry.cell.text) for row, entry in self.key.entries.items() if self.is_turned}
        numbers = {row: sorted(map(float, filter(str.isdecimal, words)), reverse=True) for row, words in names.items()}
        return {row: each for row, each in numbers.items() if each}

    @cached_property
    def names(self) -> dict[tuple[str, ...], dict[Column, set[int]]]:
        """The rows in which some words are the whole of a cell, by column."""
        names: dict[tuple[str, ...], dict[Column, set[int]]] = {}
        for column in self.columns:
            is_before_key = self.columns.index(column) <= self.columns.index(self.key)
            for row, (cell, _) in column.entries.items() if is_before_key or not column.unit else ():
                if len(words := tuple(words_of(cell.text))) <= MAX_NAME_WORDS:
                    names.setdefault(words, {}).setdefault(column, set()).add(row)
        return names

    @cached_property
    def parts_of_names(self) -> dict[str, list[tuple[str, ...]]]:
        """For each word, the names that have it."""
        parts: dict[str, list[tuple[str, ...]]] = {}
        for name in self.names:
            for word in set(name):
                parts.setdefault(word, []).append(name)
        return parts


class Sheets:
    """The sheets and the figures of some claims, read with one batch of calls for them all."""

    def __init__(self, mesh: Caller, language: str, claims: Iterable[tuple[Excerpt, Tree]]) -> None:
        """Each of `claims` is a passage, and its claim."""
        self._tables: dict[int, tuple[Document, Table]] = {}
        asked: dict[Question, None] = {}
        for excerpt, claim in claims:
            tables = _tables_in(excerpt)
            self._tables |= {id(table): (excerpt.documents[source], table) for source, table in tables}
            asked |= dict.fromkeys(Question(claim.wording(each)) for each in (figure_tokens(claim) if tables else ()))
        for document, table in self._tables.values():
            asked |= dict.fromkeys(question for _, _, _, question in _cells(document, table))
            asked |= dict.fromkeys(Question(name) for record in table.records for name in record.cells)
        self._values: dict[Question, CellValue] = {}
        for batch in limits.batches(asked, _size, limits.SOURCES_CHARACTERS, limits.TERMS_PER_CALL):
            cells = (CellText(**question._asdict()) for question in batch)
            values = mesh.call(PARSER, ParseRequest(language=language, cells=cells)).values
            self._values.update(zip(batch, values, strict=True))
        self._sheets = {key: list(self._read(*each)) for key, each in self._tables.items()}

    def of(self, excerpt: Excerpt) -> list[tuple[int, Sheet]]:
        """Return the sheets of the tables that a passage has rows of, each with its source."""
        return [(source, sheet) for source, table in _tables_in(excerpt) for sheet in self._sheets.get(id(table), ())]

    def value(self, wording: str) -> CellValue:
        """Return what a claim's figure or a field's name holds."""
        return self._values.get(Question(wording), CellValue())

    def _read(self, document: Document, table: Table) -> Iterator[Sheet]:
        """Yield a table and, if its fields are periods or it is one record of amounts, the same on its side."""
        entries: dict[str, dict[int, Entry]] = {}
        for row, name, cell, question in _cells(document, table):
            entries.setdefault(name, {})[row] = Entry(cell, self._values[question])
        columns = [Column(_bare(name, cells), cells, self._is_period(name)) for name, cells in entries.items()]
        sheet = Sheet(table, _caption(document, table), columns, len(table.records))
        if sheet.size > 1:
            yield sheet
        alike = [column for column in columns if column.is_period]
        if sheet.size == 1 and len(alike) < MIN_PARTS:
            alike = [column for column in columns if column.name]
            alike = alike if len({column.dimension for column in alike}) == 1 and alike[0].unit else []
        if len(alike) >= MIN_PARTS:
            yield self._turned(sheet, alike)

    def _is_period(self, name: str) -> bool:
        """Tell whether a field's name is a time, or has only a few letters beside its digits, as "Q3 FY24" has."""
        words = words_of(name)
        is_coded = any(map(str.isdigit, words)) and all(word.isdigit() or len(word) <= 3 for word in words)
        return is_coded or is_time(self.value(name))

    def _turned(self, sheet: Sheet, alike: Sequence[Column]) -> Sheet:
        names = {place: Entry(Cell(each.name, range(0)), self.value(each.name)) for place, each in enumerate(alike)}
        columns = [Column("", names)]
        for row in range(sheet.size):
            name = sheet.key.entries.get(row) if sheet.key not in alike else None
            cells = {place: column.entries[row] for place, column in enumerate(alike) if row in column.entries}
            columns.append(Column(_bare(name.cell.text.rstrip(":"), cells) if name else "", cells))
        return Sheet(sheet.table, sheet.caption, columns, len(alike), is_turned=True)


def _added_up(order: range, columns: Sequence[Mapping[int, float]]) -> Iterator[int]:
    """Yield the runs of rows that are followed by their total. One column alone may add up by chance on the way."""
    run, sums = list[int](), [0.0] * len(columns)
    for row in order:
        pairs = [(total, column.get(row, 0)) for total, column in zip(sums, columns, strict=True)]
        agreed = [math.isclose(total, own, rel_tol=2e-3) for total, own in pairs if own]
        is_enough = sum(agreed) > 1 or (agreed == [True] and row == order[-1])
        if len(run) >= MIN_PARTS and is_enough and 2 * sum(agreed) >= len(agreed):
            yield from run
            run, sums = [], [0.0] * len(columns)
        else:
            run.append(row)
            sums = [total + own for total, own in pairs]


def _tables_in(excerpt: Excerpt) -> list[tuple[int, Table]]:
    return sorted(excerpt.tables(), key=lambda each: -len(each[1].records))[:MAX_TABLES]


def _caption(document: Document, table: Table) -> str:
    leads = [table.lead, *document.leads(table.lead)][1::-1] if table.lead >= 0 else []
    return " ".join(" ".join(document.segments[lead].text for lead in leads).split())[-MAX_CAPTION_CHARACTERS:]


def _cells(document: Document, table: Table) -> Iterator[tuple[int, str, Cell, Question]]:
    """Yield each cell with its row and its field. A corner cell or a row's name may give a unit too: "Sales ($m)"."""
    caption = _caption(document, table)
    for row, record in enumerate(table.records):
        (corner, first), *_ = record.cells.items()
        row_name = first.text[:100]
        for name, cell in record.cells.items():
            field, above = name, caption
            if cell is not first and name[-1:].isdigit():
                field, above = (row_name, f"{corner} {caption}") if row_name.endswith(")") else (corner, caption)
            yield row, name, cell, Question(cell.text[:100], field, above, row_name if above else "")


def _bare(name: str, entries: Mapping[int, Entry]) -> str:
    """Return a field's name without its unit, which a claim gives with its figure if at all."""
    bare = next((value.name for _, value in entries.values() if value.name), name)
    return bare if name.startswith(bare) else name


def _size(question: Question) -> int:
    return sum(map(len, question))
