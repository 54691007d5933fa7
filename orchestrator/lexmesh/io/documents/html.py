"""A web page's content as Markdown, without its navigation, scripts and hidden parts."""

import itertools
import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lexmesh.io.documents import markdown
from lexmesh_core.errors import InputError

MAX_DEPTH = 200  # Of elements within elements. Anything deeper is read as running text.
MAX_SPAN = 100  # Columns or rows of one cell.
MIN_MENU_LINKS = 3

_NOT_CONTENT = """
    script, style, template, noscript, iframe, object, svg, select, textarea, nav, dialog, del, s, strike, rt,
    button:not([aria-expanded]), .headerlink, .mw-editsection,
    [hidden]:not([hidden=until-found], [role=tabpanel]), [style*="display:none" i], [style*="display: none" i],
    [role=navigation], [role=search], [role=banner], [role=dialog], [role=menu], [role=menubar]
"""
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *_HEADINGS,
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "legend", "li", "main", "menu"),
    *("ol", "p", "pre", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul"),
}
_BREAK = "\n\n"


def html_markdown(page: str | bytes, encoding: str = "") -> str:
    """Return the text of `page`. Bytes are in `encoding`, or else in the one that they declare, or UTF-8."""
    try:
        tree = LexborHTMLParser(page.decode(encoding) if encoding and isinstance(page, bytes) else page, encoding=True)
        tree.raw_html.decode()
    except UnicodeError as error:
        raise InputError(f"is not {encoding or 'UTF-8'} text. Save it as UTF-8, or name its encoding.") from error
    for node in reversed(tree.css(_NOT_CONTENT)):  # Each before the elements that hold it.
        node.decompose()
    mains = (main for main in tree.css("main, [role=main]") if main.text().strip())
    if not (root := next(mains, tree.body)):
        return ""
    blocks = list(_blocks(root, 0))
    if blocks and not root.css_first("h1") and (title := tree.css_first("head > title")) and _one_line(title.text()):
        blocks.insert(0, markdown.heading(_one_line(title.text())))  # It often names the subject of the whole page.
    return _BREAK.join(blocks)


def _blocks(parent: LexborNode, depth: int) -> Iterator[str]:
    """Yield the Markdown blocks inside `parent`."""
    children = parent.iter(include_text=True)
    for is_block, nodes in itertools.groupby(children, lambda node: depth < MAX_DEPTH and _holds_blocks(node)):
        if is_block:
            yield from (block for node in nodes for block in _block(node, depth + 1) if block)
            continue
        run = list(nodes)
        if not _is_menu(run):
            lines = re.split(r"\0\s*\0", "".join(_inline(node, depth) for node in run))
            yield from (markdown.paragraph(text) for line in lines if (text := _one_line(line)))


def _is_in_a_side_box(node: LexborNode) -> bool:
    return node.tag == "aside" or (node.parent is not None and _is_in_a_side_box(node.parent))


def _holds_blocks(node: LexborNode) -> bool:
    return node.tag in _BLOCKS or (node.is_element_node and node.css_first("p, div, table, li, h1, h2, h3") is not None)


def _block(node: LexborNode, depth: int) -> Iterator[str]:
    if node.tag in _HEADINGS:
        if text := _one_line(_inline(node, depth)):
            # The text after a side box goes on under the heading from before it.
            yield markdown.paragraph(text) if _is_in_a_side_box(node) else markdown.heading(text, _HEADINGS[node.tag])
    elif node.tag in ("ul", "ol", "menu"):
        if not _is_menu([node]):
            items = (_BREAK.join(_block(item, depth + 1)) for item in node.iter())
            yield "\n".join("- " + item.replace("\n", "\n  ") for item in items if item)
    elif node.tag == "pre":
        if code := node.text().strip("\n").replace("```", "` ` `").replace("\f", "\n"):
            yield f"```\n{code}\n```"
    elif node.tag == "table" and not _is_layout(node):
        yield from _table(node, depth)
    else:
        yield from _blocks(node, depth)


def _inline(node: LexborNode, depth: int) -> str:
    """Return the text of `node`, with a NUL for each line break."""
    if node.tag == "br":
        return "\0"
    if not node.is_element_node:
        return (node.text_content or "") if node.is_text_node else ""
    if depth >= MAX_DEPTH:
        return node.text(separator=" ")
    text = "".join(_inline(child, depth + 1) for child in node.iter(include_text=True))
    if node.tag == "sup":  # Neither a footnote's mark nor an exponent may lengthen the number before it.
        is_footnote = node.css_first('a[href*="#"]') is not None
        return "" if is_footnote else markdown.superscript(text)
    return f" {text} " if node.tag in _BLOCKS else text


def _one_line(text: str) -> str:
    return " ".join(text.replace("\0", " ").replace("\u00ad", "").split())


def _is_menu(nodes: list[LexborNode]) -> bool:
    """Tell whether `nodes` are several links and no other word, and stand outside the page's article."""
    links = [link for node in nodes if node.is_element_node for link in node.css("a[href]")]
    if len(links) < MIN_MENU_LINKS or _is_in_content(nodes[0]):
        return False
    letters, linked = (sum(map(str.isalnum, "".join(node.text() for node in group))) for group in (nodes, links))
    return letters <= linked


def _is_in_content(node: LexborNode) -> bool:
    while parent := node.parent:
        if parent.tag in ("main", "article") or (parent.is_element_node and parent.attributes.get("role") == "main"):
            return True
        node = parent
    return False


def _is_layout(table: LexborNode) -> bool:
    """Tell whether a table only places the parts of a page."""
    holds_page = any(cell.css_first("table, h1, h2") for cell in table.css("td"))
    return holds_page or table.attributes.get("role") == "presentation"


def _table(table: LexborNode, depth: int) -> Iterator[str]:
    """Yield a table's caption and titles, and then the table. A merged cell is repeated wherever it reaches."""
    yield from (block for child in table.iter() if child.tag == "caption" for block in _blocks(child, depth))
    rows: list[list[str]] = []
    marked: list[bool] = []  # For each row, whether all its cells are marked as headers.
    hanging: dict[int, tuple[str, int]] = {}  # By column, a cell from above and the last row that it reaches.
    for number, row in enumerate(table.css("tr")):
        cells = [cell for cell in row.iter() if cell.tag in ("td", "th")]
        texts = {column: text for column, (text, last) in hanging.items() if number <= last}
        free = (column for column in itertools.count() if column not in texts)
        for cell in cells:
            text, last = _one_line(_inline(cell, depth)), number + _span(cell, "rowspan") - 1
            for column in itertools.islice(free, _span(cell, "colspan")):
                texts[column], hanging[column] = text, (text, last)
        line = [texts.get(column, "") for column in range(max(texts, default=-1) + 1)]
        if len(cells) == 1 and len(set(line)) == 1 and not rows:
            yield markdown.paragraph(line[0])
        elif any(line):
            rows.append(line)
            marked.append(all(map(_is_header_cell, cells)))
    while marked[:2] == [True, True] and not all(marked):  # A header of several rows.
        stacked = itertools.zip_longest(*rows[:2], fillvalue="")
        rows[:2], marked[:2] = [[" ".join(dict.fromkeys(names)).strip() for names in stacked]], [True]
    if rows:
        has_row_headers = table.css_first("tr:first-child > th:not(:empty) + td") is not None
        yield markdown.table(rows, has_header=marked[0] or (False if has_row_headers and len(rows[0]) == 2 else None))


def _is_header_cell(cell: LexborNode) -> bool:
    bold = "".join(node.text() for node in cell.css("b, strong"))
    return cell.tag == "th" or "".join(bold.split()) == "".join(cell.text().split())


def _span(cell: LexborNode, attribute: str) -> int:
    value = (cell.attributes.get(attribute) or "").strip()[:4]
    return min(max(int(value), 1), MAX_SPAN) if value.isdecimal() else 1
