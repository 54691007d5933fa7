"""Reading a text into a document, with whatever it holds of Markdown, tables and JSON."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_services.nlp.document import grids, markdown
from lexmesh_services.nlp.document.boxes import MARKS, choices
from lexmesh_services.nlp.document.html_marks import html_marks
from lexmesh_services.nlp.document.json_records import Json, as_words, find_json
from lexmesh_services.nlp.document.markdown import Block
from lexmesh_services.nlp.document.segments import NO_LEAD, Document, Field, Gloss, Table, Wording, count_tokens
from lexmesh_services.nlp.document.sentences import is_open, line_ends, sentences, within_limit
from lexmesh_services.nlp.document.tables import add_grid

MAX_TITLE_TOKENS = 10
MAX_SPEAKER_WORDS = 3

_TIME = r"[\[(]?\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?[\])]?"
# It opens a field, or a speaker's turn, also as WebVTT writes it.
_KEY = re.compile(
    rf"[ \t*]*+(?:{_TIME} [*-]* ?)?(?P<voice><v )?(?P<key>[^\n:：*]{{1,40}}?)"
    rf"(?(voice)>|\**+(?: {_TIME})?\**+(?::\**[ \t]+|：))(?=\S)"
)
_LINE = re.compile(r".+\n*")

Data = Json | grids.Grid


def read_document(text: str, labels: Iterable[tuple[str, str]] = ()) -> Document:
    """Return the document that `text` is. `labels` say what it is, each with its kind: ("title", "Fares").

    Raise `InputError` if it has too many records, or they are nested too deeply.
    """
    document = Document(text)
    for kind, label in labels:
        document.labels += [kind] if document.add(pb.BLOCK_HEADING, [[label]], NO_LEAD) != NO_LEAD else []
    _Segmenter(document).read()
    return document


def find_data(document: Document) -> list[Data]:
    """Return the JSON and the tables of a text in order, without those that lie inside another or are struck out."""
    text = document.text
    text = markdown.overwritten(text, ((mark.characters, "") for mark in html_marks(text) if mark.is_hidden))
    values = list(find_json(text))
    document.has_broken_json = any(v.members is None and not text[: v.characters.start].strip() for v in values[:1])
    found: list[Data] = [value for value in values if value.members is not None]
    for find in (grids.in_html, grids.barred, grids.delimited, grids.aligned):
        found = list(_disjoint([*found, *find(_blanked(text, found))]))
    return found


def _disjoint(found: Iterable[Data]) -> Iterator[Data]:
    """Yield `found` in order. A table may run into the blanks that stand for other data, or hold it in a cell."""
    done = 0
    for data in sorted(found, key=lambda data: data.characters.start):
        if own := range(max(data.characters.start, done), data.characters.stop):
            yield data._replace(characters=own)
            done = own.stop


def _blanked(text: str, data: Iterable[Data]) -> str:
    return markdown.overwritten(text, ((each.characters, "\n\n") for each in data))


class _Segmenter:
    """Turns blocks into segments, and links each to the one that brings it in."""

    def __init__(self, document: Document) -> None:
        self._document, self._text, self._data = document, document.text, find_data(document)[::-1]
        self._prose = _blanked(self._text, reversed(self._data))
        self._blocks = markdown.blocks(self._prose)
        self._last: dict[int, int] = {}  # For each block, its last segment.
        # The latest heading, and the same or a plain line under it that serves as one.
        self._heading = self._title = NO_LEAD
        self._tables: dict[str, Table] = {}  # Of records that are lines of `key: value`, by their first key.

    def read(self) -> None:
        caption = NO_LEAD
        for _, group in itertools.groupby(enumerate(self._blocks), self._run):
            numbers, blocks = zip(*group, strict=True)
            self._add_data(blocks[0].extent.stop, caption)
            last = self._add_blocks(blocks, is_last=numbers[-1] == len(self._blocks) - 1 and not self._data)
            self._last.update(dict.fromkeys(numbers, last))
            caption = caption if blocks[0].kind == pb.BLOCK_CODE else last
        self._add_data(len(self._text), caption)

    def _run(self, numbered: tuple[int, Block]) -> object:
        """Return what the items of one list have in common if they are fields. Any other block stands alone."""
        number, block = numbered
        is_field = block.kind == pb.BLOCK_ITEM and self._keys(block, block.extent)
        return (block.lead,) if is_field and is_open(self._text[block.extent.start : block.extent.stop]) else number

    def _add_data(self, before: int, caption: int) -> None:
        while self._data and self._data[-1].characters.start < before:
            data, lead = self._data.pop(), self._title if caption == NO_LEAD else caption
            if isinstance(data, Json):
                data.add_to(self._document, lead)
            else:
                add_grid(self._document, data, lead)

    def _add_blocks(self, blocks: Sequence[Block], *, is_last: bool) -> int:
        """Add a block, or items that are fields. Return the last segment."""
        document, block, whole = self._document, blocks[0], blocks[0].extent
        lead = self._last.get(block.lead, self._title)
        if block.kind == pb.BLOCK_HEADING:
            parent = self._last.get(block.lead, NO_LEAD)
            self._heading = self._title = document.add(block.kind, self._cut(block, whole), parent)
            return self._title
        if block.kind == pb.BLOCK_CODE:
            lines = (
                range(*line.span()) for line in _LINE.finditer(self._prose, whole.start, whole.stop) if line[0].strip()
            )
            return document.add(block.kind, ([part] for line in lines for part in within_limit(self._text, line)), lead)
        if block.kind == pb.BLOCK_ITEM:
            return self._add_lines([(each, each.extent) for each in blocks], lead)
        keys = self._keys(block, whole)
        first_line = range(whole.start, keys[0].start() if keys else min([whole.stop, *line_ends(self._text, whole)]))
        if self._is_title(first_line) and (first_line != whole or not is_last):
            self._title = document.add(pb.BLOCK_HEADING, self._cut(block, first_line), self._heading)
            whole = range(first_line.stop, whole.stop)
        for start, stop in itertools.pairwise([whole.start, *self._ends_of_fields(keys, whole), whole.stop]):
            last = self._add_lines([(block._replace(kind=pb.BLOCK_PARAGRAPH), range(start, stop))], self._title)
        return last

    def _ends_of_fields(self, keys: Sequence[re.Match[str]], stretch: range) -> Iterator[int]:
        """Yield where sentences follow a line such as "Price: $5". They are not its value, nor words of "Price"."""
        for start, stop in itertools.pairwise([*(key.start() for key in keys), stretch.stop]):
            for end in line_ends(self._text, range(start, stop))[:1]:
                if is_open(self._text[start:end]) and not is_open(self._text[end:stop]):
                    yield end

    def _is_title(self, line: range) -> bool:
        wording = self._text[line.start : line.stop].strip()
        is_short = "\n" not in wording and 0 < count_tokens(wording) <= MAX_TITLE_TOKENS
        return is_short and is_open(wording) and len(list(choices(self._text, line))) == 1

    def _keys(self, block: Block, stretch: range) -> list[re.Match[str]]:
        """Return the keys that open the lines of `stretch`, if most have one or the first is a speaker's name."""
        lines = list(_LINE.finditer(self._text, stretch.start, stretch.stop))
        keys = [key for line in lines if (key := _KEY.match(self._text, *line.span()))]
        if len(keys) > max((len(lines) - 1) / 2, block.kind != pb.BLOCK_ITEM):
            return keys
        names = [key for key in keys if len(key["key"].split()) <= MAX_SPEAKER_WORDS]
        return [key for key in names if key["key"].istitle() or key["key"].upper() == key["key"]]

    def _add_lines(self, stretches: Sequence[tuple[Block, range]], lead: int) -> int:
        """Add running text, records or a speaker's turns, whichever the lines are. Return the last segment."""
        last, fields, spoken = lead, list[Field](), 0
        for block, stretch in stretches:
            keys = self._keys(block, stretch)
            ends = [*(key.start() for key in keys), stretch.stop]
            last = self._document.add(block.kind, self._cut(block, range(stretch.start, ends[0])), lead)
            for key, end in zip(keys, ends[1:], strict=True):
                value = self._text[key.end() : end].rstrip()
                spoken += not is_open(value)
                characters = range(key.end(), key.end() + len(value))
                said = [[Gloss(MARKS[value], characters)]] if value in MARKS else self._cut(block, characters)
                fields.append(Field(key["key"].strip(), said, range(*key.span("key"))))
        if len(fields) > max(2 * spoken, 1):
            return self._add_records(fields, lead)
        for name, sentences_said, key_characters in fields:  # Each sentence keeps its speaker, wherever it is taken.
            named = ([name if n else key_characters, ": ", *each] for n, each in enumerate(sentences_said))
            last = self._document.add(stretches[0][0].kind, named, lead, speaker=name)
        return last

    def _add_records(self, fields: Sequence[Field], lead: int) -> int:
        """Add `fields` as records, each of which starts with the same key. What brings one in is its name."""
        document = self._document
        if fields[0].name not in self._tables:
            self._tables[fields[0].name] = document.add_table(lead)
        starts = [number for number, field in enumerate(fields) if field.name == fields[0].name]
        for start, stop in itertools.pairwise([*starts, len(fields)]):
            worded = [field._replace(name=as_words(field.name)) for field in fields[start:stop]]
            last = document.add_record(worded, lead, self._tables[fields[0].name], is_named_by_lead=True)
        return last

    def _cut(self, block: Block, stretch: range) -> list[Wording]:
        """Return the sentences of a `stretch` of `block`, without Markdown's marks."""
        return list(self._sentences(block, stretch))

    def _sentences(self, block: Block, stretch: range) -> Iterator[Wording]:
        for characters, mark in choices(self._text, stretch):
            for sentence in sentences(self._text, characters):
                bare = self._text[sentence.start : sentence.stop].rstrip(" \t\r\n.:。") if mark else None
                parts = list(markdown.clipped(block.spans, sentence[: None if bare is None else len(bare)]))
                yield [*parts, f"? {mark}. "] if mark and parts else parts
