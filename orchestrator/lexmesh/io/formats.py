"""Results as the bytes of an output file."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from lexmesh.results import Failure, Label, Verdict
from lexmesh_core.errors import InputError

JSON_LINES, CSV = "jsonl", "csv"
ERROR = "error"  # What a row without a verdict is counted as.

_CSV_COLUMNS = (
    *("id", "label", "confidence", *(f"p_{label.lower()}" for label in Label)),
    *("judge", "global_fitness", "reason", "evidence", "degraded", "relation", "error"),
)
# In much of the world a spreadsheet splits at semicolons, even inside these quotes, so a cell may start there too.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*+[=+\-@＝＋－＠])')
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Chunk(NamedTuple):
    """The results of one batch, ready to be written."""

    data: bytes
    counts: Counter[str]  # By label, or ERROR.


def format_of(output: str, chosen: str) -> str:
    """Return the output format: `chosen`, or else the one that the file name implies."""
    suffix = Path(output).suffix.lower()
    if chosen not in ("", JSON_LINES, CSV):
        raise InputError(f"--format takes {JSON_LINES} or {CSV}, not {chosen!r}.")
    if not chosen and suffix in (".xlsx", ".xls", ".tsv", ".xml", ".parquet", ".gz"):
        raise InputError(f"Results are JSON Lines or CSV, not {suffix}. End the output's name in .jsonl or .csv.")
    return chosen or (CSV if suffix == ".csv" else JSON_LINES)


def header(format: str) -> bytes:
    """Return the bytes that start an output file: the CSV header, or nothing."""
    return _csv([_CSV_COLUMNS]) if format == CSV else b""


def encode(results: Sequence[Verdict | Failure], format: str) -> Chunk:
    """Encode `results` in `format`, and count them by label."""
    counts = Counter(result.label.value if isinstance(result, Verdict) else ERROR for result in results)
    if format == CSV:
        return Chunk(_csv(map(_cells, results)), counts)
    return Chunk("".join(json.dumps(result.to_json()) + "\n" for result in results).encode(), counts)


def _cells(result: Verdict | Failure) -> list[object]:
    if isinstance(result, Failure):
        return [result.id, *[None] * (len(_CSV_COLUMNS) - 2), result.error]
    return [
        *(result.id, result.label, result.confidence, *(result.probabilities[label] for label in Label)),
        *(result.judge, result.global_fitness),
        " ".join(f"{finding.rule}: {finding.reason}" for finding in result.rules if finding.decisive),
        " … ".join(span.text for span in result.evidence),
        " ".join(result.degraded),
        result.relation,
        None,
    ]


def _csv(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_escape_cell, row) for row in rows)
    return text.getvalue().encode(errors="backslashreplace")


def _escape_cell(cell: object) -> object:
    """Return a text cell on one line, with an apostrophe wherever a spreadsheet would see a formula."""
    if not isinstance(cell, str) or _NUMBER.fullmatch(cell):
        return cell
    return _FORMULA.sub("'", _CONTROL.sub(" ", cell))
