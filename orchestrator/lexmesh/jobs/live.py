"""Answering JSON Lines on a pipe one by one, as they arrive."""

import itertools
import os
import shutil
import sys
from collections import Counter
from collections.abc import Iterator

from lexmesh.entailment import EntailmentClient
from lexmesh.io import formats
from lexmesh.io.fields import InputRow, ReadOptions, Schema
from lexmesh.io.json_files import object_rows, parsed_json
from lexmesh.io.outputs import Output
from lexmesh.jobs.kinds import AnyJobKind
from lexmesh_core.disk import temporary_file
from lexmesh_dbs.tables import STDIN, find_columns, name_of


def run_live(kind: AnyJobKind, client: EntailmentClient, options: ReadOptions) -> Counter[str] | None:
    """Write each row's result to standard output before reading the next, and return the counts.

    If standard input is a file, or no JSON Lines, return None and leave all of it to be read.
    """
    rows = None if sys.stdin.seekable() else _arriving_rows(options.applied_to(kind.schema), options.encoding)
    if rows is None:
        return None
    out = Output(sys.stdout.buffer)
    for number, row in enumerate(rows, 1):
        out.write(kind.encode(list(kind.judge(client, [kind.read(row, number)])), formats.JSON_LINES))
    return out.counts


def _arriving_rows(schema: Schema, encoding: str) -> Iterator[InputRow] | None:
    def parsed(line: bytes) -> object:
        try:
            return parsed_json(line.decode(encoding or "utf-8"))
        except (UnicodeError, LookupError) as error:
            return error

    head = sys.stdin.buffer.readline()
    first = parsed(head)
    if not (isinstance(first, dict) and any(find_columns(tuple(first), [column]) for column in schema.required)):
        _put_back(head)
        return None
    lines = enumerate(itertools.chain([head], sys.stdin.buffer), 1)
    values = ((f"Line {number}", parsed(line)) for number, line in lines if line.strip())
    return object_rows(name_of(STDIN), values, schema, tuple(first))


def _put_back(head: bytes) -> None:
    """Make standard input a file that has `head`, and then all that the pipe still brings."""
    with temporary_file() as copy:
        copy.write(head)
        shutil.copyfileobj(sys.stdin.buffer, copy)
        copy.flush()
        os.dup2(copy.fileno(), sys.stdin.fileno())
    os.lseek(sys.stdin.fileno(), 0, os.SEEK_SET)
