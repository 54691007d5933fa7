"""The few facts that the model is told: those that link a term of the claim to one of the text, and surely hold."""

import re
from collections.abc import Mapping, Sequence

from lexmesh_core.contracts import ACRONYMS, BACKGROUND
from lexmesh_dbs.acronyms import is_acronym
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1 import fitness_pb2 as pb
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_services.align.alignment import OTHER_LABEL
from lexmesh_services.align.expansion import DEFINED_HERE
from lexmesh_services.judges.case import Case, Mapped
from lexmesh_services.judges.rules.assertion import negation, restriction
from lexmesh_services.judges.rules.vocabulary import direction

FACTS = "facts"  # Its name in `Options.without`.
MAX_FACTS = 4
MIN_TOLD_SCORE = 0.5
MIN_ACRONYM_SCORE = 0.9  # Below it are codes such as "CA", which mostly stand for something else.


def useful_facts(case: Case, templates: Mapping[str, str]) -> list[Fact]:
    """Return the facts to append to the passage, a lab's own first, if `templates` can state them.

    Ordinary synonyms are left out, since the model knows them better than a dictionary does. So is a link between
    words that play unrelated parts, or under a denial on one side only, which only tempts the model to guess. A car
    is a vehicle, and to say so of a toy car would mislead it.
    """
    facts = {
        (fact.term, fact.value): fact
        for mapped in case.mapped
        if (fact := mapped.message.fact).relation in templates
        and _is_news(case, mapped)
        and _is_relevant(case, mapped)
        and not any(objection.node == mapped.node and objection.is_sure for objection in direction(case))
        and not any(objection.node == mapped.node for objection in restriction(case))
        and not (fact.relation == Relation.IN and any(negation(case)))
    }
    return sorted(facts.values(), key=lambda fact: not fact.imported)[:MAX_FACTS]


def state(facts: Sequence[Fact], templates: Mapping[str, str]) -> str:
    """Write the facts as sentences of the pair's language."""
    return " ".join(_fill(templates[fact.relation], fact) for fact in facts)


def _is_relevant(case: Case, mapped: Mapped) -> bool:
    is_attached = mapped.message.edge_fitness >= OTHER_LABEL
    return is_attached or case.is_close or mapped.message.fact.imported or mapped.message.service == ACRONYMS.name


def _is_news(case: Case, mapped: Mapped) -> bool:
    """Tell whether the mapping rests on a sure fact of a kind that models lack."""
    service, fact = mapped.message.service, mapped.message.fact
    if mapped.match not in (pb.MATCH_IMPLIES, pb.MATCH_OPPOSITE) or fact.score < MIN_TOLD_SCORE or fact.pattern:
        return False
    if fact.imported:
        return True
    if fact.source == DEFINED_HERE:
        return len(case.text.sentences) > 1
    if service == ACRONYMS.name or is_acronym(fact.term):
        return fact.score >= MIN_ACRONYM_SCORE
    return fact.relation == Relation.IN or (service == BACKGROUND.name and not _is_demonym(case, mapped))


def _is_demonym(case: Case, mapped: Mapped) -> bool:
    """Tell whether the link is like "French" to "France". It is no other name, and the model needs no telling."""
    entities = (case.hypothesis.entity_at.get(mapped.node), case.text.entity_at.get(mapped.target or 0))
    is_adjective = "ADJ" in (mapped.word.pos, case.counterpart(mapped).pos)
    return is_adjective or any(entity and entity.kind == "group" for entity in entities)


def _fill(template: str, fact: Fact) -> str:
    return re.sub(r"\{(term|value)\}", lambda slot: str(getattr(fact, slot[1])), template)
