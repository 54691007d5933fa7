"""Finding the tables of a text that are drawn with bars, delimited as CSV is, lined up, or written in HTML."""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lexmesh_core import limits
from lexmesh_core.errors import InputError

MAX_SPAN = 50  # Of one cell, in columns or rows.
SPARE_CELLS = 10_000
MAX_HEADER_WORDS = 8
MIN_ALIGNED = 3  # Lines, and cells in each. Fewer may line up by chance.

Row = list[range]  # The characters of each cell.

_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n|\Z)")
_RULE = re.compile(r"[ \t>|:+]*+[-=][-=|:+ \t]*+\s*")
_BAR = re.compile(r"(?<!\\)\|")
_FIELDS = {
    mark: re.compile(rf' *+(?:"(?P<quoted>(?:[^"]|"")*+)" *+|(?P<bare>[^{mark}\r\n]*+))(?P<end>[{mark}\n]|\r\n?|\Z)')
    for mark in "\t,;"
}
_WORD, _SPACED_CELL = re.compile(r"\S+"), re.compile(r"\S++(?: \S++)*+")
_COUNT = re.compile(r"\d{1,3}")  # A line that has one is a row, as those of `ls -l` are.
_NO_HEADER = re.compile(r"[=`{}]|^[^(]*\)|\d,\d{3}(?!\d)|[.!?:]$")  # It is code, or a sentence.
_TAG = re.compile(r"<(?P<name>/?(?:table|caption|tr|td|th))(?P<attributes>\s[^<>]{0,500})?>", re.IGNORECASE)
_SPANS = {name: re.compile(rf"{name}span\W{{1,3}}(\d{{1,3}})", re.IGNORECASE) for name in ("col", "row")}


class Grid(NamedTuple):
    """The cells of a table. Its first rows are its header."""

    characters: range
    rows: list[Row]
    header_rows: int = 1
    caption: range = range(0)
    is_delimited: bool = False  # Its cells are then plain text, and not Markdown.


def barred(text: str) -> Iterator[Grid]:
    """Yield the runs of lines that are rows between bars, with or without a rule under the first."""
    lines = _LINE.finditer(text) if "|" in text else iter(())
    for is_barred, group in itertools.groupby(lines, lambda line: "|" in line[0] or "-+-" in line[0]):
        run = list(group) if is_barred else []
        limits.check_records(len(run) - 2)
        rules = [number for number, line in enumerate(run) if _RULE.fullmatch(line[0]) and "--" in line[0]]
        if rules[:1] > [1]:  # The lines before its header only happen to have a bar.
            run = run if _is_closed(run[0][0]) else run[rules[0] - 1 :]
        elif not rules:
            run = list(itertools.takewhile(lambda line: _is_closed(line[0]), run))
        if len(run) > 1 and (rows := [_cells(line) for line in run if not _is_rule(line[0])]):
            yield Grid(range(run[0].start(), run[-1].end()), rows)


def _is_rule(line: str) -> bool:
    return bool(_RULE.fullmatch(line)) and any(mark in line for mark in ("--", ":-", "-:", "|-", "=="))


def _is_closed(line: str) -> bool:
    return line.lstrip(" \t>").startswith("|") and line.rstrip().endswith("|")


def _cells(line: re.Match[str]) -> Row:
    text, (start, stop) = line.string, line.span()
    edges = [start - 1, *(bar.start() for bar in _BAR.finditer(text, start, stop)), stop]
    cells = [range(before + 1, after) for before, after in itertools.pairwise(edges)]
    is_open = [bool(text[cell.start : cell.stop].strip(" \t\r\n>")) for cell in (cells[0], cells[-1])]
    return cells[0 if is_open[0] else 1 : len(cells) if is_open[1] else -1]


def delimited(text: str) -> Iterator[Grid]:
    """Yield the paragraphs that are CSV or the like, perhaps after one line of title."""
    done, lines_of_paragraph = 0, 0
    for line in _LINE.finditer(text):
        is_break = not line[0].strip() or line[0].lstrip().startswith(("```", "~~~"))
        lines_of_paragraph = 0 if is_break else lines_of_paragraph + 1
        if line.start() >= done and 0 < lines_of_paragraph <= 2:
            delimiter = max(_FIELDS, key=line[0].count)
            if delimiter in line[0] and (grid := _read_delimited(text, line.start(), delimiter)):
                done = grid.characters.stop
                yield grid


def _read_delimited(text: str, start: int, delimiter: str) -> Grid | None:
    rows, position = list[Row](), start + text.startswith("\ufeff", start)
    while (line := _LINE.match(text, position)) and line[0].strip() and not line[0].startswith(("```", "~~~")):
        row, end = Row(), delimiter
        while end == delimiter and (field := _FIELDS[delimiter].match(text, position)):
            row.append(range(*field.span("bare" if field["quoted"] is None else "quoted")))
            position, end = field.end(), field["end"]
        if not (_is_header(text, row) if not rows else len(row) <= len(rows[0])):
            return None
        rows.append(row)
        limits.check_records(len(rows) - 1)
    if not rows:  # A fence, behind a byte order mark.
        return None
    full = sum(len(row) == len(rows[0]) for row in rows)
    # Prose has a space after its commas, and may by chance have as many in a few lines.
    is_spaced = delimiter != "\t" and f"{delimiter} " in text[start : rows[0][-1].start + 1]
    has_figures = len(rows) > 2 and any(
        all(_ends_in_digit(text, cell) for cell in column) for column in zip(*rows[1:], strict=False)
    )
    is_ragged = not is_spaced and len(rows) > 2 and min(map(len, rows)) > 2  # Its rows leave out empty last cells.
    is_table = is_ragged or (full > max(len(rows) * 0.8, 1) and (has_figures or not is_spaced))
    return Grid(range(start, position), rows, is_delimited=True) if is_table else None


def _is_header(text: str, row: Row) -> bool:
    names = [text[cell.start : cell.stop] for cell in row]
    is_short = all(len(name.split()) <= MAX_HEADER_WORDS for name in names)
    return is_short and any(names[1:2]) and not _NO_HEADER.search(",".join(names))


def _ends_in_digit(text: str, cell: range) -> bool:
    return text[cell.start : cell.stop].rstrip()[-1:].isdigit()


def aligned(text: str) -> Iterator[Grid]:
    """Yield the runs of lines whose cells are lined up by spaces, as a command prints them."""
    lines = _LINE.finditer(text) if "   " in text else iter(())
    for is_spaced, group in itertools.groupby(lines, lambda line: len(_SPACED_CELL.findall(line[0])) >= MIN_ALIGNED):
        if not is_spaced or len(run := list(group)) < MIN_ALIGNED:
            continue
        limits.check_records(len(run) - 1)
        starts = _column_starts([line[0] for line in run])
        cells = [_cut_at(line[0], starts) for line in run]
        columns = ([cell for row in cells if (cell := row.get(number))] for number in range(len(starts)))
        is_full = 2 * sum(map(len, cells)) > len(run) * len(starts)
        if len(starts) >= MIN_ALIGNED and is_full and all(map(_is_flush, columns)):
            rows = [
                [range(*line.span())[cell.start : cell.stop] for cell in (row.get(n, range(0)) for n in cells[0])]
                for line, row in zip(run, cells, strict=True)
            ]
            if _is_header(text, rows[0]) and not any(_COUNT.fullmatch(text, c.start, c.stop) for c in rows[0]):
                yield Grid(range(run[0].start(), run[-1].end()), rows, is_delimited=True)


def _column_starts(lines: Sequence[str]) -> list[int]:
    """Return where the columns start: after a gap in every line, with words both in the header and under it."""
    words = sorted((*word.span(), number > 0) for number, line in enumerate(lines) for word in _WORD.finditer(line))
    has_words: dict[int, set[bool]] = {}
    reach = first = -1
    for start, end, is_body in words:
        first, reach = start if start > reach else first, max(reach, end)
        has_words.setdefault(first, set()).add(is_body)
    return [0, *(start for start, where in list(has_words.items())[1:] if len(where) == 2)]


def _cut_at(line: str, starts: Sequence[int]) -> dict[int, range]:
    """Return the characters of the cells of a line that are not empty, by their columns."""
    cells: dict[int, range] = {}
    for word in _WORD.finditer(line):
        column = bisect.bisect_right(starts, word.start()) - 1
        cells[column] = range(cells[column].start if column in cells else word.start(), word.end())
    return cells


def _is_flush(cells: Sequence[range]) -> bool:
    return len({cell.start for cell in cells}) == 1 or len({cell.stop for cell in cells}) == 1


def in_html(text: str) -> Iterator[Grid]:
    """Yield the tables that are written in HTML. A cell that spans several places stands in each."""
    start, caption, header_rows = None, range(0), 0
    rows: list[dict[int, range]] = []
    row, free = -1, itertools.count()
    room = len(text) + SPARE_CELLS  # Spans and ragged rows make far more cells than a text has tags.
    for tag, following in itertools.pairwise([*_TAG.finditer(text), None]):
        assert tag
        name, content = tag["name"].lower(), range(tag.end(), following.start() if following else len(text))
        if name == "table" and start is None:
            start, caption, header_rows, rows, row = tag.start(), range(0), 0, [], -1
        elif name == "caption":
            caption = content
        elif name == "tr":
            row, free = row + 1, itertools.count()
            limits.check_records(row)
            header_rows += header_rows == row
        elif name in ("td", "th") and start is not None and row >= 0:
            header_rows = min(header_rows, row) if name == "td" and _has_words(text, content) else header_rows
            height, width = _span(tag, "row"), _span(tag, "col")
            room = _taken(room, height * width)
            rows += ({} for _ in range(row + height - len(rows)))
            first = next(column for column in free if column not in rows[row])
            for below in rows[row : row + height]:
                below.update(dict.fromkeys(range(first, first + width), content))
        if start is not None and (name == "/table" or not following):
            width = max((max(cells, default=0) + 1 for cells in rows), default=0)
            room = _taken(room, width * min(len(rows), row + 1))
            cells = [[each.get(column, range(0)) for column in range(width)] for each in rows[: row + 1]]
            yield Grid(range(start, tag.end() if name == "/table" else len(text)), cells, header_rows or 1, caption)
            start = None


def _has_words(text: str, content: range) -> bool:
    return bool(text[content.start : content.stop].strip())


def _span(tag: re.Match[str], direction: str) -> int:
    given = _SPANS[direction].search(tag["attributes"] or "")
    return min(max(int(given[1]), 1), MAX_SPAN) if given else 1


def _taken(room: int, cells: int) -> int:
    if cells > room:
        raise InputError("Its tables in HTML span far more cells than they hold. Give them as CSV or Markdown.")
    return room - cells
