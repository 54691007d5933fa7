"""The parts of a sentence that a reader copies: code, options, paths, addresses and identifiers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

URL = r"(?:\b[a-z]{2,10}+://|\bwww\.)(?:[^\s<>()\[\]`\"'*|\u3000-\u9fff\uff00-\uffef]|\([^\s()]{0,99}\))*(?<![.,;:!?_])"
CODE_SPAN = r"(?<!`)(?:``(?!`)(?P<doubled>[^\n]{1,500}?)``|`(?P<code>[^`\n]{1,500}+)`)(?!`)"
_SNAKE, _CAMEL = r"[A-Za-z][^\W_]*+(?:_++[^\W_]++)++", r"[a-z]{2,}+(?:[A-Z][a-z\d]++)++"
IDENTIFIER = rf"(?<![\w-])(?:{_SNAKE}|{_CAMEL}|[A-Za-z_][A-Za-z\d_]*+\[\d++\])(?![\w@])"

_LITERAL = re.compile(
    rf"""{CODE_SPAN}
    | (?<=\]\()(?:mailto:|tel:)?(?P<target>(?![a-z]++://)[^\s()#]{{1,500}}+)
    | (?P<marked>{URL}
        | (?<![\w.+-])[\w.+-]{{1,64}}+@[\w-]++(?:\.[\w-]++)++
        | (?<![^\s("“])(?:--[A-Za-z][\w-]++ | ~?(?:/[\w.-]*\w){{2,}}+/?))
    | (?P<identifier>{IDENTIFIER})""",
    re.VERBOSE,
)


LINK = re.compile(rf"\[(?P<words>[^\[\]\n]{{1,200}}+)\]\((?P<address>{URL})")


class Literal(NamedTuple):
    """Some characters that are right only to the letter."""

    text: str
    is_marked: bool  # Without a mark, an identifier may be only a way to write a name.


def literals(written: str) -> Iterator[Literal]:
    """Yield the literals of a sentence as it is written, with its marks."""
    for found in _LITERAL.finditer(written):
        if text := found[found.lastgroup or 0].strip():
            yield Literal(text, found.lastgroup != "identifier")
