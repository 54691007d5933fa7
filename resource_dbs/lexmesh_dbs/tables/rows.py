"""A row of a table, before its columns are known."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

SAMPLE_ROWS = 50  # The separator and the header are looked for in these.
MAX_ROWS, MAX_COLUMNS = 2**20, 2**14  # Excel's own limits. It may save every column.


class Number(NamedTuple):
    """A workbook's number or date, with all that is needed to write it again."""

    shown: str
    value: float  # A date is its serial number.
    format: str


class TableRow(NamedTuple):
    """One row of a table, as the text of its cells."""

    line: int  # Where it starts, counted as an editor or a spreadsheet does.
    cells: list[str]
    problem: str = ""  # Why the whole row cannot be trusted, if it cannot.
    faults: Mapping[int, str] = MappingProxyType({})  # The same for single cells, by their index.
    numbers: Mapping[int, Number] = MappingProxyType({})
    width: int = 0  # In a text file, its cells as written, with the blank ones at its end.
    written: Sequence[str] = ()  # Its cells with the spaces around them.


def tidied(cells: Iterable[str]) -> list[str]:
    """Return `cells` without the spaces around each, and without the blank ones at the end."""
    tidy = [cell.replace("\ufeff", "").strip() for cell in cells]
    while tidy and not tidy[-1]:
        tidy.pop()
    return tidy
