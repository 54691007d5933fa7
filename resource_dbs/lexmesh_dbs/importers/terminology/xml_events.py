"""Streaming the start tags of an XML file, with their lines."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.parsers import expat

from lexmesh_core.errors import InputError
from lexmesh_dbs.tables import Input

BLOCK_BYTES = 2**16


class StartTag(NamedTuple):
    name: str
    attributes: dict[str, str]
    line: int


def start_tags(file: Input) -> Iterator[StartTag]:
    """Yield the start tags of `file`, or raise `InputError` where it is not well-formed.

    Expat loads no DTD or external entity unless it is given a handler to do so, and limits how far entities expand.
    """
    parser, stream = expat.ParserCreate(), file.rewound()
    tags: list[StartTag] = []
    parser.StartElementHandler = lambda name, values: tags.append(StartTag(name, values, parser.CurrentLineNumber))
    block = b"start"
    while block:
        block = stream.read(BLOCK_BYTES)
        try:
            parser.Parse(block, not block)
        except (expat.ExpatError, ValueError, LookupError) as error:  # The last two are about its encoding.
            cause = expat.ErrorString(error.code) if isinstance(error, expat.ExpatError) else error
            raise InputError(
                f"{file.name}, line {parser.CurrentLineNumber}: this is not sound XML ({cause}). "
                "Correct it, or export it again."
            ) from None
        yield from tags
        tags.clear()
