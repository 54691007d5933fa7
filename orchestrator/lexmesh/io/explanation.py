"""A verdict's grounds in words, the same on a terminal and on a page."""

import itertools
import re
from statistics import fmean
from typing import NamedTuple

from lexmesh.results import Fact, Mapping, Span
from lexmesh_dbs.store import Relation

_WITHOUT_A_FACT = {
    "none": "not found",
    "same": "the same",
    "spelling": "another spelling",
    "similar": "perhaps another meaning",
    "implies": "quantities: implies it",
    "weaker": "quantities: need not imply it",
    "opposite": "quantities: excludes it",
}


class AlignmentLink(NamedTuple):
    """The alignment of one hypothesis word, or of a name that was mapped as a whole."""

    hypothesis: Span
    text: Span | None
    kind: str  # The service whose fact joins the two, or else none, same, spelling or quantity.
    through: str
    local_fitness: float
    extended_local_fitness: float


def statement(fact: Fact) -> str:
    """Return `fact` as one line of text."""
    if fact.pattern:
        return f"{fact.pattern} {'⇒' if fact.relation == Relation.ENTAILS else '≈'} {fact.rewrite}"
    return " → ".join((fact.term, fact.relation.replace("_", " "), *fact.via, fact.value))


def adds_words(judged: str, written: str) -> bool:
    """Tell whether a claim was judged with words that it lacks as written, such as a question's or a lead-in's."""
    return bool(set(re.findall(r"\w+", judged.casefold())) - set(re.findall(r"\w+", written.casefold())))


def links(alignment: list[Mapping]) -> list[AlignmentLink]:
    """Return the links of `alignment`, with the mappings of one name merged into one link."""
    groups = itertools.groupby(alignment, key=lambda mapping: (mapping.hypothesis, mapping.text))
    return [_link(list(mappings)) for _, mappings in groups]


def _link(mappings: list[Mapping]) -> AlignmentLink:
    first = mappings[0]
    if first.fact:
        caveat = ", the wrong way round" if first.match == "weaker" else ", parties swapped" if first.swapped else ""
        through = f"{first.fact.source}: {first.fact.relation.replace('_', ' ')}{caveat}"
    else:
        through = _WITHOUT_A_FACT[first.match]
    kind = first.service or (
        first.match
        if first.match in ("none", "same")
        else "spelling"
        if first.match in ("spelling", "similar")
        else "quantity"
    )
    extended = fmean(mapping.extended_local_fitness for mapping in mappings)
    return AlignmentLink(first.hypothesis, first.text, kind, through, first.local_fitness, extended)
