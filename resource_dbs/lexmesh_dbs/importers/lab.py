"""Importing a lab's own tables, which have two terms to a row and an optional score."""

import math
from collections.abc import Iterator, Sequence

from lexmesh_core.errors import InputError
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Entry, Relation, both_ways
from lexmesh_dbs.tables import Column, Source, name_of, read_records

MAX_TERM_CHARACTERS = 1_000  # No longer term can be looked up.
MAX_LINES_REPORTED = 10

_SCORE = Column("score", ("confidence", "weight", "similarity", "strength", "probability"), required=False)


def _pair(first: str, second: str) -> tuple[Column, ...]:
    nouns = (first, "word", "term", "phrase")
    return (
        Column(first, [noun + mark for noun in (*nouns, second) for mark in ("", "1", "a")]),
        Column(second, [f"{second}s", "opposite", *(n + mark for n in (*nouns, second) for mark in ("2", "b", ""))]),
        _SCORE,
    )


COLUMNS: dict[str, tuple[Column, ...]] = {
    "acronyms": (
        Column("acronym", ("acronyms", "abbreviation", "abbr", "abbrev", "short", "short form", "short name", "term")),
        Column(
            "meaning", ("expansion", "stands for", "definition", "long", "long form", "full form", "full name", "name")
        ),
        _SCORE,
    ),
    "synonyms": _pair("word", "synonym"),
    "antonyms": _pair("word", "antonym"),
    "paraphrases": _pair("phrase", "paraphrase"),
    "background": (
        Column("entity", ("entity1", "subject", "name", "term")),
        Column("relation", ("predicate", "link", "is or in", "is/in")),
        Column("value", ("entity2", "object", "entity", "other")),
        _SCORE,
    ),
}
_RELATIONS = {
    "acronyms": Relation.STANDS_FOR,
    "synonyms": Relation.SYNONYM,
    "antonyms": Relation.ANTONYM,
    "paraphrases": Relation.SIMILAR,
}


def entries(kind: str, source: Source, sheet: str = "", encoding: str = "") -> Iterator[Entry]:
    """Yield the links of a table. Bad lines are gathered into one `InputError`, so that one pass can fix them."""
    faults = []
    for line, values, problem, _ in read_records(
        source, COLUMNS[kind], header_optional=True, sheet=sheet, encoding=encoding
    ):
        try:
            if problem:
                raise InputError(problem)
            yield from _links(kind, [" ".join(value.split()) for value in values.values()])
        except InputError as error:
            faults.append(f"Line {line}: {error}")
            if len(faults) == MAX_LINES_REPORTED:
                faults.append("Later lines were not checked.")
                break
    if faults:
        raise InputError(f"Nothing was imported from {name_of(source)}. {' '.join(faults)}")


def _links(kind: str, cells: list[str]) -> Sequence[Entry]:
    term, *between, value, written_score = cells
    for text in (term, value):
        if len(text) > MAX_TERM_CHARACTERS:
            raise InputError(f"A term has {len(text):,} characters. Shorten it to {MAX_TERM_CHARACTERS:,}.")
        if min(text) < " " or not fold(text):
            raise InputError(
                f"{text!r} is not a word, or holds a control code. Correct it, and save the file as UTF-8."
            )
    score = _score(written_score)
    if kind != "background":
        return both_ways(Entry(kind, term, _RELATIONS[kind], value, score))
    match between[0].lower():
        case Relation.IN:
            return [Entry(kind, term, Relation.IN, value, score)]
        case Relation.IS if value.islower():  # Rex is a dog, but not every dog is Rex.
            return [Entry(kind, term, Relation.HYPERNYM, value, score)]
        case Relation.IS:
            return both_ways(Entry(kind, term, Relation.IS, value, score))
    raise InputError(f'The relation is {between[0]!r}. Write "is" or "in".')


def _score(written: str) -> float:
    number = written.removesuffix("%")
    try:
        score = float(number.replace(",", ".") or 1) / (1 if number == written else 100)
    except ValueError:
        score = math.nan
    if not 0 <= score <= 1 or written == "%":
        raise InputError(
            f"The score is {written!r}. Give a number from 0 to 1, or quote a value that holds the separator."
        )
    return round(score, 6)
