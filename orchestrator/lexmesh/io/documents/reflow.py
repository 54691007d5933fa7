"""Making paragraphs, headings and tables of the lines of a PDF, which knows only where its characters stand."""

import itertools
import re
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lexmesh.io.documents import markdown
from lexmesh.io.documents.places import PAGE_BREAK
from lexmesh.io.documents.unwrapping import Unwrapper
from lexmesh_dbs.normalize import HAN

PARAGRAPH_GAP = 1.25  # In the document's usual steps from one line to the next.
OTHER_SIZE = 1.15  # The ratio of two lines' heights from which they are in different type.
MAX_HEADING_CHARACTERS = 120

_SENTENCE_END = re.compile(r"[.!?:。！？：][\"'”’)\]]*$")
_BULLET = re.compile(r"[•◦▪‣●■]|\d{1,2}[.)](?= |$)")


class Cell(NamedTuple):
    """Words that stand together on a line. Places are in points."""

    text: str
    left: float
    right: float


class Line(NamedTuple):
    cells: Sequence[Cell]
    bottom: float
    height: float
    is_in_margin: bool
    page: int = 0

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)


def reflow(pages: Sequence[Sequence[Line]], language: str) -> str:
    """Return the pages as Markdown with a form feed after each. A paragraph may run from one page into the next."""
    numbered = [line._replace(page=number) for number, page in enumerate(pages) for line in page]
    lines = list(_without_running_heads(numbered, len(pages)))
    blocks, page = [], 0
    for first_page, last_page, block in _blocks(lines, language) if lines else ():
        blocks += [PAGE_BREAK * (first_page - page), block]
        page = last_page
    return "\n\n".join(filter(None, [*blocks, PAGE_BREAK * (len(pages) - page)]))


def _without_running_heads(lines: Sequence[Line], pages: int) -> Iterator[Line]:
    """Drop the lines in the margins that page after page repeats. Those without a page number come first, once."""

    def patterns(line: Line) -> set[str]:
        """Return the line as it is, and with each number in turn counted from the page's."""
        numbers = re.finditer(r"\d{1,5}", text := line.text)
        return {text, *(f"{text[: n.start()]}\0{int(n[0]) - line.page}\0{text[n.end() :]}" for n in numbers)}

    by_page = {(pattern, line.page) for line in lines if line.is_in_margin for pattern in patterns(line)}
    counts = Counter(pattern for pattern, _ in by_page)
    repeated = {pattern for pattern, count in counts.items() if count >= min(max(pages, 2), 3)}
    heads = {line.text: line for line in reversed(lines) if line.is_in_margin and line.text in repeated}
    yield from (line._replace(page=0) for line in heads.values() if line.page == 0)
    for line in lines:
        is_first = heads.get(line.text) is line and line.page > 0
        if is_first or not line.is_in_margin or repeated.isdisjoint(patterns(line)):
            yield line


def _blocks(lines: Sequence[Line], language: str) -> Iterator[tuple[int, int, str]]:
    """Yield each block with its first and last page."""
    unwrapper = Unwrapper((line.text for line in lines), language)
    body_height = statistics.median(line.height for line in lines for _ in line.text.split())
    steps = [
        step / above.height
        for above, line in itertools.pairwise(lines)
        if 0 < (step := above.bottom - line.bottom) < 3 * above.height and line.text[0].islower()
    ]
    usual_step = statistics.median(steps) if steps else 1.2
    at = 0
    while at < len(lines):
        first, end = lines[at], at + 1
        while end < len(lines) and _is_next_row(lines[end - 1], lines[end]):
            end += 1
        if end - at > 1:
            yield first.page, first.page, markdown.table([[cell.text for cell in row.cells] for row in lines[at:end]])
        else:
            while end < len(lines) and _continues(lines[max(end - 2, at) : end + 2], min(end - at, 2), usual_step):
                end += 1
            wrapped = first.text + "".join(
                (PAGE_BREAK * (line.page - above.page) or "\n") + line.text
                for above, line in itertools.pairwise(lines[at:end])
            )
            text = unwrapper.unwrap(wrapped)
            is_large = first.height > OTHER_SIZE * body_height and len(text) <= MAX_HEADING_CHARACTERS
            is_heading = is_large and not text.endswith((".", "。"))
            yield first.page, lines[end - 1].page, (markdown.heading if is_heading else markdown.paragraph)(text)
        at = end


def _is_next_row(above: Line, line: Line) -> bool:
    """Tell whether two lines of one page have the same columns."""
    return (
        above.page == line.page
        and len(above.cells) == len(line.cells) > 1
        and not _BULLET.fullmatch(line.cells[0].text)
        and all(
            upper.left < lower.right and lower.left < upper.right
            for upper, lower in zip(above.cells, line.cells, strict=True)
        )
    )


def _continues(near: Sequence[Line], index: int, usual_step: float) -> bool:
    """Tell whether the line at `index` of some neighbouring lines belongs to the paragraph of the one before it."""
    above, line = near[index - 1 : index + 1]
    has_ended = bool(_SENTENCE_END.search(above.text))
    is_other_type = max(above.height, line.height) > OTHER_SIZE * min(above.height, line.height)
    if is_other_type or (_BULLET.match(line.text) and (has_ended or not line.text[0].isdigit())):
        return False
    if above.text.endswith("-") or (line.text[0].islower() and not has_ended):
        return True
    if any(_is_next_row(line, below) for below in near[index + 1 :]):
        return False
    step = above.bottom - line.bottom
    is_in_column = above.page == line.page and step > 0
    if step > PARAGRAPH_GAP * usual_step * above.height if is_in_column else has_ended:
        return False
    # A line that stops although the next word would have fitted is the last of its paragraph.
    width = max(other.cells[-1].right - other.cells[0].left for other in near)
    next_word = re.match(rf"[{HAN}]|\S+", line.text)
    letter = (line.cells[-1].right - line.cells[0].left) / len(line.text)
    return above.cells[-1].right - above.cells[0].left + letter * (len(next_word[0] if next_word else "") + 3) > width
