"""A document as a list of segments: the smallest stretches that can be selected from it."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from lexmesh_core import limits
from lexmesh_dbs.normalize import HAN
from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_protos.v1.fitness_pb2 import Span

NO_LEAD = -1
MAX_LEADS = 6
MAX_ROW_TOKENS = 60  # A longer row is a segment for each cell.

# What stands for a value that is true, false or not known. Each language's pack has words for them.
TRUE, FALSE, NULL = "✓", "✗", "∅"

_ENCODED = re.compile(
    r"""&(?:\#\d{1,7}|\#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30}); | (?P<break><br[ ]?/?>)
    | (?<=\d{4}-\d\d-\d\d)T(?P<time>\d\d:\d\d(?::\d\d)?)(?:\.\d++)?(?P<zone>Z|[-+]\d\d:?\d\d)?""",
    re.VERBOSE,
)
# A token has fewer letters in the alphabets from Cyrillic to Khmer, and fewer still in kana and Hangul.
_TOKEN = re.compile(rf"\d{{1,3}}|[\u0400-\u17ff]{{1,4}}|[\u3040-\u30ff\uac00-\ud7af]{{1,2}}|[^\W\d_{HAN}]{{1,9}}|\S")


class Gloss(NamedTuple):
    """Characters of a text that read otherwise than they are written, as an escape does."""

    wording: str
    characters: range


Part = range | Gloss | str  # Characters of the text, or added wording, such as a cell's header.
Wording = Sequence[Part]


class Segment(NamedTuple):
    """A sentence, a heading, a line of code, or a record or one of its fields."""

    kind: pb.BlockKind
    parts: Wording
    text: str  # What the parts spell.
    tokens: int
    block: int  # The index of the first segment of its paragraph or its row.
    lead: int  # The segment that it cannot be understood without: its heading, its lead-in or its row's first cell.
    speaker: str = ""  # Whose turn it is in, if its line opens with a name.


class Field(NamedTuple):
    """A table's cell under its header, or a value under its key."""

    name: str
    sentences: Sequence[Wording]
    key: range = range(0)  # Where its name stands, if that is beside it.


class Cell(NamedTuple):
    """The value of a field, as it reads and where it stands."""

    text: str
    characters: range


class Record(NamedTuple):
    """A table's row, a JSON object or a run of `key: value` lines."""

    cells: Mapping[str, Cell]  # By the names of their fields. An empty one is left out.
    segments: range


class Table(NamedTuple):
    """Records of one kind."""

    lead: int  # The segment that brings them in, such as a caption.
    records: list[Record]


class Document:
    """A text and its segments, in the order in which they are to be read."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.segments: list[Segment] = []
        self.tables: list[Table] = []
        self.labels: list[str] = []  # The kinds of its first segments, which say what it is and are not in its text.
        self.has_broken_json = False  # That is read as text.
        self._records = self._characters = 0

    def leads(self, index: int) -> Iterator[int]:
        """Yield the segments that bring in the one at `index`, the nearest first."""
        for _ in range(MAX_LEADS):
            if (index := self.segments[index].lead) == NO_LEAD:
                return
            yield index

    @cached_property
    def table_at(self) -> dict[int, Table]:
        """The table of each segment that is a record or a part of one."""
        return {each: table for table in self.tables for record in table.records for each in record.segments}

    @cached_property
    def speakers(self) -> set[str]:
        """The names that open its lines."""
        return {segment.speaker for segment in self.segments if segment.speaker}

    def span(self, source: int, characters: range) -> Span:
        """Return `characters` as a span of the text, which is the source of that index."""
        return Span(source=source, start=characters.start, end=characters.stop, text=self.spell([characters]))

    def spell(self, parts: Iterable[Part]) -> str:
        """Return the text that `parts` stand for."""
        worded = (part.wording if isinstance(part, Gloss) else part for part in parts)
        return "".join(part if isinstance(part, str) else self.text[part.start : part.stop] for part in worded)

    def add(
        self, kind: pb.BlockKind, sentences: Iterable[Wording], lead: int, block: int | None = None, speaker: str = ""
    ) -> int:
        """Add a block, or more of `block`. Return its last segment, or `lead` if it has no text."""
        count = len(self.segments)
        for parts in sentences if kind == pb.BLOCK_CODE else map(self._decoded, sentences):
            self._characters += len(text := self.spell(parts))
            limits.check_spelt_out(self._characters)
            if tokens := count_tokens(text):
                self.segments.append(
                    Segment(kind, parts, text, tokens, count if block is None else block, lead, speaker)
                )
        return len(self.segments) - 1 if len(self.segments) > count else lead

    def add_table(self, lead: int) -> Table:
        """Add a table with no records yet."""
        self.tables.append(Table(lead, []))
        return self.tables[-1]

    def add_record(self, fields: Iterable[Field], lead: int, table: Table, *, is_named_by_lead: bool = False) -> int:
        """Add a record as a sentence, "Ferry: Aurora; Seats: 40". Return the segment that has its first field."""
        self._records += 1
        limits.check_records(self._records)
        worded, cells, count = list[list[Part]](), dict[str, Cell](), len(self.segments)
        for name, sentences, _ in fields:
            if (cell := self.cell([part for parts in sentences for part in parts])).text:
                if worded:
                    worded[-1].append("; ")
                # Models take "Minibar? No" for a denial, and often read "Minibar: no" as a mention of one.
                label = f"{name.rstrip('?')}? " if cell.text in (TRUE, FALSE) else f"{name}: "
                worded += [[label if name else "", *sentences[0]], *map(list, sentences[1:])]
                cells[f"{name} {len(cells) + 1}".strip() if name in cells else name] = cell
        whole = [part for parts in worded for part in parts]
        if count_tokens(self.spell(whole)) <= MAX_ROW_TOKENS:
            first = self.add(pb.BLOCK_CELL, [whole], lead)
        else:
            first = self.add(pb.BLOCK_CELL, worded[:1], lead)
            self.add(pb.BLOCK_CELL, worded[1:], first, block=first)
        if is_named_by_lead and lead != NO_LEAD:
            cells = {"": self.cell(self.segments[lead].parts), **cells}
        if cells:
            table.records.append(Record(cells, range(count, len(self.segments))))
        return first

    def cell(self, parts: Wording) -> Cell:
        """Return what `parts` spell, on one line, and the characters that they are from."""
        places = [part.characters if isinstance(part, Gloss) else part for part in parts if not isinstance(part, str)]
        characters = range(places[0].start, places[-1].stop) if places else range(0)
        return Cell(" ".join(self.spell(self._decoded(parts)).split()), characters)

    def _decoded(self, parts: Wording) -> Wording:
        """Return `parts` with HTML's entities and line breaks, and the times in timestamps, as people write them."""
        decoded: list[Part] = []
        for part in parts:
            if isinstance(part, range):
                start = part.start
                for found in _ENCODED.finditer(self.text, part.start, part.stop):
                    decoded += [range(start, found.start()), Gloss(_plain(found), range(*found.span()))]
                    start = found.end()
                part = range(start, part.stop)
            decoded.append(part)
        return decoded


def _plain(encoded: re.Match[str]) -> str:
    if encoded["time"]:
        zone = f" (UTC{encoded['zone'].strip('Z')})" if encoded["zone"] else ""
        return f" {encoded['time'][:5]}{encoded['time'][5:].removesuffix(':00')}{zone}"
    return " " if encoded["break"] else html.unescape(encoded[0])


def count_tokens(text: str) -> int:
    """Estimate how many tokens a model makes of `text`."""
    return len(_TOKEN.findall(text))
