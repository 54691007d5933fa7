"""Which media queries hold on the screen for which a page is read: that of a desktop, in light colours."""

import operator
import re

WIDTH, HEIGHT = 1_280, 800  # In pixels.

_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "em": 16, "rem": 16}
_LENGTH = re.compile(r"(-?(?:\d*+\.)?\d++)([a-z]*)")
_SIZES = {"width": WIDTH, "height": HEIGHT, "device-width": WIDTH, "device-height": HEIGHT}
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_TRUE = ("", "all", "screen", "orientation:landscape", "hover:hover", "pointer:fine", "prefers-color-scheme:light")


def applies(queries: str) -> bool:
    """Tell whether any of a list of queries holds. A feature that is not known does not."""
    for query in queries.lower().split(","):
        terms, negation = re.subn(r"^\s*not\b", "", query)
        if all(map(_holds, re.split(r"\band\b", terms.strip().removeprefix("only")))) != bool(negation):
            return True
    return False


def pixels(length: str) -> float | None:
    """Return a length in pixels, or None if it depends on the layout."""
    found = _LENGTH.fullmatch(length)
    return float(found[1]) * _PIXELS[found[2]] if found and found[2] in _PIXELS else None


def _holds(term: str) -> bool:
    term = "".join(term.split()).strip("()")
    term = re.sub(r"^(min|max)-(.+):", lambda bound: bound[2] + (">=" if bound[1] == "min" else "<="), term)
    parts = re.split("([<>]=?|=)", term)
    if len(parts) == 1:
        return term in _TRUE
    values = [_SIZES.get(part) or pixels(part) for part in parts[::2]]
    steps = zip(values, parts[1::2], values[1:], strict=False)
    return all(
        left is not None and right is not None and _COMPARISONS[sign](left, right) for left, sign, right in steps
    )
