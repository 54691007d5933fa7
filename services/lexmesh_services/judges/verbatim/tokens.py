"""Cutting code into tokens, without its prompts, comments, quotes and layout. It is the same for every language."""

import html
import re
from typing import NamedTuple

PLACEHOLDER = r"<[A-Za-z][\w .-]{0,40}+>|\$?\{\{? ?\w[\w.-]{0,40}+ ?\}\}?"

_CHARACTER = r"[^\W\u3000-\u9fff]|[-/~@$%*+]|\\(?=\S)"
_TOKEN = re.compile(
    rf"&(?:amp|lt|gt);|(?:{PLACEHOLDER}|{_CHARACTER}|(?<!\.)\.++(?=[\w/<{{])|:(?=[\w/<{{])(?<=[\w/>}}]:))++|[^\s\\\"'“”‘’`]"
)
_PROMPT = r"^[ \t]*+(?:>>>|\.\.\.|[$>%❯]|PS[^>\n]{0,80}>|[A-Z]:\\[^>\n]{0,80}>|\S{1,40}@\S{1,80}[$#])(?=\s)"
_COMMENT = (
    r"(?<!\S)(?:\#(?![\w!])|//|(?<![^\n])--\s).*|/\*\s(?:[^*/]|\*(?!/)|/(?!\*))*+\*/|^[ \t]*+(?:\.\.\.|…)[ \t]*+$"
)
_NO_CODE = re.compile(rf"""(?P<string>"[^"\n]*+")|{_PROMPT}|{_COMMENT}""", re.MULTILINE)
_LINE = re.compile(r"(?:\\\r?\n|.)++")


class Token(NamedTuple):
    """A word, a path or a sign."""

    text: str
    start: int
    end: int
    quoted_until: int = 0  # If it opens a quoted string, where that ends.
    under: str = ""  # In a block, the line that its own is indented under.


def tokens_of(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    """Return the tokens of `text`, or of a stretch of it."""
    tokens = []
    for token in _TOKEN.finditer(text, start, len(text) if end is None else end):
        quote = text[token.start() - 1] if token.start() else ""
        closing = text.find(quote, token.end(), token.end() + 200) if quote in ('"', "'") else 0
        plain = re.sub(r"\\(?=[_*/])", "", token[0]) if "\\" in token[0] else token[0]
        tokens.append(Token(html.unescape(plain), *token.span(), max(closing, 0)))
    return tokens


def bare_code(code: str) -> str:
    """Return `code` with spaces in place of its prompts and its comments."""
    return _NO_CODE.sub(lambda found: found["string"] or " " * len(found[0]), code)


def lines_of_code(code: str) -> list[list[Token]]:
    """Return the tokens of each line that has any. One that is continued counts as one."""
    bare, lines, open_lines = bare_code(code), [], [(-1, "")]
    for line in _LINE.finditer(bare):
        if tokens := tokens_of(bare, *line.span()):
            indent = len(line[0]) - len(line[0].lstrip(" \t-"))
            while open_lines[-1][0] >= indent:
                open_lines.pop()
            lines.append([token._replace(under=open_lines[-1][1]) for token in tokens])
            open_lines.append((indent, " ".join(token.text for token in tokens if token.text[0].isalnum())))
    return lines
