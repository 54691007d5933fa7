"""A web page's content as Markdown."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import IO

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lexmesh.io.documents import markdown, scripts
from lexmesh.io.documents.html.nesting import check_nesting
from lexmesh.io.documents.html.visible import GRID_COLUMNS, keep_visible
from lexmesh.io.documents.markdown import LINE_BREAK, one_line
from lexmesh.io.documents.numbering import numeral
from lexmesh.io.documents.tables import Row, alternates, is_figure, table_blocks
from lexmesh.io.documents.transcript import MAX_MARKUP_BYTES, Transcript, check_elements
from lexmesh_core.errors import InputError

MAX_DEPTH = 150  # Of elements within elements. Anything deeper is read as running text.
MAX_SPAN = 100  # Columns or rows of one cell.
MIN_MENU_LINKS = 3

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *_HEADINGS,
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "dialog", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "legend", "li", "main", "menu"),
    *("ol", "p", "pre", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul"),
}
_TABLE_PARTS = {"caption", "thead", "tbody", "tfoot", "tr", "td", "th"}
_MAIN = "main, [role=main]"
# In XHTML, "<script/>" is a whole element. To a parser of HTML it would open one that takes in the rest of the page.
_SELF_CLOSED = re.compile(rb"<(?!(?:br|hr|img|input|meta|link|col|wbr)\b)([a-z][\w:]*)(\s[^<>]*)?/>")
_XHTML = re.compile(rb"\A[^<]*<\?xml|<html[^<>]*xmlns=")


def read_html(file: IO[bytes], transcript: Transcript, encoding: str = "") -> None:
    """Write down a page. It is in `encoding`, or else in the one that it declares, or UTF-8."""
    if len(page := file.read(MAX_MARKUP_BYTES + 1)) > MAX_MARKUP_BYTES:
        raise InputError(f"has over {MAX_MARKUP_BYTES // 10**6} MB. Split it.")
    check_elements([page])
    if _XHTML.search(page, 0, 2_000):
        page = _SELF_CLOSED.sub(rb"<\1\2></\1>", page)
    check_nesting(page)
    try:
        tree = LexborHTMLParser(page.decode(encoding) if encoding else page, encoding=True)
        tree.raw_html.decode()
    except UnicodeError as error:
        raise InputError(f"is not {encoding or 'UTF-8'} text. Save it as UTF-8, or name its encoding.") from error
    keep_visible(tree, transcript)
    if not tree.body or not tree.body.text().strip():
        return
    if not tree.css_first("h1") and (title := tree.css_first("head > title")):
        transcript.write([markdown.heading(one_line(title.text()))])  # It often names the subject of the whole page.
    _flatten_depths(tree, tree.body)
    transcript.write(_Page(tree, transcript).blocks(tree.body))


def _flatten_depths(tree: LexborHTMLParser, parent: LexborNode, depth: int = 0) -> None:
    """Make a paragraph of each element past `MAX_DEPTH`, so that no walk and no selector goes deeper."""
    for node in [child for child in parent.iter() if child.is_element_node]:
        if depth < MAX_DEPTH or (node.tag in _TABLE_PARTS and depth < MAX_DEPTH + 3):  # Down to a cell.
            _flatten_depths(tree, node, depth + 1)
        else:
            paragraph = tree.create_node("p")
            paragraph.insert_child(node.text(separator=" "))
            node.replace_with(paragraph)


class _Page:
    """Reads the blocks of a tree that holds only what is seen."""

    def __init__(self, tree: LexborHTMLParser, transcript: Transcript) -> None:
        self._transcript = transcript
        self._has_main = any(main.text().strip() for main in tree.css(_MAIN))
        self._has_begun = False

    def blocks(self, parent: LexborNode) -> Iterator[str]:
        """Return the Markdown blocks inside `parent`."""
        return self._blocks_of(parent.iter(include_text=True))

    def _blocks_of(self, children: Iterable[LexborNode]) -> Iterator[str]:
        for is_block, nodes in itertools.groupby(children, _holds_blocks):
            if is_block:
                for node in nodes:
                    yield from filter(None, self._block(node))
            elif not self._is_menu(run := list(nodes)):
                lines = re.split(rf"{LINE_BREAK}\s*{LINE_BREAK}", "".join(_inline(node) for node in run))
                for text in filter(None, map(one_line, lines)):
                    self._has_begun = True
                    yield markdown.paragraph(text)

    def _block(self, node: LexborNode) -> Iterator[str]:
        if node.tag in _HEADINGS:
            self._has_begun, text = True, one_line(_inline(node))
            # The text after a side box goes on under the heading from before it.
            is_aside = any(above.tag == "aside" for above in _ancestors(node))
            yield markdown.paragraph(text) if is_aside else markdown.heading(text, _HEADINGS[node.tag])
        elif node.tag in ("ul", "ol", "menu"):
            if not self._is_menu([node]):
                items = [("\n\n".join(self._blocks_of(item)), label) for item, label in _labelled(node)]
                yield "\n".join(markdown.item(text, label) for text, label in items if text)
        elif node.tag == "pre":
            yield markdown.code(scripts.resolved(_inline(node, gap="").replace(LINE_BREAK, "\n")))
        elif node.tag == "dl" and _has_pairs(node):
            texts = [one_line(_inline(part)) for part in node.css("dt, dd")]
            rows = (Row(texts[at : at + 2]) for at in range(0, len(texts), 2))
            yield from table_blocks(rows, self._transcript, has_row_headers=True)
        elif node.tag != "table" and node.attributes.get("role") in ("table", "grid") and node.css_first("[role=row]"):
            yield from table_blocks((_aria_row(row) for row in node.css("[role=row]")), self._transcript)
        elif grid := _grid_rows(node):
            yield from table_blocks(grid, self._transcript)
        elif node.tag == "table" and not _is_layout(node):
            yield from self._table(node)
        else:
            yield from self.blocks(node)

    def _table(self, table: LexborNode) -> Iterator[str]:
        """Yield a table after its caption, and then those that its cells hold."""
        yield from (block for part in table.iter() if part.tag == "caption" for block in self.blocks(part))
        has_row_headers = table.css_first("tr:first-child > th:not(:empty) + td") is not None
        yield from table_blocks(_rows(table), self._transcript, has_row_headers=has_row_headers)
        for inner in table.css("table")[1:]:
            if next(above for above in _ancestors(inner) if above.tag in ("table", "caption")).mem_id == table.mem_id:
                yield from self._block(inner)

    def _is_menu(self, nodes: list[LexborNode]) -> bool:
        """Tell whether `nodes` are several links and no other word, and stand around the page's content."""
        links = [link for node in nodes if node.is_element_node for link in node.css("a[href]")]
        if len(links) < MIN_MENU_LINKS or _letters(nodes) > _letters(links):
            return False
        regions = {above.attributes.get("role") or above.tag for above in _ancestors(nodes[0])}
        is_outside = "main" not in regions and (self._has_main or not self._has_begun)
        return "article" not in regions and (is_outside or not regions.isdisjoint(("header", "footer")))


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    while (parent := node.parent) and parent.is_element_node:
        yield (node := parent)


def _letters(nodes: list[LexborNode]) -> int:
    return sum(map(str.isalnum, "".join(node.text() for node in nodes)))


def _holds_blocks(node: LexborNode) -> bool:
    return node.tag in _BLOCKS or (node.is_element_node and node.css_first("p, div, table, li, h1, h2, h3") is not None)


def _inline(node: LexborNode, gap: str = LINE_BREAK) -> str:
    """Return the text of `node`, with a `gap` around each block."""
    if node.tag == "br":
        return LINE_BREAK
    if not node.is_element_node:
        return (node.text_content or "") if node.is_text_node else ""
    if node.tag == "table" and any(above.tag == "td" for above in _ancestors(node)):  # It follows the outer one.
        return " "
    text = "".join(_inline(child, gap) for child in node.iter(include_text=True))
    if node.tag == "code" and node.prev and node.prev.tag == "code" and node.parent and node.parent.tag == "pre":
        return f"\n\n{text}"  # Another listing, such as the same in a second language.
    if node.tag in ("button", "textarea"):
        return f" {text} "
    if node.tag in ("sup", "sub"):
        return scripts.raised(text) if node.tag == "sup" else scripts.lowered(text)
    return f"{gap}{text}{gap}" if node.tag in _BLOCKS else text


def _labelled(items: LexborNode) -> Iterator[tuple[list[LexborNode], str]]:
    """Yield each item of a list with its number, or with "" if it has a bullet. Words between items are one too."""
    count, step = sum(child.tag == "li" for child in items.iter()), -1 if "reversed" in items.attributes else 1
    number = _integer(items, "start", count if step < 0 else 1) - step
    for is_block, children in itertools.groupby(items.iter(include_text=True), _holds_blocks):
        for item in ([child] for child in children) if is_block else [list(children)]:
            if items.tag == "ol" and item[0].tag == "li":
                number = _integer(item[0], "value", number + step)
                yield item, numeral(number, items.attributes.get("type") or "")
            else:
                yield item, ""


def _has_pairs(terms: LexborNode) -> bool:
    """Tell whether a description list has one plain value for each name."""
    tags = [part.tag for part in terms.css("dt, dd, p, pre, table, li")]
    return bool(tags) and tags == ["dt", "dd"] * (len(tags) // 2)


def _aria_row(row: LexborNode) -> Row:
    cells = row.css("[role=cell], [role=gridcell], [role=rowheader], [role=columnheader]")
    return Row([one_line(_inline(cell)) for cell in cells], row.css_first("[role=columnheader]") is not None)


def _grid_rows(grid: LexborNode) -> list[Row]:
    """Return the rows of a CSS grid that is a table: one of plain cells, with a header or with figures."""
    if (width := _integer(grid, GRID_COLUMNS, 0)) < 2:
        return []
    cells = [cell for cell in grid.iter() if cell.is_element_node]
    if len(cells) <= width or any(_holds_blocks(part) for cell in cells for part in cell.iter()):
        return []
    lines = (cells[at : at + width] for at in range(0, len(cells), width))
    rows = [Row([one_line(_inline(cell)) for cell in line], all(map(_is_header_cell, line))) for line in lines]
    return rows if rows[0].is_header or any(is_figure(cell) for row in rows for cell in row.cells) else []


def _is_layout(table: LexborNode) -> bool:
    """Tell whether a table only places the parts of a page."""
    rows = [[cell for cell in row.iter() if cell.tag in ("td", "th")] for part in table.iter() for row in part.iter()]
    cells = [cell for row in rows for cell in row]
    has_header = any(cell.tag == "th" for cell in cells)
    is_strip = len(rows) == 1 or len(rows) == len(cells)
    holds_page = table.css_first("td h1, td h2") or (table.css_first("td table") and table.css_first("td p, td ul"))
    return table.attributes.get("role") == "presentation" or (
        not has_header and bool(holds_page or (is_strip and table.css_first("td table, td p")))
    )


def _rows(table: LexborNode) -> Iterator[Row]:
    sections = sorted(table.iter(), key=lambda section: {"thead": 0, "tfoot": 2}.get(section.tag or "", 1))
    for section in sections:
        hanging: dict[int, tuple[str, int]] = {}  # By column, a cell from above and the last row that it reaches.
        for number, row in enumerate(row for row in section.iter() if row.tag == "tr"):
            cells = [cell for cell in row.iter() if cell.tag in ("td", "th")]
            texts = {column: text for column, (text, last) in hanging.items() if number <= last}
            free = (column for column in itertools.count() if column not in texts)
            for cell in cells:
                text, last = one_line(_inline(cell)), number + _span(cell, "rowspan") - 1
                for column in itertools.islice(free, _span(cell, "colspan")):
                    texts[column], hanging[column] = text, (text, last)
            marks = list(map(_is_header_cell, cells))
            is_header = section.tag == "thead" or all(marks)
            yield Row(
                [texts.get(column, "") for column in range(max(texts, default=-1) + 1)],
                is_header,
                has_labels=alternates(marks),
            )


def _is_header_cell(cell: LexborNode) -> bool:
    bold = "".join(node.text() for node in cell.css("b, strong"))
    return cell.tag == "th" or "".join(bold.split()) == "".join(cell.text().split())


def _span(cell: LexborNode, attribute: str) -> int:
    return min(max(_integer(cell, attribute, 1), 1), MAX_SPAN)


def _integer(node: LexborNode, attribute: str, default: int) -> int:
    value = re.match(r"\s*-?\d{1,9}", node.attributes.get(attribute) or "")
    return int(value[0]) if value else default
