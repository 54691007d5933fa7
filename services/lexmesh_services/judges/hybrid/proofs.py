"""Where a rule is surer than the model: the claim and its sentence differ in one thing that can be worked out.

That is a quantity, a date, a term that the user's own table defines, or a kind under negation,
where models take "no beagle" to mean "no dog".
"""

from lexmesh_dbs.store import Relation
from lexmesh_protos.v1 import fitness_pb2 as pb
from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, ENTAILMENT, UNKNOWN, Label
from lexmesh_services.judges.case import Case, Mapped
from lexmesh_services.judges.rules.decision import FULL_MATCH, Ruling
from lexmesh_services.judges.rules.findings import Objection, Objections
from lexmesh_services.nlp.intervals import TIMES, is_asserted
from lexmesh_services.nlp.tree import SUBJECT

QUANTITY, DIRECTION = "quantity", "direction"
MIN_SURE_SCORE = 0.7


def exact_ruling(case: Case, found: Objections, ruling: Ruling | None, model_label: Label) -> Ruling | None:
    """The ruling that is certain, if there is one. `ruling` is what the rules judge would go by."""
    claimed = [case.hypothesis.quantity_at[node] for node in case.at if node in case.hypothesis.quantity_at]
    if not case.is_close or ruling is None or not all(is_asserted(case.hypothesis, one) for one in claimed):
        return None
    if ruling.rule == FULL_MATCH:
        restated = next(
            (mapped for mapped in case.mapped if mapped.is_supported and _is_worked_out(case, mapped)), None
        )
        if restated is None or not all(map(_is_sure, case.mapped)):
            return None
        reason = (
            f"What the text says of {restated.text_quote} holds of {restated.hypothesis_quote}, "
            "and the rest is the same."
        )
        return ruling._replace(objection=Objection(ENTAILMENT, reason, restated.node))
    if found.keys() == {DIRECTION} and model_label == ENTAILMENT:
        node = ruling.objection.node
        return ruling if case.text.is_downward(case.target_of[node]) and case.support_apart_from(node) == 1 else None
    quantities = [mapped for mapped in case.mapped if mapped.node in case.hypothesis.quantity_at]
    if found.keys() == {QUANTITY} and all(one.target is not None for one in quantities):
        # Two dates may be those of two visits. The model knows which events happen only once.
        may_recur = model_label == UNKNOWN and any(one.readings[0].dimension in TIMES for one in claimed)
        is_certain = (ruling.label == CONTRADICTION and not may_recur) or any(
            one.match == pb.MATCH_WEAKER for one in quantities
        )
        return ruling if is_certain and case.support_apart_from(ruling.objection.node) == 1 else None
    if model_label == CONTRADICTION and (stranger := _other_subject(case, quantities, found)):
        reason = f"The text's quantity is not said of {stranger.hypothesis_quote}, so the two cannot clash."
        return ruling._replace(rule=QUANTITY, objection=Objection(UNKNOWN, reason, stranger.node), label=UNKNOWN)
    return None


def _is_sure(mapped: Mapped) -> bool:
    """A link through a rare sense, or by a mined rule, is for the model to judge."""
    fact = mapped.message.fact
    is_firm = not mapped.message.service or (fact.score >= MIN_SURE_SCORE and not fact.pattern)
    return mapped.match in (pb.MATCH_SAME, pb.MATCH_IMPLIES) and is_firm


def _is_worked_out(case: Case, mapped: Mapped) -> bool:
    fact = mapped.message.fact
    if mapped.node in case.hypothesis.quantity_at:
        return mapped.hypothesis_quote.casefold() != mapped.text_quote.casefold()
    if fact.relation in (Relation.HYPERNYM, Relation.IN) and case.text.is_downward(case.target_of[mapped.node]):
        return True
    return fact.imported and fact.score == 1 and not fact.pattern


def _other_subject(case: Case, quantities: list[Mapped], found: Objections) -> Mapped | None:
    """The subject, if it alone is missing from a text that has another quantity for another subject."""
    missing = [mapped for mapped in case.mapped if mapped.target is None]
    if len(missing) != 1 or "negation" in found or not any(one.match == pb.MATCH_OPPOSITE for one in quantities):
        return None
    subject = missing[0]
    predicate = case.target_of.get(subject.word.head)
    is_subject = subject.word.relation == "nsubj" and subject.word.pos in ("NOUN", "PROPN")
    if not is_subject or predicate is None:
        return None
    return subject if case.spare.intersection(case.text.fillers(predicate, SUBJECT)) else None
