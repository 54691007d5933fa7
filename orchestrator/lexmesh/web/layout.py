"""The tables and the code in a text, so that a page can show each as what it is."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from lexmesh_core.errors import InputError
from lexmesh_services.nlp.document import grids
from lexmesh_services.nlp.document.json_records import find_json

_FENCED = re.compile(
    r"^[ \t]*(?P<fence>`{3,}+|~{3,}+)[^\n`]*+\n(?P<code>.*?)(?:\n?^[ \t]*(?P=fence)[ \t\r]*$\n?|\Z)",
    re.MULTILINE | re.DOTALL,
)


class Block(NamedTuple):
    """A stretch of a text that is shown in one way."""

    kind: Literal["prose", "code", "table"]
    characters: range  # Of code, without its fences.
    rows: Sequence[Sequence[range]] = ()  # The characters of each cell.
    header_rows: int = 0


def layout(text: str) -> list[Block]:
    """Return the blocks of `text` in order. Its tables are those that the judge reads as records."""
    blocks, done = [], 0
    for whole, block in sorted(_set_apart(text), key=lambda found: (found[0].start, -found[0].stop)):
        if whole.start >= done:
            blocks += [Block("prose", range(done, whole.start)), block]
            done = whole.stop
    blocks.append(Block("prose", range(done, len(text))))
    return [block for block in blocks if text[block.characters.start : block.characters.stop].strip()]


def _set_apart(text: str) -> Iterator[tuple[range, Block]]:
    """Yield each piece of code, JSON value and table, with all the characters that it takes up."""
    for fenced in _FENCED.finditer(text):
        yield range(*fenced.span()), Block("code", range(*fenced.span("code")))
    with suppress(InputError):  # Too many records. They are shown as they are written.
        for value in find_json(text):
            if (
                value.members
                and not text[text.rfind("\n", 0, value.characters.start) + 1 : value.characters.start].strip()
            ):
                yield value.characters, Block("code", value.characters)
        for grid in (*grids.in_html(text), *grids.barred(text), *grids.delimited(text)):
            if grid.caption:
                yield range(grid.characters.start, grid.caption.stop), Block("prose", grid.caption)
            whole = range(max(grid.characters.start, grid.caption.stop), grid.characters.stop)
            rows = [[_trimmed(text, cell) for cell in row] for row in grid.rows]
            yield whole, Block("table", whole, rows, grid.header_rows)


def _trimmed(text: str, cell: range) -> range:
    written = text[cell.start : cell.stop]
    start = cell.stop - len(written.lstrip())
    return range(start, max(start, cell.start + len(written.rstrip())))
