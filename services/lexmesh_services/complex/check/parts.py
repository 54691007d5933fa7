"""The parts of an answer. Every word lies in one, whether it is judged or not."""

import bisect
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lexmesh_protos.v1.entailment_pb2 import Statement
from lexmesh_services.complex.check.citations import Citation
from lexmesh_services.nlp.document import Document, Table
from lexmesh_services.nlp.document.grids import Grid
from lexmesh_services.nlp.document.reading import find_data
from lexmesh_services.nlp.document.segments import NO_LEAD, NULL
from lexmesh_services.nlp.document.sentences import is_open
from lexmesh_services.nlp.document.tables import add_grid

FRAMING = "It is a heading, a lead-in or markup. It states nothing by itself, and is read with any claims under it."
REASONING = "It is the model's reasoning, and no part of its answer."
REFERENCE = "It lists a source, and states nothing to check."

# A line or a cell, without the marks that open an item, a heading or a quotation.
_STRETCH = re.compile(
    r"(?:^[ \t>]*+(?:[-*+•]|(?:\d{1,3}|[a-i])[.)]|[A-I]\)|#{1,6})[ \t])?[^\S\n]*+(?P<words>[^\n|]*[^\s|])?",
    re.MULTILINE,
)
_WORD = re.compile(r"[^\W_]")
_BEFORE_DATA, _AFTER_DATA = (
    re.compile(r"(?:\A|\n[ \t]*\n|```\w*)\s*\Z"),
    re.compile(r"\s*?(?:\n|```|\Z)"),
)


class Pointer(NamedTuple):
    """The pronouns by which a claim leans on earlier ones."""

    targets: Sequence[int]  # Where those start.
    subject: range  # The pronoun, if there is just one and it is the subject.
    name: str  # What it is read as, if anything.


@dataclass(eq=False)
class AnswerPart:
    """One sentence, list item, table cell or block of code of an answer."""

    characters: range
    statement: Statement | None = None  # As it is judged. Without one, it claims nothing for that `reason`.
    reason: str = FRAMING
    lead_in: range = range(0)
    is_reply: bool = False  # True if the question's words are in its statement.
    citations: list[Citation] = field(default_factory=list)
    value: range = range(0)  # In JSON, CSV or HTML, the value alone.
    pointer: Pointer | None = None

    @property
    def cited(self) -> list[str]:
        return list(dict.fromkeys(id for citation in self.citations for id in citation.ids))


def data_parts(answer: str) -> Iterator[tuple[range, list[AnswerPart]]]:
    """Yield each block of JSON, CSV or HTML's tables in an answer, with a claim for each of its values."""
    for data in find_data(Document(answer)):
        start, stop = data.characters.start, data.characters.stop
        is_markdown = isinstance(data, Grid) and not data.is_delimited and answer[start] != "<"
        is_apart = _BEFORE_DATA.search(answer, max(start - 40, 0), start) and _AFTER_DATA.match(
            answer, stop - 1 if answer[stop - 1] == "\n" else stop
        )
        if is_apart and not is_markdown:
            document = Document(answer)
            add_grid(document, data, NO_LEAD) if isinstance(data, Grid) else data.add_to(document, NO_LEAD)
            yield data.characters, [part for table in document.tables for part in _values(document, table)]


def _values(document: Document, table: Table) -> Iterator[AnswerPart]:
    leads = [table.lead, *document.leads(table.lead)] if table.lead != NO_LEAD else []
    path = [document.segments[lead].text for lead in leads[:1]]
    for record in table.records:
        (_, first), *others = record.cells.items()
        is_named = len(table.records) > 1 and others
        for name, cell in others if is_named else record.cells.items():
            names = [*path, *[first.text] * bool(is_named), name if not name.isdigit() else ""]
            lead = ", ".join(filter(None, names))
            line_start = max(document.text.rfind(mark, 0, cell.characters.start) for mark in "\n,{") + 1
            written = document.text[line_start : cell.characters.stop]
            statement = Statement(
                text=f"{lead}: {cell.text}" if lead else cell.text, lead_length=len(lead), written=written
            )
            yield from [AnswerPart(cell.characters, statement, value=cell.characters)] if cell.text != NULL else ()


def listed(answer: str, parts: Sequence[AnswerPart]) -> list[AnswerPart]:
    """Return `parts` in order, with all the words between them.

    Those join the sentence that they open or close, as "In short," and a citation do, or else are parts of their own.
    """
    result: list[AnswerPart] = []
    for part in [*sorted(parts, key=lambda part: part.characters.start), None]:
        start, stop = result[-1].characters.stop if result else 0, part.characters.start if part else len(answer)
        for found in _STRETCH.finditer(answer, start, stop):
            if not found["words"] or not _WORD.search(found["words"]):
                continue
            words = range(*found.span("words"))
            is_closing = result and found.start() == start and answer[start - 1] != "\n"
            is_opening = part and not answer[words.stop : stop].strip(" \t")
            is_mark = words.start == start or found["words"].endswith(("]", "】", ")", "."))
            if is_opening and part and not (is_closing and is_mark):
                part.characters = range(words.start, part.characters.stop)
            elif is_closing and not (answer[words.start].isalpha() and _is_whole(answer, result[-1], words.start)):
                result[-1].characters = range(result[-1].characters.start, words.stop)
            else:
                result.append(AnswerPart(words))
        result += [part] if part else []
    return result


def _is_whole(answer: str, part: AnswerPart, next_word: int) -> bool:
    """Tell whether `part` has ended with a stop by the time that the next word comes."""
    return not is_open(answer[part.characters.start : next_word].rstrip("*_ "))


def attach(answer: str, parts: Sequence[AnswerPart], citations: Sequence[Citation]) -> None:
    """Give each citation to the items of the lead-in that it stands in, or else to its own part or the one before."""
    claims = [part for part in parts if part.statement]
    led = [part for part in claims if part.lead_in]
    for citation in citations if claims else ():
        start = citation.characters.start
        line_start = answer.rfind("\n", 0, start) + 1
        items = [
            part
            for part in led
            if line_start < part.lead_in.stop
            and start < part.characters.start
            and "\n" in answer[start : part.characters.start]
            and "\n" not in answer[start : part.lead_in.start]
        ]
        own = max(bisect.bisect_right(claims, start, key=lambda part: part.characters.start) - 1, 0)
        for part in items or [claims[own]]:
            part.citations.append(citation)
