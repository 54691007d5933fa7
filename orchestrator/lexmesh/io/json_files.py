"""Rows in JSON Lines, and in JSON: a list of objects, alone or under some key."""

import itertools
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from functools import lru_cache, partial
from typing import IO, Any

import ijson

from lexmesh.io.fields import InputRow, ReadOptions, Schema
from lexmesh_core.errors import InputError
from lexmesh_dbs.tables import Input, check_unambiguous, find_columns
from lexmesh_dbs.tables.inputs import MAX_LINE_CHARACTERS

SAMPLE_EVENTS = 20_000  # The first row is looked for among these.
FIRST_LINE_CHARACTERS = 2_000_000  # A longer line is taken for a whole document.
READ_CHARACTERS = 2**18  # The parser scans an unfinished value again after each read.
MAX_DEPTH = 200
MAX_KEY_CHARACTERS = 10_000
MAX_DIGITS = 4_000  # Python refuses a longer integer, and ijson's parser in C then crashes the process.

_TOO_MANY_DIGITS = re.compile(rf"(?<!\d)\d{{{MAX_DIGITS + 1}}}")
_NESTING = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}

Keys = tuple[str, ...]
Event = tuple[str, str, Any]  # A path such as "data.item", a kind and a value.
IsRow = Callable[[Keys], bool]


def json_rows(file: Input, schema: Schema, options: ReadOptions) -> Iterator[InputRow]:
    """Yield the rows of a JSON or JSON Lines file."""
    columns = schema.columns

    @lru_cache(maxsize=100)
    def is_row(keys: Keys) -> bool:
        return bool(find_columns(keys, columns))

    path = _path_of_rows(file, is_row)
    rows = partial(json_lines, file) if path is None else partial(_items, file, path, is_row)
    first = next((tuple(row) for _, row in rows() if isinstance(row, dict) and is_row(tuple(row))), ())
    if not first:
        place, row = next(rows(), ("", None))
        if isinstance(row, Exception):
            raise InputError(f"{file.name} is neither JSON nor JSON Lines. {place}: {row}. Mend the file there.")
        if place:
            raise schema.missing_columns_error(file.name)
    yield from object_rows(file.name, rows(), schema, first)


def object_rows(name: str, rows: Iterable[tuple[str, Any]], schema: Schema, first: Keys) -> Iterator[InputRow]:
    """Yield a row for each place and parsed value of the file `name`, whose first sound row has the keys `first`."""
    columns = schema.columns
    # Where the file has a "premise", a row that lacks one must not be judged by its "context".
    lenient = [
        column._replace(required=False, fallbacks=() if column.has_usual_heading(first) else column.fallbacks)
        for column in columns
    ]

    @lru_cache(maxsize=100)
    def chosen(keys: Keys) -> dict[str, str]:
        check_unambiguous(name, keys, columns)
        return {column: keys[at] for column, at in find_columns(keys, lenient).items()}

    for place, row in rows:
        if isinstance(row, dict):
            yield InputRow(place, {column: row[key] for column, key in chosen(tuple(row)).items()}, "", row)
        else:
            fault = f"It is not JSON ({row})." if isinstance(row, Exception) else "It is not a JSON object."
            keys = ", ".join(f'"{column.exact or column.name}": …' for column in schema.required)
            yield InputRow(place, {}, f"{fault} Write {{{keys}}}.", {})


def parsed_json(line: str) -> Any:
    """Return the value in `line`. If it is not JSON, return the exception instead of raising it."""
    try:
        bare = line.lstrip("\ufeff").rstrip().removesuffix(",")  # As joined files and lines cut from a list have.
        return json.loads(bare, parse_constant=lambda _: None)  # pandas writes NaN for nothing.
    except (ValueError, RecursionError) as error:
        return error


def json_lines(file: Input) -> Iterator[tuple[str, Any]]:
    """Yield the place, such as "Line 7", and the `parsed_json` of each line that is not blank."""
    with file.text() as lines:
        yield from ((f"Line {number}", parsed_json(line)) for number, line in enumerate(lines, 1) if line.strip())


def _path_of_rows(file: Input, is_row: IsRow) -> str | None:
    """Return the ijson path at which a document keeps its rows, or None for JSON Lines."""
    with file.text() as text:
        first = next(filter(str.strip, iter(lambda: text.readline(FIRST_LINE_CHARACTERS), "")), "").strip()
    if isinstance(row := parsed_json(first), dict) and is_row(tuple(row)):
        return None
    with file.text() as text, suppress(ijson.JSONError, InvalidOperation):
        for path, _, keys in _with_keys(itertools.islice(_events(text), SAMPLE_EVENTS)):
            if isinstance(keys, tuple) and is_row(keys):
                return path if path or not isinstance(row, dict) else None
    return "item" if first.startswith("[") else "" if first == "{" else None


def _items(file: Input, path: str, is_row: IsRow) -> Iterator[tuple[str, Any]]:
    def watched(events: Iterator[Event]) -> Iterator[Event]:
        for at, kind, value in _with_keys(events):
            if kind == "end_map" and path and not f"{at}.".startswith(f"{path}.") and is_row(value):
                raise InputError(f"{file.name} has rows at both {path!r} and {at!r}. Keep one list of them.")
            yield at, kind, float(value) if isinstance(value, Decimal) else value

    with file.text() as text:
        try:
            for number, row in enumerate(ijson.items(watched(_events(text)), path), 1):
                yield f"Item {number}", row
        except ijson.JSONError as error:
            cause = " ".join(str(error).split()).removesuffix("(right here) ------^").strip()
            raise InputError(f"{file.name} is not sound JSON: {cause}. Mend the file there.") from error
        except InvalidOperation as error:
            raise InputError(f"{file.name} has a number with too large an exponent. Put it in quotes.") from error


def _with_keys(events: Iterator[Event]) -> Iterator[Event]:
    """Yield the events, with an object's keys as the value of its end event."""
    open_objects: list[list[str]] = []
    for path, kind, value in events:
        if kind == "start_map":
            open_objects.append([])
        elif kind == "map_key":
            open_objects[-1].append(value)
        yield path, kind, tuple(open_objects.pop()) if kind == "end_map" else value


def _events(text: IO[str]) -> Iterator[Event]:
    """Return the events of a document. Each holds its whole path, so depth and the length of keys are bounded."""
    pending, tail = 0, ""  # How many characters were read since the last event, and the end of the last piece.

    class Utf8:  # All that ijson takes.
        def read(self, size: int) -> bytes:
            nonlocal pending, tail
            if (pending := pending + len(piece := text.read(size))) > MAX_LINE_CHARACTERS:
                raise ijson.JSONError(f"a value has over {MAX_LINE_CHARACTERS:,} characters")
            if _TOO_MANY_DIGITS.search(tail := tail[-MAX_DIGITS:] + piece):
                raise ijson.JSONError(f"it has over {MAX_DIGITS:,} digits in a row")
            return piece.encode()

    def bounded() -> Iterator[tuple[str, Any]]:
        nonlocal pending
        depth = 0
        for kind, value in ijson.basic_parse(Utf8(), multiple_values=True, buf_size=READ_CHARACTERS):
            pending, depth = 0, depth + _NESTING.get(kind, 0)
            if depth > MAX_DEPTH:
                raise ijson.JSONError(f"it is nested more than {MAX_DEPTH} levels deep")
            if kind == "map_key" and len(value) > MAX_KEY_CHARACTERS:
                raise ijson.JSONError(f"a key has over {MAX_KEY_CHARACTERS:,} characters")
            yield kind, value

    events: Iterator[Event] = ijson.parse(bounded())
    return events
