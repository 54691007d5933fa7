"""Checking the rows that a caller gives, and cutting them into batches."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from lexmesh.pairs import Labelled, Pair, labelled
from lexmesh.readers import ReadOptions, Source, read_whole
from lexmesh.results import Failure, Verdict
from lexmesh_dbs.errors import InputError
from lexmesh_dbs.packs import check_code
from lexmesh_dbs.progress import say
from lexmesh_protos.v1 import transformation_pb2
from lexmesh_services import limits

# Large enough to spread the cost of a call, small enough for the slowest judge to answer in seconds.
BATCH_PAIRS = 100
BATCH_CHARACTERS = 50_000

Row = Pair | Failure | tuple[str, str] | Mapping[str, Any]


def verdict_of(result: Verdict | Failure) -> Verdict:
    if isinstance(result, Failure):
        raise InputError(f"Pair {result.id}: {result.error}")
    return result


def batches_of(rows: Iterable[Row]) -> Iterator[list[Pair | Failure]]:
    """Checked rows, a call's worth at a time. Every way of running a job cuts them alike."""
    return limits.batches(map(checked_row, rows), _size, BATCH_CHARACTERS, BATCH_PAIRS)


def message_of(pair: Pair) -> transformation_pb2.Pair:
    return transformation_pb2.Pair(text=pair.text, hypothesis=pair.hypothesis)


def _size(row: Pair | Failure) -> int:
    return len(row.text) + len(row.hypothesis) if isinstance(row, Pair) else 0


def checked_row(row: Row) -> Pair | Failure:
    if isinstance(row, Failure):
        return row
    if isinstance(row, Mapping):
        pair = Pair(row.get("text", ""), row.get("hypothesis", ""), row.get("id"), lang=row.get("lang"))
    else:
        pair = Pair(*row)
    try:
        limits.check_pair(pair.text, pair.hypothesis)
        if pair.lang:
            check_code(pair.lang)
    except InputError as error:
        return Failure(pair.id, str(error))
    return pair


def read_labelled(source: Source | Sequence[Pair], reading: ReadOptions | None) -> Labelled:
    reading = reading or ReadOptions()
    pairs = read_whole(source, reading) if isinstance(source, str | os.PathLike) else source
    if not pairs:
        raise InputError("There are no pairs. Give at least one.")
    for row in map(checked_row, pairs):
        if isinstance(row, Failure):
            raise InputError(f"Pair {row.id}: {row.error}")
    read = labelled(pairs, reading.labels, reading.label_map)
    say(read.note)
    return read
