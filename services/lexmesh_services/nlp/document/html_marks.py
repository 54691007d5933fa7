"""The HTML and the deletions that a Markdown text may hold. A reader sees neither."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_ATTRIBUTES = r"(?:\s[^<>]{0,500})?/?>"
# Only these are tags. Other words in angle brackets are likelier placeholders, as in "kiln add <name>".
_INLINE = "a|abbr|b|big|code|em|font|i|img|ins|kbd|mark|small|span|strong|tt|u"
_BLOCKS = "article|blockquote|body|center|dd|details|div|dl|dt|h[1-6]|hr|html|li|main|ol|p|pre|section|summary|ul"
_MARK = re.compile(
    rf"""(?P<code> ```(?:[^`]|`(?!``))*+``` | `[^`\n]++` )
    | (?P<hidden> (?<![~\\])~~(?![~\s])(?:[^~\n]|~(?!~)|\n(?![^\S\n]*\n))++(?<!\s)~~(?!~)
        | <!--(?:[^-<]|-(?!->)|<(?!!--))*+-->
        | ^(?:\d{{1,6}}\r?\n)?\d[\d:.,]{{4,12}}[ ]-->[ ]\d[\d:.,]{{4,12}}.*
        | ^\[(?://|comment)\]:[ ](?:\#|<>)[ ].*
        | <(?P<name>del|s|strike|script|style){_ATTRIBUTES}(?:[^<]|<(?!/?(?P=name)\b))*+</(?P=name)> )
    | </?(?P<block>{_BLOCKS}){_ATTRIBUTES} | </?(?:{_INLINE}){_ATTRIBUTES} | </v>""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_OPENINGS = {"li": "\n\n- ", **{f"h{level}": "\n\n# " for level in range(1, 7)}}


class Mark(NamedTuple):
    """Characters that are no content, and what does the same in Markdown."""

    characters: range
    stand_in: str
    is_hidden: bool  # It has words in it, and is not just a tag.


def html_marks(text: str) -> Iterator[Mark]:
    """Yield the tags, the comments, the subtitles' times and the struck-out words of `text`, outside its code."""
    for mark in _MARK.finditer(text) if any(sign in text for sign in ("<", "~~", "]: #", "-->")) else ():
        if not mark["code"]:
            block = (mark["block"] or "").lower()
            opening = _OPENINGS.get(block) if mark[0][1] != "/" else None
            stand_in = opening or ("\n\n" if block else "")
            yield Mark(range(*mark.span()), stand_in, bool(mark["hidden"]))
