"""Pairs in CSV, TSV and xlsx."""

from collections.abc import Iterator

from lexmesh.io.fields import InputRow, ReadOptions
from lexmesh_dbs.tables import Input, NoHeaderError, records_in


def table_rows(file: Input, options: ReadOptions) -> Iterator[InputRow]:
    """Yield the rows of a CSV, TSV or xlsx file."""
    try:
        for line, values, problem in records_in(file, options.columns(), sheet=options.sheet):
            yield InputRow(f"Line {line}", values, problem)
    except NoHeaderError:
        raise options.missing_columns_error(file.name) from None
