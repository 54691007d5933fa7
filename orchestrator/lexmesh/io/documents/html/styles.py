"""What a page's own CSS hides or strikes out. Linked style sheets are never opened."""

import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError
from tinycss2.color3 import RGBA, parse_color

from lexmesh.io.documents.colours import BLACK, WHITE, Colour, blends_in
from lexmesh.io.documents.html import media

MAX_RULES = 5_000  # Each is matched against the whole page.
OFF_PAGE = -999  # In any unit.
MIN_FONT_PIXELS = 2
MIN_OPACITY = 0.05
MIN_GAP_PIXELS = 4.5  # Less only groups the digits of one number.
MAX_NESTING = 4  # Of rules within rules.

_SPACINGS = ("margin", "padding")
_SIDES = {"left": "left", "right": "right", "inline-start": "left", "inline-end": "right"}
_SHORTHANDS = {"background-color": "background", "text-decoration-line": "text-decoration"} | {
    f"{spacing}-{name}": f"{spacing}-{side}" for spacing in _SPACINGS for name, side in _SIDES.items()
}
_OFFSETS = ("left", "top", "text-indent", "margin-left")
_SIZES = ("height", "max-height", "width", "max-width")
_PROPERTIES = {
    *("display", "visibility", "opacity", "font-size", "color", "background", "background-image", "text-decoration"),
    *("vertical-align", "overflow", "transform", "clip", "clip-path", "content", *_SIZES, *_OFFSETS, *_SHORTHANDS),
    *("grid-template-columns", "grid-auto-flow", "grid-column", "grid-row", "grid-area", *_SPACINGS),
}
_ATTRIBUTES = {"color": "color", "text": "color", "bgcolor": "background", "background": "background-image"}
_LENGTH = re.compile(r"(?P<number>-?(?:\d*+\.)?\d++)(?P<unit>[a-z%]*)")
_PSEUDO_ELEMENT = re.compile(r"::?(before|after)$")
_CLIPPED = re.compile(r"rect\((?:[01](?:px)?[, ]*){4}\)|inset\((?:50|100)%\)")
_INLINE = (1_000, 0, 0)  # The specificity of a `style` attribute.

Declarations = Mapping[str, str]


class Look(NamedTuple):
    """What an element passes on to its content."""

    ink: Colour | None = BLACK
    background: Colour | None = WHITE  # None for a picture, or a colour that cannot be worked out.
    is_invisible: bool = False
    is_tiny: bool = False

    @property
    def is_seen(self) -> bool:
        return not (self.is_invisible or self.is_tiny or blends_in(self.ink, self.background))

    def within(self, style: Declarations) -> "Look":
        """Return the look inside an element with that `style`."""
        look = self
        if "color" in style and style["color"] not in ("inherit", "currentcolor"):
            look = look._replace(ink=_colour(style["color"], look.background))
        if style.get("background-image", "none") != "none":
            look = look._replace(background=None)
        elif style.get("background", "none") != "none":
            look = look._replace(background=_colour(style["background"], look.background))
        if "visibility" in style:
            look = look._replace(is_invisible=style["visibility"] in ("hidden", "collapse"))
        if (size := _LENGTH.fullmatch(style.get("font-size", ""))) and size["unit"] in ("", "px", "pt"):
            look = look._replace(is_tiny=float(size["number"]) < MIN_FONT_PIXELS)
        elif size:
            look = look._replace(is_tiny=not float(size["number"]) or (look.is_tiny and size["unit"] != "rem"))
        return look


def is_removed(style: Declarations) -> bool:
    """Tell whether `style` takes an element out of sight, with all that it holds."""
    is_collapsed = style.get("overflow") == "hidden" and any(_number(style, name) == 0 for name in _SIZES)
    is_off_page = any(_number(style, name, 0) <= OFF_PAGE for name in _OFFSETS)
    is_gone = style.get("display") == "none" or style.get("transform") == "scale(0)"
    return is_gone or _number(style, "opacity") < MIN_OPACITY or is_collapsed or is_off_page


def is_only_spoken(style: Declarations) -> bool:
    """Tell whether `style` keeps an element for screen readers alone."""
    return any(_CLIPPED.fullmatch(style.get(name, "")) for name in ("clip", "clip-path"))


def is_lifted(style: Declarations) -> bool:
    """Tell whether `style` sets words in a size of their own above the line."""
    is_above = style.get("vertical-align") in ("top", "text-top") or _number(style, "vertical-align", 0) > 0
    return "font-size" in style and (is_above or _number(style, "top") < 0)


def has_gap(style: Declarations, side: str) -> bool:
    """Tell whether margin and padding part an element from the words to its "left" or "right"."""
    return sum(media.pixels(style.get(f"{name}-{side}", "")) or 0 for name in _SPACINGS) >= MIN_GAP_PIXELS


def grid_columns(style: Declarations) -> int:
    """Return how many columns a grid has that is filled row by row, or 0 if that is not known."""
    if style.get("display") not in ("grid", "inline-grid") or "column" in style.get("grid-auto-flow", ""):
        return 0
    count = 0
    for track in tinycss2.parse_component_value_list(style.get("grid-template-columns", "")):
        if track.type != "function":
            count += track.type in ("dimension", "percentage", "ident")
        elif track.name == "repeat":
            parts = [part for part in track.arguments if part.type not in ("whitespace", "literal", "[] block")]
            if not parts or not (times := getattr(parts[0], "int_value", 0)):
                return 0
            count += times * len(parts[1:])
        elif track.name == "var":
            return 0
        else:
            count += 1
    return count


def generated(style: Declarations, side: str) -> str:
    """Return the words that a style sheet puts "before" or "after" an element. An icon font's codes are none."""
    if not (own := {name.partition(" ")[2]: value for name, value in style.items() if name.startswith(side)}):
        return ""
    tokens = tinycss2.parse_component_value_list(own.get("content", ""))
    text = "".join(token.value for token in tokens if token.type == "string")
    return text if text.isprintable() and not is_removed(own) and own.get("visibility") != "hidden" else ""


def cascade(tree: LexborHTMLParser) -> dict[int, Declarations]:
    """Return the declarations that win for each element that has any, by its `mem_id`.

    Those of a pseudo-element have its side in their names: "before content".
    """
    found: dict[int, list[tuple[bool, tuple[int, ...], str, str]]] = defaultdict(list)
    for attribute, name in _ATTRIBUTES.items():
        for node in tree.css(f"[{attribute}]"):
            found[node.mem_id].append((False, (), name, (node.attributes[attribute] or "").lower()))
    sheets = (sheet for sheet in tree.css("style") if media.applies(sheet.attributes.get("media") or ""))
    rules = (rule for sheet in sheets for rule in _rules(tinycss2.parse_stylesheet(sheet.text(deep=False))))
    for selector, declarations in itertools.islice(rules, MAX_RULES):
        prefix = f"{side[1]} " if (side := _PSEUDO_ELEMENT.search(selector)) else ""
        ranked = [(important, _specificity(selector), prefix + name, value) for important, name, value in declarations]
        for node in _matches(tree, _PSEUDO_ELEMENT.sub("", selector)):
            found[node.mem_id] += ranked
    parsed = functools.cache(_declarations)
    for node in tree.css("[style]"):
        declarations = parsed(node.attributes["style"] or "")
        found[node.mem_id] += [(important, _INLINE, name, value) for important, name, value in declarations]
    return {
        node: {name: value for _, _, name, value in sorted(all_of, key=lambda one: one[:2])}
        for node, all_of in found.items()
    }


def _rules(sheet: Iterable[Any], depth: int = 0) -> Iterator[tuple[str, list[tuple[bool, str, str]]]]:
    for rule in sheet:
        if rule.type == "qualified-rule" and (declarations := _declarations(rule.content)):
            runs = itertools.groupby(rule.prelude, lambda token: token == ",")
            yield from ((tinycss2.serialize(run).strip(), declarations) for is_comma, run in runs if not is_comma)
        elif rule.type == "at-rule" and rule.content and depth < MAX_NESTING:
            query = tinycss2.serialize(rule.prelude).strip()
            if rule.lower_at_keyword == "layer" or (rule.lower_at_keyword == "media" and media.applies(query)):
                yield from _rules(tinycss2.parse_rule_list(rule.content), depth + 1)


def _declarations(css: str | list[Any]) -> list[tuple[bool, str, str]]:
    """Return whether each declaration that bears on what is seen is important, with its name and value."""
    return [
        (one.important, *longhand)
        for one in tinycss2.parse_blocks_contents(css, skip_comments=True)
        if one.type == "declaration" and (name := one.lower_name) in _PROPERTIES
        if (value := tinycss2.serialize(one.value).strip())
        for longhand in _longhands(name, value)
    ]


def _longhands(name: str, value: str) -> list[tuple[str, str]]:
    if name not in _SPACINGS:
        return [(_SHORTHANDS.get(name, name), value if name == "content" else value.lower())]
    top, *others = value.lower().split()
    right = others[0] if others else top
    return [(f"{name}-right", right), (f"{name}-left", others[2] if len(others) > 2 else right)]


def _matches(tree: LexborHTMLParser, selector: str) -> list[LexborNode]:
    try:
        return tree.css(selector) if selector and "::" not in selector else []
    except SelectolaxError:  # A browser passes over a selector that it does not know, too.
        return []


def _specificity(selector: str) -> tuple[int, ...]:
    return selector.count("#"), len(re.findall(r"[.:\[]", selector)), len(re.findall(r"(?:^|[\s>+~])\w", selector))


def _number(style: Declarations, name: str, default: float = 1) -> float:
    length = _LENGTH.fullmatch(style.get(name, ""))
    return float(length["number"]) if length else default


def _colour(value: str, behind: Colour | None) -> Colour | None:
    if not isinstance(colour := parse_color(value), RGBA):
        return None
    if colour.alpha == 1:
        return 255 * colour.red, 255 * colour.green, 255 * colour.blue
    return behind if colour.alpha < MIN_OPACITY else None
