"""Pairs in CSV, TSV and xlsx."""

from collections.abc import Iterator

from lexmesh.io.fields import Entry, ReadOptions
from lexmesh_dbs.tables import Input, NoHeaderError, records_in


def table_entries(file: Input, options: ReadOptions) -> Iterator[Entry]:
    try:
        for line, values, problem in records_in(file, options.columns(), sheet=options.sheet):
            yield Entry(f"Line {line}", values, problem)
    except NoHeaderError:
        raise options.no_columns(file.name) from None
