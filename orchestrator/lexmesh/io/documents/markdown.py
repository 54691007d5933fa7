"""Writing the blocks of a document as Markdown, which the parser reads with its headings, lists and tables."""

import re
from collections.abc import Sequence

_BLOCK_MARK = re.compile(r"#{1,6}(?:\s|$)|```|~~~")
_RAISED = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")


def paragraph(text: str) -> str:
    """Return `text`, escaped if it would open a heading or a fence that governs what follows."""
    return f"\\{text}" if _BLOCK_MARK.match(text) else text


def superscript(text: str) -> str:
    return text.translate(_RAISED)


def heading(text: str, level: int = 1) -> str:
    return f"{'#' * level} {text}"


def table(rows: Sequence[Sequence[str]], *, has_header: bool | None = None) -> str:
    """Return a table whose first row is its header or, if it has no header, a list of its rows."""
    width = max(map(len, rows))
    padded = [[*row, *[""] * (width - len(row))] for row in rows]
    if len(rows) < 2 or not (_opens_with_header(padded) if has_header is None else has_header):
        separator = ": " if width == 2 else "; "
        return "\n".join(f"- {paragraph(separator.join(cell.rstrip(':') for cell in row if cell))}" for row in rows)
    lines = (" | ".join(cell.replace("|", r"\|") for cell in row) for row in [padded[0], ["---"] * width, *padded[1:]])
    return "\n".join(f"| {line} |" for line in lines)


def _opens_with_header(rows: Sequence[Sequence[str]]) -> bool:
    """Guess for a table that does not say. Two columns are more often names and values: "Seats | 40"."""
    first, *rest = rows
    if len(first) > 2:
        return any(map(str.isalpha, "".join(first[1:])))
    return not re.search(r"\d", first[-1]) and len(rest) > 1 and all(re.search(r"\d", row[-1]) for row in rest)
