"""Finding JSON in a text, or the like as Python prints it, and reading it as records with the offset of every value."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from lexmesh_core import limits
from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_services.nlp.document.segments import FALSE, NULL, TRUE, Document, Field, Gloss, Part, Table, Wording
from lexmesh_services.nlp.document.sentences import sentences

MAX_NAME_CHARACTERS = 100

_MARKS = {"true": TRUE, "false": FALSE, "null": NULL, "none": NULL, "nan": NULL}
_SCALAR = re.compile(rf"""["'].+|-?\d[\d.]*(?:e[-+]?\d+)?|{"|".join(_MARKS)}""", re.IGNORECASE | re.DOTALL)
# An object or an array of them may follow a colon. An array of strings only counts at the start of a line.
_START = re.compile(
    r"""(?:^|(?<=:))[ \t\ufeff]*+(?=(?:\[\s*+){0,99}+\{\s*+["'])|^[ \t\ufeff]*+(?=(?:\[\s*+){1,99}+["'\[])""",
    re.MULTILINE,
)
_TOKEN = re.compile(r"""[\s,]*+("(?:[^"\\]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|[\[\]{}]|[^\s\[\]{},:]++)\s*+:?""", re.DOTALL)
_ESCAPES = re.compile(r"""(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+|\\'""")
_WORD_BOUNDARY = re.compile(r"_|(?<=[a-z])(?=[A-Z][a-z]{2})")
# Among German words 2.125 is a whole number, and 2.1250 is not.
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_NEXT_LINE = re.compile(r"[ \t\r]*\n\s*(?=\{)")

Token: TypeAlias = re.Match[str]
Members: TypeAlias = list[tuple[Token | None, "Value"]]  # Those of an array have no key.
Value: TypeAlias = Token | Members


class Json(NamedTuple):
    """A JSON value in a text, or several lines of them."""

    characters: range
    members: Members | None  # None if it is malformed or cut off.

    def add_to(self, document: Document, lead: int) -> None:
        _add(document, self.members or [], lead, document.add_table(lead))


def find_json(text: str) -> Iterator[Json]:
    """Yield the objects and arrays of `text`, in order."""
    parser = _Parser(text)
    while start := _START.search(text, parser.position):
        parser.position = start.end()
        try:
            values = [parser.value(parser.token(), 1)]
            while _NEXT_LINE.match(text, parser.position):
                values.append(parser.value(parser.token(), 1))
        except ValueError:
            yield Json(range(start.end(), parser.position), None)
        else:
            lines: Members = [(None, value) for value in values]
            members = values[0] if len(values) == 1 and isinstance(values[0], list) else lines
            yield Json(range(start.end(), parser.position), members)


class _Parser:
    """Reads values from a position on. The standard library's parser would not say where they stand."""

    def __init__(self, text: str) -> None:
        self._text, self._containers, self.position = text, 0, 0

    def token(self) -> Token:
        if not (token := _TOKEN.match(self._text, self.position)):
            raise ValueError("It is cut off.")
        self.position = token.end(0 if token[0].endswith(":") else 1)
        return token

    def value(self, first: Token, depth: int) -> Value:
        if first[1] not in ("{", "["):
            if not _SCALAR.fullmatch(first[1]) or first[0].endswith(":"):
                raise ValueError("It is no value.")
            return first
        self._containers += 1
        limits.check_records(self._containers, depth=depth)
        members: Members = []
        while (token := self.token())[1] != ("}" if first[1] == "{" else "]"):
            if first[1] == "[":
                members.append((None, self.value(token, depth + 1)))
            elif token[0].endswith(":"):
                members.append((token, self.value(self.token(), depth + 1)))
            else:
                raise ValueError("It is no key.")
        return members


def _add(document: Document, members: Members, lead: int, table: Table, header: Members | None = None) -> None:
    """Add the members of one object or array: as rows if they are alike, or else the plain ones as one record."""
    if rows := _rows(members, header):
        for row in rows:
            _add_object(document, row, lead, table)
    else:
        _add_object(document, [(_name(key), key, value) for key, value in members], lead, table)


Named: TypeAlias = list[tuple[str, Token | None, Value]]


def _add_object(document: Document, named: Named, lead: int, table: Table) -> None:
    """Add the plain members as one record, and after it each nested one under its key."""
    plain = [Field(name, list(_sentences(value))) for name, _, value in named if not isinstance(value, list)]
    lead = document.add_record(plain, lead, table) if plain else lead
    last = None
    for name, key, value in named:
        if isinstance(value, list):
            heading = document.add(pb.BLOCK_HEADING, [[Gloss(name, range(*key.span(1)))]] if key else [], lead)
            _add(document, value, heading, document.add_table(heading), header=last if key else None)
            last = value


def _rows(members: Members, header: Members | None) -> list[Named]:
    """Return the rows of a table in any of its usual shapes: objects, columns, or arrays under a header.

    The header is the first of them, or else the array before. A row takes in its own objects, which could otherwise be
    read as its neighbour's.
    """
    nested = [(key, value) for key, value in members if isinstance(value, list) and value]
    if len(nested) < max(len(members), 2):
        return []
    shapes = {tuple(_name(inner) for inner, _ in value) for _, value in nested}
    if all(map(all, shapes)) and (len(shapes) == 1 or not nested[0][0]):
        return [[*([("", None, key)] if key else []), *_flattened(value, "")] for key, value in nested]
    if len(shapes) > 1 or any(inner or isinstance(cell, list) for _, value in nested for inner, cell in value):
        return []
    keys, arrays = [key for key, _ in nested], [[cell for _, cell in value] for _, value in nested]
    if keys[0]:
        arrays = list(map(list, zip(*arrays, strict=True)))
    elif header and len(header) == len(arrays[0]):
        keys = [None if isinstance(name, list) else name for _, name in header]
    else:
        keys = [None if isinstance(name, list) else name for name in arrays.pop(0)]
    is_table = any(map(_is_number, arrays[0])) and not any(map(_is_number, keys))
    return [[(_name(key), key, cell) for key, cell in zip(keys, row, strict=True)] for row in arrays if is_table]


def _is_number(value: Value | None) -> bool:
    return isinstance(value, re.Match) and value[1][-1].isdigit()


def _flattened(members: Members, path: str) -> Iterator[tuple[str, Token | None, Value]]:
    for key, value in members:
        name = f"{path} {_name(key)}".strip()[-MAX_NAME_CHARACTERS:]
        if key and isinstance(value, list) and all(inner for inner, _ in value):
            yield from _flattened(value, name)
        else:
            yield name, key, value


def _name(key: Token | None) -> str:
    return as_words(_ESCAPES.sub(lambda escapes: _decoded(escapes[0]), key[1].strip("\"'"))) if key else ""


def as_words(name: str) -> str:
    """Return the name of a field with spaces between its words: "seat count" for "seat_count"."""
    return " ".join(_WORD_BOUNDARY.sub(" ", name).split())


def _sentences(value: Token) -> Iterator[Wording]:
    if mark := _MARKS.get(value[1].lower()):
        yield [Gloss(mark, range(*value.span(1)))]
    elif _LIKE_THOUSANDS.fullmatch(value[1]):
        yield [Gloss(f"{value[1]}0", range(*value.span(1)))]
    elif value[1][0] not in "\"'":
        yield [range(*value.span(1))]
    else:
        inside = range(value.start(1) + 1, value.end(1) - 1)
        yield from (list(_unescaped(value.string, sentence)) for sentence in sentences(value.string, inside))


def _unescaped(text: str, stretch: range) -> Iterator[Part]:
    start = stretch.start
    for escapes in _ESCAPES.finditer(text, stretch.start, stretch.stop):
        yield from (range(start, escapes.start()), Gloss(_decoded(escapes[0]), range(*escapes.span())))
        start = escapes.end()
    yield range(start, stretch.stop)


def _decoded(escapes: str) -> str:
    """Return what a run of escapes stands for, as one line of valid Unicode."""
    decoded = "'" if escapes == r"\'" else json.loads(f'"{escapes}"')
    return re.sub(r"\s+", " ", decoded).encode(errors="replace").decode()
