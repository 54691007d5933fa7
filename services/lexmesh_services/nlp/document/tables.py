"""Making records of a table's rows, each cell under its header."""

import itertools
import re
from collections.abc import Sequence

from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_services.nlp.document import boxes, markdown
from lexmesh_services.nlp.document.grids import Grid, Row
from lexmesh_services.nlp.document.json_records import as_words
from lexmesh_services.nlp.document.segments import Document, Field, Gloss, Wording
from lexmesh_services.nlp.document.sentences import sentences

# Accounts are set with a currency or a percent sign in a cell of its own, and with empty cells between the columns.
_OPENING, _CLOSING = ("$", "€", "£", "¥"), ("%", ")", ")%")


def add_grid(document: Document, grid: Grid, lead: int) -> None:
    """Add the rows of `grid` as records. A header with no row under it is one itself."""
    lead = document.add(pb.BLOCK_HEADING, _wording(document.text, grid.caption), lead)
    rows = [[_trimmed(document.text, cell) for cell in row] for row in grid.rows]
    is_spaced_out = any(_is_parted(document.text, *pair) for row in rows for pair in itertools.pairwise(row))
    is_spaced_out &= not grid.is_delimited
    if is_spaced_out:
        rows = [_closed_up(document.text, row) for row in rows if any(row)]
        while len(rows) > 1 and len(rows[0]) < 2:  # It stands over all the columns.
            lead = document.add(pb.BLOCK_HEADING, _wording(document.text, rows.pop(0)[0]), lead)
    headers, body = (rows[: grid.header_rows], rows[grid.header_rows :]) if len(rows) > grid.header_rows else ([], rows)
    names = [_name(document, column) for column in zip(*headers, strict=False)]
    table, section = document.add_table(lead), lead
    for row in body:
        if len(set(row)) == 1 < len(names) and (is_spaced_out or len(row) > 1):
            section = document.add(pb.BLOCK_HEADING, _wording(document.text, row[0]), lead)
            continue
        if is_spaced_out and all(document.text[cell.start : cell.stop].isdigit() for cell in row):  # A new header.
            names, table = [_name(document, [cell]) for cell in row], document.add_table(lead)
            continue
        named = [*names[: len(row)], *[""] * len(row)]
        if is_spaced_out:  # Only the figures are sure to be under their headers, counted from the right.
            named = ["", *names[len(names) - len(row) + 1 :]] if len(row) <= len(names) + 1 else [""] * len(row)
        wordings = (_wording(document.text, cell, is_plain=grid.is_delimited) for cell in row)
        document.add_record(map(Field, named, wordings), section, table)


def _trimmed(text: str, cell: range) -> range:
    written = text[cell.start : cell.stop]
    start = cell.stop - len(written.lstrip(" \t\r\n\xa0\u200b"))
    return range(start, max(start, cell.start + len(written.rstrip(" \t\r\n\xa0\u200b"))))


def _is_parted(text: str, first: range, second: range) -> bool:
    """Tell whether two cells are a figure and its sign."""
    before, after = text[first.start : first.stop], text[second.start : second.stop]
    return (before in _OPENING and after.lstrip("( -")[:1].isdigit()) or (before[-1:].isdigit() and after in _CLOSING)


def _closed_up(text: str, row: Row) -> Row:
    cells = Row()
    for cell in filter(None, row):
        is_joined = cells and _is_parted(text, cells[-1], cell)
        cells.append(range(cells.pop().start, cell.stop) if is_joined else cell)
    return cells


def _name(document: Document, headers: Sequence[range]) -> str:
    parts = ([part for parts in _wording(document.text, cell) for part in parts] for cell in dict.fromkeys(headers))
    return as_words(" ".join(document.cell(each).text for each in parts))


def _wording(text: str, cell: range, *, is_plain: bool = False) -> list[Wording]:
    """Return the sentences of a cell, without Markdown's marks or the bars of the cells that were joined into it."""
    written = text[cell.start : cell.stop]
    if written in boxes.MARKS:
        return [[Gloss(boxes.MARKS[written], cell)]]
    if is_plain or not re.search(r"[*_`<|]|\]\(|~~", written):
        return [[sentence] for sentence in sentences(text, cell)]
    if "|" in written.replace("\\|", ""):
        return [[Gloss(re.sub(r"[\s\u200b|]", "", written), cell)]]
    found: list[Wording] = [
        [*markdown.clipped(block.spans, sentence), " " if sentence.stop == block.extent.stop < cell.stop else ""]
        for block in markdown.inline(text, cell)
        for sentence in sentences(text, range(max(block.extent.start, cell.start), block.extent.stop))
    ]
    return [*found[:-1], *(last[:-1] for last in found[-1:])]
