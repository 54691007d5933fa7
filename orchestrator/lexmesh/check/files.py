"""Answers in files: what their columns may be called, and how tools write a list of sources into one cell."""

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lexmesh.check.results import CheckedAnswer, ClaimStatus
from lexmesh.check.rows import ANSWER_KEYS, QUESTION_KEYS, SOURCES_KEYS, SourcedAnswer, checked_answer
from lexmesh.io.fields import ID_COLUMN, LANGUAGE_COLUMN, InputRow, Schema
from lexmesh.io.json_files import parsed_json
from lexmesh.results import Failure
from lexmesh_core.errors import InputError
from lexmesh_dbs.tables import Column

ANSWERS = Schema(
    "answers",
    (
        Column("answer", ANSWER_KEYS),
        # Beside `retrieval_context`, DeepEval's `context` is what should have been retrieved.
        Column("sources", SOURCES_KEYS[:-1], fallbacks=(*SOURCES_KEYS[-1:], "source")),
        Column("question", QUESTION_KEYS, required=False),
        ID_COLUMN,
        LANGUAGE_COLUMN,
    ),
)
RESULT_COLUMNS = (
    *("status", "supported_share", "supported", "contradicted", "unsupported", "wrong_citations"),
    *("failed_claims", "doubtful", "degraded"),
)

_LIST_START = re.compile(r"""\[\s*(?:["'{]|\]$|Document\()""")
_STRING = re.compile(r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\"""")


def to_answer(row: InputRow, number: int) -> SourcedAnswer | Failure:
    """Return `row` as a `SourcedAnswer`, or a `Failure` if it is invalid. A row with no id gets `number`."""
    values = {"id": number} | {name: value for name, value in row.values.items() if value not in (None, "")}
    try:
        if row.problem:
            raise InputError(row.problem)
        if isinstance(cell := values.get("sources"), str):
            values["sources"] = _sources_in(cell, is_deepeval=cell == row.cells.get("retrieval_context"))
    except InputError as error:
        return Failure(values["id"], f"{row.place}: {error}")
    answer = checked_answer(values)
    return Failure(answer.id, f"{row.place}: {answer.error}") if isinstance(answer, Failure) else answer


def result_cells(result: CheckedAnswer) -> list[object]:
    """Return the values of `RESULT_COLUMNS`."""
    return [
        result.status,
        result.supported_share,
        *map(result.count, (ClaimStatus.SUPPORTED, ClaimStatus.CONTRADICTED, ClaimStatus.UNSUPPORTED)),
        result.wrong_citations,
        " | ".join(f"{claim.status}: {claim.text}" for claim in result.claims if claim.has_failed),
        " | ".join(span.text for claim in result.claims for span in claim.doubtful),
        " ".join(result.degraded),
    ]


def _sources_in(cell: str, *, is_deepeval: bool) -> list[Any]:
    """Return the sources in a cell that holds a JSON list, a list as Python prints it, or plain text."""
    if not _LIST_START.match(listed := cell.strip()):
        # DeepEval joins them with bare bars. Those of a Markdown table have a space beside them, or open a line.
        is_joined = is_deepeval and not re.search(r"^\s*\|| \| ", cell, re.MULTILINE)
        return list(cell.split("|")) if is_joined else [cell]
    if isinstance(sources := parsed_json(listed), list):
        return sources
    with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # A warning about an escape would quote the text.
        return list(_python_items(listed))
    raise InputError(
        "Its sources start like a list, but are no whole one; a spreadsheet may have cut the cell. "
        'Write them as ["first", "second"], or use JSON Lines.'
    )


def _python_items(listed: str) -> Iterator[Any]:
    """Yield the items of a printed list or NumPy array, and run none of it."""
    if re.fullmatch(r"\[[\s,]*\]", _STRING.sub("", listed)):  # An array has no commas, so Python would see one string.
        yield from map(ast.literal_eval, _STRING.findall(listed))
        return
    if not isinstance(tree := ast.parse(listed, mode="eval").body, ast.List):
        raise ValueError
    for item in tree.elts:
        if isinstance(item, ast.Call):  # LangChain's Document(id=…, metadata=…, page_content=…).
            yield {field.arg: field.value.value for field in item.keywords if isinstance(field.value, ast.Constant)}
        else:
            yield ast.literal_eval(item)
