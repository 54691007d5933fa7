"""Results as the bytes of an output file."""

import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from lexmesh.results import Label, Verdict
from lexmesh_core.errors import InputError

JSON_LINES, CSV, XLSX = FORMATS = ("jsonl", "csv", "xlsx")
ERROR = "error"  # What a row without a verdict is counted as.
NOT_PASSED = " (not passed)"  # After the status that an answer is counted as.
DEGRADED = " (degraded)"  # After either.

VERDICT_COLUMNS = (
    *("label", "confidence", *(f"p_{label.lower()}" for label in Label)),
    *("judge", "global_fitness", "reason", "evidence", "degraded", "relation"),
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


def verdict_cells(verdict: Verdict) -> list[object]:
    """Return the values of `VERDICT_COLUMNS`."""
    return [
        *(verdict.label, verdict.confidence, *(verdict.probabilities[label] for label in Label)),
        *(verdict.judge, verdict.global_fitness),
        " ".join(f"{finding.rule}: {finding.reason}" for finding in verdict.rules if finding.decisive),
        " … ".join(span.text for span in verdict.evidence),
        " ".join(verdict.degraded),
        verdict.relation,
    ]
