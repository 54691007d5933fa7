"""Converting wikitext to plain text."""

import re
from collections.abc import Iterator

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, HTMLEntity, Node, Tag, Template, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

from lexmesh_dbs.packs.schema import WikipediaSettings

BOLD = "\x02"  # On both sides of bold text.
PLACEHOLDER = "\ufffc"  # Where a template or a formula stood. A name that holds one is incomplete.

MAX_LEAD_CHARACTERS = 30_000
STEM_CHARACTERS = 5

_CANONICAL_NAMESPACES = ("file", "image", "category")  # These work in every language.
_INLINE_TAGS = {"abbr", "b", "big", "blockquote", "em", "i", "nowiki", "small", "span", "strong", "sub", "u"}
_LIST_TAGS = {"li", "dd", "dt"}
_NOTES = re.compile(r"<!--.*?(?:-->|\Z)|<ref\b[^<>]*/>|<ref\b[^<>]*>.*?(?:</ref\s*>|\Z)|__[A-Z]+__", re.S)
_HEADING = re.compile(r"^==.*", re.M)
_VARIANTS = re.compile(r"-\{(?:[\w-]+:)?([^;{}]*+)[^{}]*+\}-")  # A word in several scripts. The first is kept.
_EMPTIED_BRACKETS = re.compile(rf" ?[(（][\s,;，；{PLACEHOLDER}]*[)）]")


def template_name(template: Template) -> str:
    """Return the template's name in lower case, with spaces for underscores."""
    return " ".join(str(template.name).replace("_", " ").lower().split())


def link_target(link: Wikilink) -> str:
    """Return the title that `link` leads to, with its section if it names one."""
    return " ".join(str(link.title).replace("_", " ").split())


def parse(wikitext: str) -> Wikicode:
    """Parse wikitext, leaving out comments, references and behaviour switches such as __NOTOC__."""
    # Editors leave quotes unbalanced, which would make the parser give up on the templates around them.
    code: Wikicode = mwparserfromhell.parse(_NOTES.sub("", wikitext), skip_style_tags=True)
    return code


def lead(wikitext: str) -> Wikicode:
    """Parse and return the lead section, which stands before the first heading."""
    return parse(_HEADING.split(wikitext[:MAX_LEAD_CHARACTERS], maxsplit=1)[0])


class Markup:
    """Renders wikitext as plain text, by one language's settings."""

    def __init__(self, settings: WikipediaSettings) -> None:
        self._hidden = {*_CANONICAL_NAMESPACES, *map(str.lower, settings.hidden_namespaces)}
        self._transparent = set(settings.transparent_templates)

    def text(self, code: Wikicode) -> str:
        """Return the visible text, with `BOLD` and `PLACEHOLDER` marks."""
        text = _VARIANTS.sub(r"\1", self._join(code)).replace("\xa0", " ")
        return text.replace("'''''", BOLD).replace("'''", BOLD).replace("''", "")

    def paragraphs(self, code: Wikicode) -> Iterator[str]:
        """Yield the paragraphs of the visible text, with their marks, skipping lists and tables."""
        for line in self.text(code).splitlines():
            paragraph = " ".join(_EMPTIED_BRACKETS.sub("", line).split()).strip(f"{PLACEHOLDER} ")
            if paragraph and paragraph[0] not in "*|!{}":
                yield paragraph

    def prose(self, wikitext: str) -> str:
        """Return the paragraphs of `wikitext`, one to a line, without headings or marks."""
        paragraphs = "\n".join(self.paragraphs(parse(_HEADING.sub("", wikitext))))
        return re.sub("  +", " ", paragraphs.replace(BOLD, "").replace(PLACEHOLDER, ""))

    def links(self, code: Wikicode) -> dict[str, str]:
        """Return the name behind each link's label: the title if the label is a form of it, or else the label.

        "Georgia" may stand for "Georgia (U.S. state)", but "Brittany" is not "Regions of France".
        """
        names: dict[str, str] = {}
        for link in code.filter_wikilinks():
            if not self._is_hidden(link):
                label, title = self.text(link.text or link.title).strip(), link_target(link)
                names.setdefault(label, title if title.startswith(label[:STEM_CHARACTERS]) else label)
        return names

    def _is_hidden(self, link: Wikilink) -> bool:
        namespace, colon, _ = link_target(link).partition(":")
        return bool(colon) and namespace.lower() in self._hidden

    def _join(self, code: Wikicode) -> str:
        return "".join(map(self._render, code.nodes))

    def _render(self, node: Node) -> str:
        match node:
            case Text():
                return str(node.value)
            case HTMLEntity():
                return str(node.normalize())
            case Wikilink():
                return "" if self._is_hidden(node) else self._join(node.text or node.title)
            case ExternalLink() if node.title:
                return self._join(node.title)
            case Template() if template_name(node) in self._transparent and node.has("1"):
                return self._join(node.get("1").value)
            case Tag() if str(node.tag).lower() in _LIST_TAGS:
                return "*"
            case Tag() if str(node.tag).lower() in _INLINE_TAGS and node.contents:
                return self._join(node.contents)
        return PLACEHOLDER
