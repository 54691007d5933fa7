"""A workbook as it is shown: each visible sheet under its name, with its cells in their number formats."""

import itertools
import re
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, time, timedelta
from typing import Any, NamedTuple

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.cell.text import InlineFont
from openpyxl.utils import coordinate_to_tuple, range_boundaries
from openpyxl.utils.datetime import to_excel
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser

from lexmesh.io.documents import markdown, scripts, symbols
from lexmesh.io.documents.colours import BLACK, WHITE, Colour, blends_in, from_hex
from lexmesh.io.documents.office import drawings
from lexmesh.io.documents.office.package import Element, Package, attribute, child
from lexmesh.io.documents.office.sheet_styles import RangeStyles
from lexmesh.io.documents.tables import Row, is_figure, names_columns, table_blocks
from lexmesh.io.documents.transcript import Transcript
from lexmesh_dbs.tables.number_formats import shown

# These built-in formats follow the reader's locale. ISO order is unambiguous in all.
_LOCAL_FORMATS = {14: "yyyy-mm-dd", 22: "yyyy-mm-dd h:mm"}
_THEME_COLOURS = {0: WHITE, 1: BLACK}
_TRUE = ("1", "true")


class _Cell(NamedTuple):
    text: str
    is_header: bool  # By bold type, or as the first row of a table that the sheet defines.


_Line = Mapping[int, _Cell]  # The cells of a row that show anything, by column.


def read_workbook(package: Package, transcript: Transcript) -> None:
    """Write down each visible sheet."""
    with warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always")
        book = openpyxl.load_workbook(package.file, read_only=True, data_only=True, rich_text=True)
        root, links = package.tree(package.main), package.links(package.main)
        # XlsxWriter, which pandas uses, saves 0 for every formula and asks for a calculation on opening.
        unsaved = ("0",) if attribute(child(root, "calcPr"), "fullCalcOnLoad") in _TRUE else ()
        for entry in root.iterfind("{*}sheets/{*}sheet"):
            if entry.get("state", "visible") == "visible":
                kind, part = links[attribute(entry, "id")]
                place, blocks = f"sheet {entry.get('name')}", list[str]()
                if kind == "worksheet":
                    xml = package.tree(part)
                    styles = RangeStyles(package, part, xml)
                    if styles.may_change_text:
                        transcript.omit("conditional formats that strike out or reword cells", place)
                    lines = _lines(book[entry.get("name", "")], xml, styles, unsaved, transcript, place)
                    blocks += _blocks(lines, transcript)
                blocks += _drawn_blocks(package, part, transcript, place)
                if any(blocks):
                    transcript.write([markdown.heading(markdown.one_line(entry.get("name", ""))), *blocks])
    for complaint in complaints:  # Those about rules, styles and extensions concern no text.
        if re.match("Cell ([A-Z]+[0-9]+) is marked as a date", str(complaint.message)):
            transcript.omit("dates that no calendar has")


def _lines(
    sheet: Any, xml: Element, styles: RangeStyles, unsaved: Sequence[str], transcript: Transcript, place: str
) -> list[_Line]:
    """Return the visible rows, with one empty row for each gap. A merged cell stands wherever it reaches."""
    hidden_rows = {int(row.get("r", 0)) for row in xml.iter("{*}row") if row.get("hidden") in _TRUE}
    hidden = (column for column in xml.iter("{*}col") if column.get("hidden") in _TRUE)
    hidden_columns = [range(int(column.get("min", 0)), int(column.get("max", 0)) + 1) for column in hidden]
    uncalculated = set()
    for cell in xml.iterfind(".//{*}c[{*}f]"):
        if (value := cell.findtext("{*}v", "")) in unsaved or (not value and cell.get("t") != "str"):
            uncalculated.add(coordinate_to_tuple(cell.get("r", "A1")))
            transcript.omit("formulas with no saved value", place)
    # Read row by row, openpyxl keeps the runs of shared strings only.
    inline = xml.iterfind(".//{*}is[{*}r]")
    rich = {coordinate_to_tuple(name): runs for runs in inline if (name := attribute(runs.getparent(), "r"))}
    rows: dict[int, dict[int, _Cell]] = {}
    size = 0
    for cell in _filled_cells(sheet):
        at = (cell.row, cell.column)
        runs = CellRichText.from_tree(rich[at]) if at in rich else None  # type: ignore[arg-type]
        if at not in uncalculated and (text := _shown(cell, runs or cell.value, styles, sheet.parent.epoch)):
            rows.setdefault(cell.row, {})[cell.column] = _Cell(text, bool(cell.font.b) or styles.is_header(*at))
            transcript.check_room(size := size + len(text))
    numbers, used = sorted(rows), _columns(list(rows.values()))
    for merge in xml.iter("{*}mergeCell"):
        left, top, right, bottom = (edge or 0 for edge in range_boundaries(merge.get("ref", "")))
        if origin := rows.get(top, {}).get(left):
            for row in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
                rows[row] |= (covered := {column: origin for column in used if left <= column <= right})
                transcript.check_room(size := size + len(covered))
    lines: list[_Line] = []
    for number in numbers:
        lines += [{}] * (number - 1 not in rows and number - 1 not in hidden_rows)
        if number not in hidden_rows:
            cells = sorted(rows[number].items())
            lines.append({at: cell for at, cell in cells if not any(at in columns for columns in hidden_columns)})
    return lines


def _filled_cells(sheet: Any) -> Iterator[Any]:
    """Yield the cells that have a value. `sheet.rows` would make up all the empty ones before them, by the billion."""
    book = sheet.parent
    with sheet._get_source() as xml:
        parser = WorkSheetParser(
            xml, sheet._shared_strings, book.data_only, book.epoch, book._date_formats, book._timedelta_formats
        )
        for _, cells in parser.parse():
            yield from (ReadOnlyCell(sheet, **cell) for cell in cells if cell["value"] is not None)


def _shown(cell: Any, value: Any, styles: RangeStyles, epoch: Any) -> str:
    """Return what a cell shows, which is nothing if it is struck out or in the colour of its fill."""
    fill = _colour(cell.fill.fgColor) if cell.fill.fill_type == "solid" else None if cell.fill.fill_type else WHITE

    def is_seen(font: Any) -> bool:
        return not font.strike and (not blends_in(_colour(font.color), fill) or styles.may_fill(cell.row, cell.column))

    if re.fullmatch(";+", cell.number_format):
        return ""
    if isinstance(value, str | CellRichText):
        runs = [(str(run), getattr(run, "font", cell.font)) for run in ([value] if isinstance(value, str) else value)]
        text = "".join(_run(words, font) for words, font in runs if is_seen(font))
        return markdown.one_line(text.replace("\n", markdown.LINE_BREAK))
    if not is_seen(cell.font):
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    serial = to_excel(value, epoch) if isinstance(value, date | time | timedelta) else value  # type: ignore[no-untyped-call]
    code = _LOCAL_FORMATS.get(cell.style_array.numFmtId) or cell.number_format
    text = shown(serial, code, epoch)
    is_signed_by_colour = serial < 0 and "[red]" in code.lower() and text == shown(-serial, code, epoch)
    return f"-{text}" if is_signed_by_colour and re.search("[1-9]", text) else text


def _run(text: str, font: Any) -> str:
    text = symbols.shown_in((font.rFont if isinstance(font, InlineFont) else font.name) or "", unescape(text))
    script = {"superscript": scripts.raised, "subscript": scripts.lowered}.get(font.vertAlign, str)
    return script(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def _colour(colour: Any) -> Colour | None:
    if colour is None:
        return BLACK
    if colour.tint:
        return None
    return _THEME_COLOURS.get(colour.theme) if colour.type == "theme" else from_hex(colour.value)


def _blocks(lines: Sequence[_Line], transcript: Transcript) -> Iterator[str]:
    """Yield the titles, notes and tables of a sheet."""
    for region in _regions(lines):
        for table in (part for beside in _side_by_side(region) for part in _split_at_header(beside)):
            columns = _columns(table)
            is_note = [len({cell.text for cell in line.values()}) == 1 for line in table]
            # A lone cell above or below is a title or a note, unless it is the merged top of a header.
            start = next((at for at, line in enumerate(table) if not is_note[at] or columns[0] not in line), len(table))
            end = len(table) - sum(1 for _ in itertools.takewhile(bool, reversed(is_note[start:])))
            yield from map(_note, table[:start])
            rows = (
                Row(_texts(line, columns), all(cell.is_header for cell in line.values())) for line in table[start:end]
            )
            yield from table_blocks(rows, transcript)
            yield from map(_note, table[end:])


def _regions(lines: Sequence[_Line]) -> list[list[_Line]]:
    """Split at empty rows, unless the rows below only go on with the table above."""
    regions: list[list[_Line]] = []
    for is_filled, group in itertools.groupby(lines, bool):
        if is_filled:
            below = list(group)
            if regions and _goes_on(regions[-1], below):
                regions[-1] += below
            else:
                regions.append(below)
    return regions


def _goes_on(above: Sequence[_Line], below: Sequence[_Line]) -> bool:
    columns = _columns(above)
    first = next((line for line in below[:2] if len(line) > 1), None)  # A section may open with its name.
    if not first or len(columns) < 2 or columns[0] not in first or not set(_columns(below)) <= set(columns):
        return False
    cells = _texts(first, columns)
    return any(map(is_figure, cells)) and not names_columns(cells, [_texts(line, columns) for line in below[1:3]])


def _side_by_side(region: Sequence[_Line]) -> Iterator[list[_Line]]:
    """Split at an empty column that has a table on each side. One between labels and their figures is only a gap."""
    columns, start = _columns(region), 0
    for at in range(2, len(columns) - 1):
        texts = [line[columns[at]].text for line in region if columns[at] in line]
        if columns[at] > columns[at - 1] + 1 and at - start > 1 and not any(map(is_figure, texts)):
            yield _within(region, columns[start:at])
            start = at
    yield _within(region, columns[start:])


def _split_at_header(table: list[_Line]) -> list[list[_Line]]:
    """Part a marked header from the notes right above it, such as a report's date, which would pass for the header."""
    columns = _columns(table)
    at = next((at for at, line in enumerate(table) if len({cell.text for cell in line.values()}) == len(columns)), 0)
    is_header = all(cell.is_header and not is_figure(cell.text) for cell in table[at].values())
    # The names of groups of columns belong to the header. They leave the first column empty, or are marked too.
    note = table[at - 1].get(columns[0]) if at else None
    has_notes = note is not None and not all(cell.is_header for cell in table[at - 1].values())
    return [table[:at], table[at:]] if is_header and has_notes and at < len(table) - 1 else [table]


def _within(region: Sequence[_Line], columns: Sequence[int]) -> list[_Line]:
    lines = ({at: cell for at, cell in line.items() if columns[0] <= at <= columns[-1]} for line in region)
    return list(filter(None, lines))


def _columns(lines: Sequence[_Line]) -> list[int]:
    return sorted({column for line in lines for column in line})


def _texts(line: _Line, columns: Sequence[int]) -> list[str]:
    return [line[column].text if column in line else "" for column in columns]


def _note(line: _Line) -> str:
    return markdown.paragraph(next(iter(line.values())).text)


def _drawn_blocks(package: Package, sheet: str, transcript: Transcript, place: str) -> Iterator[str]:
    """Yield the text boxes that lie over a sheet. Its charts only draw cells, which are read where they stand."""
    for drawing in map(package.tree, package.related(sheet, "drawing")):
        for picture in drawing.iter("{*}pic"):
            drawings.picture(picture, transcript, place)
        yield from (markdown.paragraph(drawings.words(shape)) for shape in drawing.iter("{*}sp"))
