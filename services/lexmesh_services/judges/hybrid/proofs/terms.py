"""Proofs from a lab's own terms: a link that an import gives, or a term for which the text has too little."""

from collections.abc import Iterator

from lexmesh_dbs.store import Relation
from lexmesh_protos.v1 import fitness_pb2 as pb
from lexmesh_protos.v1.entailment_pb2 import UNKNOWN
from lexmesh_services.align.candidates import DIRECTED
from lexmesh_services.judges.case import Case, Mapped
from lexmesh_services.judges.hybrid.proofs.proof import Proof
from lexmesh_services.judges.rules.assertion import restriction
from lexmesh_services.judges.terms import shortfalls
from lexmesh_services.nlp.scope import is_downward
from lexmesh_services.nlp.terms import adjectives, is_bare

TERM = "term"  # The name of its findings.
MIN_SHORTFALL_SCORE = 0.7
MIN_TERM_SCORE = 0.82  # Of an imported synonym or kind. It allows one label that two concepts share, and no more.


def is_restated(case: Case, mapped: Mapped) -> bool:
    """Tell whether an import says that the text's term surely implies the claim's."""
    fact = mapped.message.fact
    if (
        mapped.match not in (pb.MATCH_SAME, pb.MATCH_IMPLIES)
        or not fact.imported
        or fact.pattern
        or mapped.message.swapped
    ):
        return False
    if any(other.match == pb.MATCH_SAME and other.target == mapped.target for other in case.mapped):
        return False  # "Lyon is in France" would come to "Lyon is in Lyon", which needs no text.
    if any(objection.node == mapped.node for objection in restriction(case)):
        return False
    is_claim_downward = is_downward(case.hypothesis, mapped.node)
    if fact.relation == Relation.SYNONYM:
        return fact.score >= MIN_TERM_SCORE
    if fact.relation == Relation.HYPERNYM:
        if adjectives(case.hypothesis, mapped.node):  # Only the model knows that a good pianist is no good person.
            return False
        return fact.score >= MIN_TERM_SCORE and is_downward(case.text, case.target_of[mapped.node]) == is_claim_downward
    is_reversed = fact.relation in DIRECTED and is_claim_downward
    return fact.score == 1 and not is_reversed and (fact.relation != Relation.IN or case.is_close)


def shortfall(case: Case) -> Iterator[Proof]:
    """Prove that the text has only a broader term than the claim's, or some of its words, and does not narrow it."""
    found = list({each.claimed: each for each in shortfalls(case)}.values())
    if found and all(is_bare(case.text, each.stated) and each.fact.score >= MIN_SHORTFALL_SCORE for each in found):
        replacements = {each.claimed: case.text.wording(each.stated) for each in found}
        facts = [each.fact for each in found if each.fact.relation == Relation.HYPERNYM]
        yield Proof(TERM, UNKNOWN, " ".join(each.reason for each in found), replacements, facts)
