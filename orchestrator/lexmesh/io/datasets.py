"""Reading rows from RTE XML, JSON Lines, JSON, CSV, TSV and xlsx, as streams."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from lexmesh.io.fields import LABELLED_PAIRS, InputRow, ReadOptions, Schema, to_pair
from lexmesh.io.json_files import json_rows
from lexmesh.io.rte_xml import xml_rows
from lexmesh.io.sheets import table_rows
from lexmesh.pairs import Pair
from lexmesh.results import Failure
from lexmesh_core.distribution import require_full_install
from lexmesh_core.errors import InputError
from lexmesh_dbs.tables import ZIP, Input, Source, opened

HEAD_CHARACTERS = 4_096

_BY_SUFFIX = {
    ".xml": xml_rows,
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), json_rows),
    **dict.fromkeys((".csv", ".tsv"), table_rows),
}


def locate(source: Source) -> Source:
    """Return the file that `source` names. The names rte1-dev to rte3-test stand for NLTK's files."""
    if not Path(source).exists() and re.fullmatch(r"rte[123]-(dev|test)", str(source)):
        require_full_install("Downloading the RTE files")
        from lexmesh_dbs.downloads.nltk_data import nltk_corpus

        return nltk_corpus("rte") / f"{str(source).replace('-', '_')}.xml"
    return source


def read_pairs(source: Source, options: ReadOptions | None = None) -> Iterator[Pair | Failure]:
    """Yield each row of a file, or of "-" for standard input. A row with no id gets its number, from 1."""
    options = options or ReadOptions()
    return _pairs(input_rows(source, LABELLED_PAIRS, options))


def _pairs(rows: Iterable[InputRow]) -> Iterator[Pair | Failure]:
    return (to_pair(row, number) for number, row in enumerate(rows, 1))


def input_rows(source: Source, schema: Schema, options: ReadOptions) -> Iterator[InputRow]:
    """Yield the values of the columns in each row of a file of any format. Raise `InputError` if it has no row."""
    with opened(locate(source), options.encoding) as file:
        yield from rows_of(file, schema, options)


def rows_of(file: Input, schema: Schema, options: ReadOptions) -> Iterator[InputRow]:
    """The same for a file that is open."""
    row = None
    for row in _BY_SUFFIX[_detect_format(file)](file, options.applied_to(schema), options):
        yield row
    if row is None:
        raise InputError(f"{file.name} holds no {schema.noun}. Give {schema.formats}.")


def read_whole(source: Source, options: ReadOptions | None = None) -> list[Pair]:
    """Return every pair, and raise at a bad row. It is for a job whose figures a skipped row would falsify."""
    options = options or ReadOptions()
    with opened(locate(source), options.encoding) as file:
        return pairs_of(file, options)


def pairs_of(file: Input, options: ReadOptions) -> list[Pair]:
    """The same for a file that is open."""
    pairs = []
    for pair in _pairs(rows_of(file, LABELLED_PAIRS, options)):
        if isinstance(pair, Failure):
            raise InputError(f"{file.name}: {pair.error}")
        pairs.append(pair)
    return pairs


def _detect_format(file: Input) -> str:
    """Return the suffix of the file's format.

    The content goes before the name, which a pipe lacks and people get wrong.
    """
    head, suffix = file.rewound().read(HEAD_CHARACTERS), file.suffix
    if head.startswith(ZIP) or not head:
        return ".csv"
    if suffix == ".xml":  # It may declare an encoding of its own.
        return suffix
    if head.lstrip().startswith(b"<?xml"):
        return ".xml"
    with file.text() as text:
        start = text.read(HEAD_CHARACTERS).lstrip()
    if re.match(r'\{\s*"|\[\s*[{\]]', start):
        return ".json"
    return suffix if suffix in _BY_SUFFIX else ".xml" if start.startswith("<") else ".csv"
