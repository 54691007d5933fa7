"""Pairs in CSV, TSV and xlsx."""

from collections.abc import Iterator, Sequence

from lexmesh.io.fields import InputRow, ReadOptions
from lexmesh_dbs.tables import Column, Input, NoHeaderError, records_in


def table_rows(file: Input, columns: Sequence[Column], options: ReadOptions) -> Iterator[InputRow]:
    """Yield the rows of a CSV, TSV or xlsx file."""
    try:
        for line, values, problem, cells in records_in(file, columns, sheet=options.sheet):
            yield InputRow(f"Line {line}", values, problem, cells)
    except NoHeaderError:
        raise options.missing_columns_error(file.name) from None
