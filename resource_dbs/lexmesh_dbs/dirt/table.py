"""Reading and writing the table of mined rules and acronyms, and converting it to the entries of a store."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from lexmesh_core.errors import InputError
from lexmesh_dbs.patterns import is_rule, read_pattern
from lexmesh_dbs.store import Entry, Relation, both_ways
from lexmesh_dbs.tables import read_rows

ENTAILS, RULE, ACRONYM = "entails", "rule", "acronym"
HEADER = ("dirt-2", "one", "other", "score")  # The first name is the format and its version.
_HEADERS = (HEADER, ("dirt-1", *HEADER[1:]))  # Format 1 lacks only the kind `ENTAILS`.


class MinedEntry(NamedTuple):
    """A path and one that it entails, two paths that say the same, or an acronym and its meaning."""

    kind: str
    first: str
    second: str
    score: float


def write_table(path: Path, findings: Iterable[MinedEntry]) -> None:
    """Write `findings` as a TSV file with a header."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(HEADER)
        writer.writerows(findings)


def read_table(path: Path) -> Iterator[MinedEntry]:
    """Yield the findings of a table, or raise `InputError` at a wrong header or a malformed row."""
    rows = read_rows(path)
    if (header := next(rows, None)) is None or tuple(header.cells) not in _HEADERS:
        raise InputError(f"{path} does not begin with “{' '.join(HEADER)}”. Give a table from `resources mine -o`.")
    for row in rows:
        if not (finding := _finding(row.cells)):
            raise InputError(
                f"{path}, line {row.line}: this is neither a rule nor an acronym with a score from 0 to 1. "
                "Correct it or delete it."
            )
        yield finding


def _finding(cells: list[str]) -> MinedEntry | None:
    try:
        kind, first, second, written_score = cells
        score = float(written_score)
    except ValueError:
        return None
    is_sound = is_rule(first, second) if kind in (ENTAILS, RULE) else kind == ACRONYM and first and second
    return MinedEntry(kind, first, second, score) if is_sound and 0 <= score <= 1 else None


def entries(findings: Iterable[MinedEntry]) -> Iterator[Entry]:
    """Yield each rule as a paraphrase and each acronym as an acronym entry, in each direction in which it holds."""
    for kind, first, second, score in findings:
        if kind == ACRONYM:
            yield from both_ways(Entry("acronyms", first, Relation.STANDS_FOR, second, score))
            continue
        term, value = (read_pattern(written)[0].predicate for written in (first, second))
        entry = Entry("paraphrases", term, Relation.SIMILAR, value, score, pattern=first, rewrite=second)
        yield from both_ways(entry) if kind == RULE else [entry._replace(relation=Relation.ENTAILS)]
