"""Answers in files: what their columns may be called, and how tools write a list of sources into one cell."""

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lexmesh.check import rows
from lexmesh.check.results import CheckedAnswer, ClaimStatus
from lexmesh.check.rows import SourcedAnswer, checked_answer
from lexmesh.io.fields import ID_COLUMN, LANGUAGE_COLUMN, InputRow, Schema
from lexmesh.io.json_files import parsed_json
from lexmesh.results import Failure
from lexmesh_core.errors import InputError
from lexmesh_dbs.tables import Column

ANSWERS = Schema(
    "answers",
    (
        Column("answer", rows.ANSWER_KEYS),
        Column("sources", rows.SOURCES_KEYS, fallbacks=(rows.SOURCES_FALLBACK, "source")),
        Column("source_ids", rows.SOURCE_IDS_KEYS, required=False),
        Column("question", rows.QUESTION_KEYS, required=False),
        Column("history", rows.HISTORY_KEYS, required=False),
        ID_COLUMN,
        LANGUAGE_COLUMN,
    ),
)
RESULT_COLUMNS = (
    *("status", "supported_share", "supported", "contradicted", "unsupported", "wrong_citations"),
    *("failed_claims", "doubtful", "degraded", "passed", "repaired"),
)

_LIST_START = re.compile(r"""\[\s*(?:["'{]|\]$|Document\()""")
_STRING = re.compile(r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\"""")


def to_answer(row: InputRow, number: int) -> SourcedAnswer | Failure:
    """Return `row` as a `SourcedAnswer`, or a `Failure` if it is invalid. A row with no id gets `number`."""
    values = {"id": number} | {name: value for name, value in row.values.items() if value not in (None, "")}
    # DeepEval saves both of its columns of sources, filled or not.
    if "sources" not in values and "actual_output" in row.cells and (context := row.cells.get(rows.SOURCES_FALLBACK)):
        values["sources"] = context
    try:
        if row.problem and not ("sources" in values and row.problem.startswith("It has no sources.")):
            raise InputError(row.problem)
        if isinstance(cell := values.get("sources"), str):
            values["sources"] = _sources_in(cell, is_deepeval=_is_deepeval(cell, row))
        for name in ("source_ids", "history"):
            if isinstance(cell := values.get(name), str) and cell.lstrip().startswith("["):
                values[name] = _list_in(cell.strip(), name.replace("_", " "))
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
        result.passed,
        result.repaired,
    ]


def _is_deepeval(cell: str, row: InputRow) -> bool:
    """Tell whether DeepEval wrote a cell of sources. A column called "context" may be anybody's."""
    is_context = cell == row.cells.get("context") and "actual_output" in row.cells
    return is_context or cell == row.cells.get("retrieval_context")


def _sources_in(cell: str, *, is_deepeval: bool) -> list[Any]:
    """Return the sources in a cell that holds a JSON list, a list as Python prints it, or plain text."""
    if _LIST_START.match(listed := cell.strip()):
        return _list_in(listed, "sources")
    # DeepEval joins them with bare bars. Those of a Markdown table have a space beside them, or open a line.
    is_joined = is_deepeval and not re.search(r"^[^\S\n]*\|| \| ", cell, re.MULTILINE)
    return list(cell.split("|")) if is_joined else [cell]


def _list_in(listed: str, what: str) -> list[Any]:
    if isinstance(items := parsed_json(listed), list):
        return items
    with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # A warning about an escape would quote the text.
        return list(_python_items(listed))
    raise InputError(
        f"The cell of its {what} starts like a list, but is no whole one; a spreadsheet may have cut it. "
        'Write it as JSON, such as ["first", "second"], or use JSON Lines.'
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
            yield {field.arg: _literal(field.value) for field in item.keywords}
        else:
            yield ast.literal_eval(item)


def _literal(node: ast.expr) -> Any:
    """Return the value that `node` spells out, without the parts that are objects, such as a date in metadata."""
    if isinstance(node, ast.Dict):
        return {_literal(key): _literal(value) for key, value in zip(node.keys, node.values, strict=True) if key}
    with suppress(ValueError):
        return ast.literal_eval(node)
    return None
