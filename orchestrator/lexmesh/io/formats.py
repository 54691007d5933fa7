"""Results as the bytes of an output file."""

import json
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lexmesh.results import Failure, Label, Verdict
from lexmesh_core.errors import InputError

JSON_LINES, CSV, XLSX = FORMATS = ("jsonl", "csv", "xlsx")
ERROR = "error"  # What a row without a verdict is counted as.

VERDICT_COLUMNS = (
    *("id", "label", "confidence", *(f"p_{label.lower()}" for label in Label)),
    *("judge", "global_fitness", "reason", "evidence", "degraded", "relation", "error"),
)


class Chunk(NamedTuple):
    """The results of one batch, ready to be written."""

    data: bytes
    counts: Counter[str]  # By label, or ERROR.


def format_of(output: str, chosen: str) -> str:
    """Return the output format: `chosen`, or else the one that the file name implies."""
    suffix = Path(output).suffix.lower()
    if chosen not in ("", *FORMATS):
        raise InputError(f"--format takes {JSON_LINES}, {CSV} or {XLSX}, not {chosen!r}.")
    if not chosen and suffix in (".xls", ".ods", ".tsv", ".xml", ".parquet", ".gz"):
        raise InputError(
            f"Results are JSON Lines, CSV or xlsx, not {suffix}. End the output's name in .jsonl, .csv or .xlsx."
        )
    if chosen == XLSX and output == "-" and sys.stdout.isatty():
        raise InputError("A terminal cannot show a workbook. Pass a file to -o.")
    return chosen or (suffix[1:] if suffix[1:] in FORMATS else JSON_LINES)


def encode(results: Sequence[Verdict | Failure], format: str) -> Chunk:
    """Encode `results` as lines of JSON, and count them by label. For a table, a line is a list of cells."""
    counts = Counter(result.label.value if isinstance(result, Verdict) else ERROR for result in results)
    rows = (result.to_json() if format == JSON_LINES else _cells(result) for result in results)
    return Chunk("".join(json.dumps(row) + "\n" for row in rows).encode(), counts)


def _cells(result: Verdict | Failure) -> list[object]:
    id = result.id if isinstance(result.id, str | int | float | None) else json.dumps(result.id, ensure_ascii=False)
    if isinstance(result, Failure):
        return [id, *[None] * (len(VERDICT_COLUMNS) - 2), result.error]
    return [
        *(id, result.label, result.confidence, *(result.probabilities[label] for label in Label)),
        *(result.judge, result.global_fitness),
        " ".join(f"{finding.rule}: {finding.reason}" for finding in result.rules if finding.decisive),
        " … ".join(span.text for span in result.evidence),
        " ".join(result.degraded),
        result.relation,
        None,
    ]
