"""What must hold of each parser, whatever text it is given. It may refuse one with `InputError`."""

import itertools
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import NamedTuple

from hostile_texts import EVERYTHING, HTML, MARKS, NUMBER_FORMATS, QUANTITIES, RECORDS, SPACES, WORDS
from lexmesh import Client, InputError
from lexmesh.io.datasets import read_pairs
from lexmesh.io.documents import read_file
from lexmesh_core import limits
from lexmesh_dbs.packs import load_pack
from lexmesh_dbs.tables.inputs import InMemoryFile
from lexmesh_dbs.tables.number_formats import shown
from lexmesh_protos.v1.check_pb2 import Source, SourcedAnswer
from lexmesh_protos.v1.fitness_pb2 import Span
from lexmesh_protos.v1.parser_pb2 import CellText
from lexmesh_services.basic.parser.cleaning import MAX_PIECE_CHARACTERS, Cleaner
from lexmesh_services.basic.parser.quantities.cells import CellParser
from lexmesh_services.basic.parser.quantities.parser import QuantityParser
from lexmesh_services.complex.check.answer import Answer
from lexmesh_services.judges.verbatim.tokens import lines_of_code
from lexmesh_services.nlp.document import Excerpt, Place, markdown, read_document
from lexmesh_services.nlp.document.segments import Gloss

FERRY = "The ferry has 40 seats. Run `ferry book --all` to book."


def is_within(text, characters):
    return 0 <= characters.start <= characters.stop <= len(text)


def document(text):
    read = read_document(text)
    for number, segment in enumerate(read.segments):
        places = (part.characters if isinstance(part, Gloss) else part for part in segment.parts)
        assert all(is_within(text, place) for place in places if isinstance(place, range) and place)
        assert segment.lead < number
    for record in (record for table in read.tables for record in table.records):
        assert all(is_within(text, cell.characters) for cell in record.cells.values())
    excerpt = Excerpt([read], [Place(0, number) for number in range(min(len(read.segments), 100))])
    for span in excerpt.locate(Span(end=len(excerpt.text))):
        assert span.start <= span.end and text[span.start : span.end] == span.text


def blocks(text):
    """They are what spaCy is given, so each character must know its place."""
    for piece in (piece for block in markdown.blocks(text) for piece in _cleaner().pieces(text, block)):
        assert len(piece.text) == len(piece.starts) == len(piece.ends) <= MAX_PIECE_CHARACTERS
        assert list(piece.starts) == sorted(piece.starts)
        assert all(text[at] == "f" for character, at in zip(piece.text, piece.starts, strict=True) if character == "f")


def citations(text):
    sources = [Source(id="ferry.pdf", text=FERRY), Source(id="https://a.org/", text=FERRY)]
    answer = Answer(SourcedAnswer(answer=text, sources=sources), load_pack("en").phrasebook)
    assert len(answer.citations.masked) == len(answer.untagged) == len(text)
    assert all(is_within(text, line.characters) for line in answer.citations.references)


def claims(text):
    found = _client().check(text, [FERRY], question="How many seats has it?", repair=True).claims
    assert all(claim.start <= claim.end and text[claim.start : claim.end] == claim.text for claim in found)
    assert [claim.start for claim in found] == sorted(claim.start for claim in found)


def evidence(text):
    for claim in _client().check("The ferry has 40 seats. Run `ferry --all` at https://a.org/1.", [text]).claims:
        assert all(text[span.start : span.end] == span.text for span in claim.evidence)


def code(text):
    tokens = list(itertools.chain.from_iterable(lines_of_code(text)))
    assert all(0 <= before.start < before.end <= after.start for before, after in itertools.pairwise(tokens))


def quantities(text):
    for reader, cells in map(quantity_readers, ("en", "de", "zh")):
        end = 0
        for found in reader.read(text):
            assert end <= found.start < found.end <= len(text)
            assert all(reading.low <= reading.high for reading in found.readings)
            end = found.end
        assert all(each.low <= each.high for each in cells.read(CellText(text=text, name=text[::-1])).readings)


def rows(text):
    for name, header in (("a.csv", "text,hypothesis\n"), ("a.tsv", ""), ("a.jsonl", ""), ("a.json", "[")):
        with suppress(InputError):
            assert all(pair.id for pair in read_pairs(InMemoryFile(name, (header + text).encode())))


def web_page(text):
    read = read_file(InMemoryFile("a.html", f"<p>Oslo</p>{text}".encode()), "en", limits.SOURCES_CHARACTERS).text
    assert "\ufdd0" not in read or "\ufdd0" in text  # It marks a superscript until that is spelt out.


def number_format(text):
    for value in (0, -0.5, 45_000.75, 1e300):
        with suppress(OverflowError):  # It is how a date that no calendar has is refused.
            assert shown(value, text, datetime(1899, 12, 30))


class Target(NamedTuple):
    check: Callable[[str], None]
    kinds: tuple[list[str], ...]  # Of the pieces that its texts are made of.
    length: int  # Of the longest text.
    examples: int = 100  # In the quick form.


TARGETS = {
    target.check.__name__: target
    for target in (
        Target(document, EVERYTHING, limits.TEXT_CHARACTERS),
        Target(blocks, EVERYTHING, limits.TEXT_CHARACTERS),
        Target(citations, EVERYTHING, limits.ANSWER_CHARACTERS - 1_000),
        Target(claims, EVERYTHING, 5_000, examples=10),  # spaCy alone would take the time allowed on a longer one.
        Target(evidence, EVERYTHING, limits.TEXT_CHARACTERS, examples=10),
        Target(code, EVERYTHING, limits.TEXT_CHARACTERS),
        Target(quantities, (QUANTITIES, QUANTITIES, MARKS, [" "]), MAX_PIECE_CHARACTERS),
        Target(rows, (RECORDS, MARKS, SPACES, WORDS), limits.TEXT_CHARACTERS),
        Target(web_page, (HTML, HTML, MARKS, SPACES, WORDS, QUANTITIES), limits.TEXT_CHARACTERS),
        Target(number_format, (NUMBER_FORMATS,), 250),
    )
}


@cache
def _client():
    return Client(judge="rules", lang="en", cache=False)


@cache
def _cleaner():
    return Cleaner(load_pack("en").words, str.isalpha)


@cache
def quantity_readers(language):
    settings = load_pack(language).quantities
    return (reader := QuantityParser(settings)), CellParser(settings, reader)
