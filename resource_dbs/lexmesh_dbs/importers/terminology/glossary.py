"""Reading a glossary: a table with a row for each concept."""

import re
from collections import defaultdict

from lexmesh_core.progress import say
from lexmesh_dbs.importers.lab import check_term, checked_rows
from lexmesh_dbs.importers.terminology.concepts import Terminology
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.tables import Column, Input, records_in


def _optional(name: str, *nouns: str) -> Column:
    return Column(name, [noun + ending for noun in nouns for ending in ("", "s", " term", " terms")], required=False)


COLUMNS = (
    Column(
        "term",
        ("preferred term", "preferred label", "preferred name", "prefLabel", "main term"),
        fallbacks=("terms", "name", "label", "concept", "word", "entry"),
    ),
    _optional("synonyms", "synonym", "exact synonym", "alias", "aliases", "altLabel", "alternative", "also known as"),
    _optional("abbreviations", "abbreviation", "acronym", "abbr", "abbrev", "short form"),
    _optional("broader", "broader", "broader concept", "parent", "kind of", "is a", "hypernym", "BT"),
    Column("id", ("concept id", "term id", "identifier", "code"), required=False),
)

_LISTS = ("synonyms", "broader")
_SEPARATOR = re.compile(r"[;|\n；]")
_PLACEHOLDER = re.compile(r"#?n/a|n\.a\.|none|null|nan|tb[cd]|todo|unknown", re.IGNORECASE)
_COMMA = re.compile(r",\s|[，、]|(?<=[^\W\d]{2}),(?=[^\W\d]{2})")  # Not that of "1,2-diol" or "N,N-dimethyl".


def read(file: Input, sheet: str) -> Terminology:
    """Return the concepts of a table. Rows with the same id, or with the same term and no id, are one concept."""
    records = list(records_in(file, COLUMNS, sheet=sheet, min_cells=2))  # A term alone above the header is a title.
    rows = list(checked_rows(records, file.name, _cells))
    has_separators = any(_SEPARATOR.search(record.values[column]) for record in records for column in _LISTS)
    terminology, ids = Terminology(), defaultdict(list)
    if not has_separators and (split := _split_at_commas(rows)):
        say(f"Cells that are split at commas: {split:,}. To keep a comma in a term, separate terms with semicolons.")
    for row in rows:
        concept = terminology.concept((row["id"] or row["term"])[0])
        concept.labels += (*row["term"], *row["synonyms"])
        concept.abbreviations += row["abbreviations"]
        concept.broader += row["broader"]
    preferred = {fold(concept.labels[0]) for concept in terminology.concepts.values()}
    for concept in terminology.concepts.values():
        for key in set(map(fold, (*concept.labels, *concept.abbreviations))):
            if key not in preferred or key == fold(concept.labels[0]):
                ids[key].append(concept.id)

    for concept in list(terminology.concepts.values()):
        written, concept.broader = concept.broader, []
        for name in written:
            if name not in terminology.concepts and not ids[fold(name)]:  # A broader term needs no row.
                terminology.concept(name).labels.append(name)
                ids[fold(name)].append(name)
            if name in terminology.concepts or len(ids[fold(name)]) == 1:
                concept.broader.append(name if name in terminology.concepts else ids[fold(name)][0])
            else:
                terminology.left_out["broader terms that name several concepts, where an id is needed"] += 1
    return terminology


def _cells(values: dict[str, str]) -> dict[str, list[str]]:
    """Return the terms in each cell of a row."""
    cells = {}
    for column, cell in values.items():
        is_single = column in ("term", "id")
        parts = [cell] if is_single else _SEPARATOR.split(cell)
        if column == "abbreviations":
            parts = [short for part in parts for short in _COMMA.split(part)]
        cells[column] = [" ".join(part.split()) for part in parts if not _is_blank(part) or column == "term"]
        for term in cells[column]:
            check_term(term)
    return cells


def _is_blank(cell: str) -> bool:
    return not fold(cell) or bool(_PLACEHOLDER.fullmatch(cell.strip()))


def _split_at_commas(rows: list[dict[str, list[str]]]) -> int:
    """Split lists at their commas, and return how many were split.

    A comma is a part of a term that has a row of its own, such as "diabetes, type 2".
    """
    names = {fold(row["term"][0]) for row in rows}
    cells = [row[column] for row in rows for column in _LISTS if row[column]]
    lists = [terms for terms in cells if _COMMA.search(terms[0]) and fold(terms[0]) not in names]
    for terms in lists:
        terms[:] = filter(fold, map(str.strip, _COMMA.split(terms[0])))
    return len(lists)
