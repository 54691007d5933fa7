"""The rules about words that the text lacks, or has only in a wider or a narrower sense."""

from collections.abc import Iterator

from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1 import fitness_pb2, parser_pb2
from lexmesh_protos.v1.entailment_pb2 import UNKNOWN
from lexmesh_services.judges.case import Case
from lexmesh_services.judges.rules.objection import Objection
from lexmesh_services.judges.terms import shortfalls
from lexmesh_services.nlp.tree import OF_PLACE


def direction(case: Case) -> Iterator[Objection]:
    """Object to each link that is used in the wrong direction.

    A beagle is a dog, and a dog need not be a beagle. A town stands for its country only as a place.
    """
    terms = {shortfall.node for shortfall in shortfalls(case)}  # They have a rule of their own.
    for mapped in case.mapped:
        if mapped.node in case.hypothesis.quantity_at or mapped.target is None or mapped.node in terms:
            continue
        if mapped.match == fitness_pb2.MATCH_WEAKER:
            reason = f"What the text says of {mapped.text_quote} need not hold of {mapped.hypothesis_quote}."
            yield Objection(UNKNOWN, reason, mapped.node, case.is_close or case.hypothesis.is_name(mapped.node))
        elif mapped.message.fact.relation == Relation.IN and not _is_a_location(case, mapped.target):
            reason = f"{mapped.text_quote} is in {mapped.hypothesis_quote}, but the text does not use it as a location."
            yield Objection(UNKNOWN, reason, mapped.node, case.is_close)


def known_term(case: Case) -> Iterator[Objection]:
    """Object to each known term for which the text has only a broader one, or some of its words."""
    for shortfall in shortfalls(case):
        yield Objection(UNKNOWN, shortfall.reason, shortfall.node, shortfall.is_sure or case.is_close)


def _is_a_location(case: Case, target: int) -> bool:
    word = case.text.words[target]
    is_attribute = word.relation in ("compound", "amod", "appos", "conj")
    is_governed = word.relation == "obj" and case.text.words[word.head].cue == parser_pb2.CUE_LOCATIVE
    return is_attribute or is_governed or case.text.has_cue(target, *OF_PLACE)


def unsupported(case: Case) -> Iterator[Objection]:
    """Object to the words that nothing in the text implies.

    A word that nothing maps may still be paraphrased, but only if the text has words to spare.
    """
    hypothesis = case.hypothesis
    missing = [
        mapped
        for mapped in case.mapped
        if mapped.match in (fitness_pb2.MATCH_NONE, fitness_pb2.MATCH_SIMILAR)
        and not hypothesis.is_name(mapped.node)
        and mapped.node not in hypothesis.quantity_at
    ]
    if missing:
        reason = f"Nothing in the text implies {', '.join(mapped.hypothesis_quote for mapped in missing[:5])}."
        yield Objection(UNKNOWN, reason, missing[0].node, is_sure=case.is_close)
    elif (
        len(case.mapped) > 1
        and len(set(case.target_of.values())) == 1
        and any(m.match == fitness_pb2.MATCH_SAME for m in case.mapped)
        and any(m.message.fact.relation in (Relation.IN, Relation.HYPERNYM) for m in case.mapped)
    ):
        yield Objection(UNKNOWN, "Only a resource says so, and not the text.", case.mapped[0].node)
    elif not case.mapped and fold(hypothesis.text) not in fold(case.text.text):
        yield Objection(UNKNOWN, "The hypothesis has no content word to look for.", 0)
