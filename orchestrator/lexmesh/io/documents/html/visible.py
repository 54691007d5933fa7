"""Reducing a page's tree to what a reader sees, as text. Icons, fields and equations become words."""

import re
from collections.abc import Iterator, Mapping

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lexmesh.io.documents import formulas, scripts
from lexmesh.io.documents.html.styles import (
    Declarations,
    Look,
    cascade,
    generated,
    grid_columns,
    has_gap,
    is_lifted,
    is_only_spoken,
    is_removed,
)
from lexmesh.io.documents.markdown import GAP
from lexmesh.io.documents.symbols import shown_in, tick_box
from lexmesh.io.documents.transcript import PICTURES, Transcript
from lexmesh_core.deadlines import check_deadline

MAX_ICON_PIXELS = 64
MAX_ICON_NAME = 60  # In characters. An empty element with a longer title carries data for programs.
GRID_COLUMNS = "data-lexmesh-columns"  # The attribute that marks a grid whose children are cells.

_NOT_CONTENT = """
    script, style, template, noscript, datalist, dialog:not([open]), [popover], del, s, strike, rt, rp, pre button,
    .headerlink, .mw-editsection, sup:has(a[href*="#"]), a[href*="#"]:has(> sup:only-child), [role=doc-noteref],
    :is(nav, [role=navigation]):not(:has([role=alert])), [role=search], [role=menu], [role=menubar],
    input[role=button], .katex-html, mjx-math, .mwe-math-element img
"""
_EMBEDDED = ("iframe", "object", "embed", "canvas", "video", "audio")
_NO_BOX = ("script", "style", "template", "noscript")
_BARE = ("code", "pre", "sup", "sub")  # What a style adds to these is ornament.
_SET_APART = ("block", "flex", "grid", "list-item", "table", "table-row", "table-cell")
_ICON_FONT = re.compile(r"\bmaterial-(?:icons|symbols)")
_ICON_NAMES = {
    re.compile(r"[-_](?:check|tick|yes|done)(?:mark|_circle)?\b"): "✓",
    re.compile(r"[-_](?:times|xmark|cross|close|cancel|x|no)(?:$|\s|-circle|-lg)"): "✗",
}


def keep_visible(tree: LexborHTMLParser, transcript: Transcript) -> None:
    """Remove from `tree` what is not seen, and put text in the place of what is seen but is not text."""
    styles = cascade(tree)
    # A reader opens a tab or a panel with one click. An equation is often hidden behind its own picture.
    panels = {id for node in tree.css("[aria-controls]") for id in (node.attributes["aria-controls"] or "").split()}
    shown = {node.mem_id for node in tree.css("html, body, [role=tabpanel], [hidden=until-found]")}
    shown |= {math.parent.mem_id for math in tree.css(".mwe-math-element math") if math.parent}
    hidden, not_content = ({node.mem_id for node in tree.css(selector)} for selector in ("[hidden]", _NOT_CONTENT))
    replacements: list[tuple[LexborNode, str]] = []
    boxes = tree.css("[role=checkbox], [role=radio], [role=switch]")
    additions = [(box, _box(box.attributes.get("aria-checked") == "true"), "") for box in boxes if not box.css("input")]
    plain = Look()
    pending = [(tree.root, plain)] if tree.root else []
    while pending:
        check_deadline()
        node, look = pending.pop()
        style = styles.get(node.mem_id, {})
        is_hidden = node.mem_id in hidden or (bool(style) and _is_out_of_sight(node, style))
        is_out = is_hidden and node.mem_id not in shown and node.id not in panels
        if is_out or node.mem_id in not_content or "line-through" in style.get("text-decoration", ""):
            replacements.append((node, ""))
            continue
        look = look.within(style) if style else look
        if (
            style
            and (columns := grid_columns(style)) > 1
            and not any(_is_placed(child, styles) for child in node.iter())
        ):
            node.attrs[GRID_COLUMNS] = str(columns)
        if (text := _as_text(node, style, transcript)) is not None:
            gap = GAP * (bool(style) and (has_gap(style, "left") or has_gap(style, "right")))
            replacements.append((node, gap + ("" if look.is_invisible else text)))
            continue
        if look is not plain and not look.is_seen:
            replacements += ((child, " ") for child in node.iter(include_text=True) if child.is_text_node)
        elif style:
            additions += _additions(node, style)
        pending += ((child, look) for child in node.iter() if child.is_element_node and child.tag != "head")
    for node, before, after in additions:
        node.insert_child(after)
        (node.child or node).insert_before(before)
    for node, text in replacements:
        is_in_grid = node.is_element_node and node.parent and GRID_COLUMNS in node.parent.attributes
        is_cell = node.tag in ("td", "th") or (is_in_grid and node.tag not in _NO_BOX and node.mem_id not in hidden)
        if is_cell and styles.get(node.mem_id, {}).get("display") != "none":
            node.inner_html = ""  # The cell keeps its place, or those after it would move under other headers.
            node.insert_child(text)
        elif node.parent:
            node.replace_with(text)


def _is_placed(node: LexborNode, styles: Mapping[int, Declarations]) -> bool:
    """Tell whether a grid's child has a place or a span of its own, and so does not just take the next cell."""
    style = styles.get(node.mem_id, {})
    return style.get("display") == "contents" or not style.keys().isdisjoint(("grid-column", "grid-row", "grid-area"))


def _is_out_of_sight(node: LexborNode, style: Declarations) -> bool:
    """Words for screen readers stay in a table, where they say what an icon shows, and in an equation."""
    if is_only_spoken(style):
        return not node.css_first("math") and all(above.tag not in ("td", "th") for above in _nearest_ancestors(node))
    return is_removed(style)


def _additions(node: LexborNode, style: Declarations) -> Iterator[tuple[LexborNode, str, str]]:
    """Yield what a style shows at the start and the end of an element: words, or a gap that parts it from the next."""
    is_block = style.get("display") in _SET_APART
    left, right = (f" {GAP}" if is_block else GAP * has_gap(style, side) for side in ("left", "right"))
    if any(ends := (left + generated(style, "before"), generated(style, "after") + right)) and node.tag not in _BARE:
        yield node, *ends
    if style.get("display", "").removeprefix("inline-") in ("flex", "grid"):
        yield from ((child, f" {GAP}", f" {GAP}") for child in node.iter() if child.is_element_node)


def _as_text(node: LexborNode, style: Declarations, transcript: Transcript) -> str | None:
    """Return the words that stand for an element, or None if it is read by its content."""
    match node.tag:
        case "math":
            return formulas.linear(_term(node, 0))
        case "input":
            return _field(node)
        case "select":
            chosen = node.css("option[selected]") or node.css("option")[:1]
            return f" {', '.join(option.text() for option in chosen)} "
        case "img" | "svg":
            return _picture(node, transcript)
        case "font" if (text := shown_in(node.attributes.get("face") or "", node.text())) != node.text():
            return text
        case tag if tag in _EMBEDDED:
            transcript.omit("embedded pages or media")
            return ""
        case "i" | "span" if _is_icon(node, style):
            is_named = 0 < len(label := _label(node)) <= MAX_ICON_NAME
            return f" {label} " if is_named else _unread_icon(node, transcript)
    if (position := style.get("vertical-align")) in ("super", "sub") and node.tag in ("span", "small", "font"):
        return (scripts.raised if position == "super" else scripts.lowered)(node.text())
    if node.tag in ("span", "small") and (node.tag == "small" or is_lifted(style)) and _lengthens_number(node):
        return scripts.raised(node.text())
    return None


def _lengthens_number(node: LexborNode) -> bool:
    """Tell whether an element is only digits and follows a digit, as the cents of a price do."""
    return node.prev is not None and node.text().isdecimal() and node.prev.text()[-1:].isdecimal()


def _is_icon(node: LexborNode, style: Declarations) -> bool:
    """Tell whether an element has no words, or only the name or the code by which a font draws its picture."""
    if node.child is None:
        return not (generated(style, "before") or generated(style, "after") or "aria-checked" in node.attributes)
    return node.attributes.get("role") == "img" or bool(_ICON_FONT.search(node.attributes.get("class") or ""))


def _box(is_ticked: bool) -> str:
    return f" {tick_box(is_ticked=is_ticked)} "


def _field(node: LexborNode) -> str:
    kind = (node.attributes.get("type") or "").lower()
    if kind in ("checkbox", "radio"):
        return _box("checked" in node.attributes)
    return "" if kind in ("hidden", "password") else f" {node.attributes.get('value') or ''} "


def _picture(node: LexborNode, transcript: Transcript) -> str:
    """Return what a picture says it shows, unless the words beside it say the same, as those beside a flag do."""
    if label := _label(node):
        neighbours = (beside for beside in (node.prev, node.next) if beside)
        return "" if any(label == beside.text().strip() for beside in neighbours) else f" {label} "
    sizes = [size for name in ("width", "height") if (size := node.attributes.get(name) or "").isdecimal()]
    is_icon = any(len(size) < 4 and int(size) <= MAX_ICON_PIXELS for size in sizes) or (node.tag == "svg" and not sizes)
    if not is_icon and "alt" not in node.attributes:  # An empty `alt` marks an ornament.
        transcript.omit(PICTURES)
    return _unread_icon(node, transcript)


def _label(node: LexborNode) -> str:
    drawn = (part.text() for part in node.css("title, text")) if node.tag == "svg" else ()
    given = (node.attributes.get(name) for name in ("alt", "aria-label", "title"))
    if label := next(filter(None, given), "") or " ".join(drawn):
        return label.strip()
    names = f"{node.attributes.get('class') or ''} -{node.text().strip()}"
    signs = (sign for pattern, sign in _ICON_NAMES.items() if pattern.search(names) and _is_alone_in_cell(node))
    return next(signs, "")


def _unread_icon(node: LexborNode, transcript: Transcript) -> str:
    if (node.tag != "span" or "class" in node.attributes) and _is_alone_in_cell(node):
        transcript.omit("icons in a table")
    return ""


def _is_alone_in_cell(node: LexborNode) -> bool:
    cell = next((above for above in _nearest_ancestors(node) if above.tag == "td"), None)
    return cell is not None and cell.text().strip() == node.text().strip()


def _nearest_ancestors(node: LexborNode, count: int = 3) -> Iterator[LexborNode]:
    if count and node.parent:
        yield node.parent
        yield from _nearest_ancestors(node.parent, count - 1)


def _term(node: LexborNode, depth: int) -> formulas.Term:
    children = [child for child in node.iter() if child.is_element_node] if depth < formulas.MAX_DEPTH else []
    name = (node.tag or "").rpartition(":")[2]
    text = "" if children else node.text() if name == "mtext" else " " if name == "mspace" else node.text().strip()
    attributes = {key: value or "" for key, value in node.attributes.items()}
    return formulas.Term(name, text, attributes, [_term(child, depth + 1) for child in children])
