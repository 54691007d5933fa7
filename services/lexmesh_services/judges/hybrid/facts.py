"""The few facts that the model is told: those that link a term of the claim to one of the text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lexmesh_core.contracts import ACRONYMS, BACKGROUND
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1 import fitness_pb2 as pb
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_services.align.alignment import OTHER_GRAMMAR, OTHER_LABEL
from lexmesh_services.align.expansion import DEFINED_HERE
from lexmesh_services.judges.case import Case, Mapped
from lexmesh_services.judges.rules.findings import direction
from lexmesh_services.nlp import intervals

MAX_FACTS = 4
MIN_SCORE = 0.5
AMOUNTS_TO, ARITHMETIC = "amounts_to", "arithmetic"  # The relation and the source of a sum or a conversion.


class Hint(NamedTuple):
    fact: Fact
    sentence: int  # Of the text. The fact is of use only beside it.


def hints(case: Case) -> list[Hint]:
    """Ordinary synonyms are left out. The model knows them better than a dictionary does.

    So is a link between words that play unrelated parts, which only tempts the model to guess.
    """
    misused = {objection.node for objection in direction(case) if objection.is_sure}
    found = {
        (fact.term, fact.value): Hint(fact, case.text.sentence_of(mapped.target))
        for mapped in case.mapped
        if mapped.target is not None and mapped.node not in misused and _is_relevant(case, mapped)
        for fact in _fact_of(case, mapped)
    }
    return sorted(found.values(), key=lambda hint: not hint.fact.imported)[:MAX_FACTS]


def _is_relevant(case: Case, mapped: Mapped) -> bool:
    is_attached = mapped.message.edge_fitness >= OTHER_LABEL
    return is_attached or case.is_close or mapped.message.fact.imported or mapped.message.service == ACRONYMS.name


def _fact_of(case: Case, mapped: Mapped) -> Iterator[Fact]:
    message, fact = mapped.message, mapped.message.fact
    if quantity := case.hypothesis.quantity_at.get(mapped.node):
        is_worked_out = mapped.match == pb.MATCH_IMPLIES or _is_conversion(case, mapped)
        is_plain = intervals.is_asserted(case.hypothesis, quantity) and not intervals.is_denied(
            case.hypothesis, quantity
        )
        is_time = quantity.readings[0].dimension in intervals.TIMES
        if is_worked_out and is_plain and not is_time and message.edge_fitness >= OTHER_GRAMMAR:
            stated, claimed = message.text.text, message.hypothesis.text
            yield Fact(term=stated, relation=AMOUNTS_TO, value=claimed, score=1, source=ARITHMETIC)
    elif mapped.match in (pb.MATCH_IMPLIES, pb.MATCH_OPPOSITE) and fact.score >= MIN_SCORE and not fact.pattern:
        is_needed = message.service == ACRONYMS.name or fact.relation == Relation.IN or fact.imported
        is_news = fact.source != DEFINED_HERE or len(case.text.sentences) > 1
        if (is_needed or (message.service == BACKGROUND.name and not _is_demonym(case, mapped))) and is_news:
            yield fact


def _is_conversion(case: Case, mapped: Mapped) -> bool:
    stated = case.text.quantity_at.get(mapped.target or 0)
    claimed = case.hypothesis.quantity_at[mapped.node]
    return mapped.match == pb.MATCH_SAME and stated is not None and stated.readings[0].unit != claimed.readings[0].unit


def _is_demonym(case: Case, mapped: Mapped) -> bool:
    """ "French is another name for France" is false as a sentence, and the model needs no telling."""
    entities = (case.hypothesis.entity_at.get(mapped.node), case.text.entity_at.get(mapped.target or 0))
    is_adjective = "ADJ" in (mapped.word.pos, case.counterpart(mapped).pos)
    return is_adjective or any(entity and entity.kind == "group" for entity in entities)


def state(facts: Sequence[Fact], templates: Mapping[str, str]) -> str:
    """The facts as sentences of the pair's language."""
    return " ".join(_fill(templates[fact.relation], fact) for fact in facts)


def _fill(template: str, fact: Fact) -> str:
    return re.sub(r"\{(term|value)\}", lambda slot: str(getattr(fact, slot[1])), template)
