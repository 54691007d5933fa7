"""Pairs as callers give them: checking them, and cutting them into batches."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from lexmesh.results import Failure, Id, Verdict
from lexmesh_core import limits
from lexmesh_core.errors import InputError
from lexmesh_core.limits import check_language
from lexmesh_protos.v1 import transformation_pb2

# Large enough to spread the cost of a call, small enough for the slowest judge to answer in seconds.
BATCH_PAIRS = 100
BATCH_CHARACTERS = 50_000


class Pair(NamedTuple):
    """A text and a hypothesis to judge."""

    text: str
    hypothesis: str
    id: Id | None = None
    label: str | None = None  # The gold label, as its file spells it.
    lang: str | None = None  # Its language, where that is not the client's.


Row = Pair | Failure | tuple[str, str] | Mapping[str, Any]


def verdict_of(result: Verdict | Failure) -> Verdict:
    """Return `result` if it is a verdict, and raise `InputError` if it is a failure."""
    if isinstance(result, Failure):
        raise InputError(f"Pair {result.id}: {result.error}")
    return result


def batches_of(rows: Iterable[Row]) -> Iterator[list[Pair | Failure]]:
    """Check `rows`, and yield them in batches of one call each. Every way of running a job cuts them alike."""
    return limits.batches(map(checked_row, rows), _size, BATCH_CHARACTERS, BATCH_PAIRS)


def message_of(pair: Pair) -> transformation_pb2.Pair:
    """Return `pair` as a protobuf message."""
    return transformation_pb2.Pair(text=pair.text, hypothesis=pair.hypothesis)


def _size(row: Pair | Failure) -> int:
    return len(row.text) + len(row.hypothesis) if isinstance(row, Pair) else 0


def checked_row(row: Row) -> Pair | Failure:
    """Return `row` as a `Pair`, or a `Failure` if it is invalid."""
    if isinstance(row, Failure):
        return row
    if isinstance(row, Mapping):
        pair = Pair(row.get("text", ""), row.get("hypothesis", ""), row.get("id"), lang=row.get("lang"))
    else:
        try:
            pair = Pair(*row)
        except TypeError:
            return Failure(None, "The row is not a pair. Give a text and a hypothesis, as a tuple or a mapping.")
    try:
        limits.check_pair(pair.text, pair.hypothesis)
        if pair.lang:
            check_language(pair.lang)
    except InputError as error:
        return Failure(pair.id, str(error))
    return pair
