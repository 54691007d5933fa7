"""Where arithmetic is surer than the model: the claim and its sentence differ in a quantity alone."""

from lexmesh_protos.v1 import fitness_pb2 as pb
from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, ENTAILMENT, UNKNOWN, Label
from lexmesh_services.complex.tree import SUBJECT
from lexmesh_services.judges.rules.case import Case, Mapped
from lexmesh_services.judges.rules.decision import FULL_MATCH, Ruling
from lexmesh_services.judges.rules.findings import Objection, Objections

QUANTITY = "quantity"


def exact_ruling(case: Case, found: Objections, ruling: Ruling | None, model_label: Label) -> Ruling | None:
    """The ruling that is certain, if there is one. `ruling` is what the rules judge would go by."""
    quantities = [mapped for mapped in case.mapped if mapped.node in case.hypothesis.quantity_at]
    if not quantities or not case.is_close or ruling is None:
        return None
    if ruling.rule == FULL_MATCH:
        restated = [one for one in quantities if one.own.casefold() != one.other.casefold()]
        if not restated:
            return None
        reason = f"{restated[0].other} in the text implies {restated[0].own}, and the rest is the same."
        return ruling._replace(objection=Objection(ENTAILMENT, reason, restated[0].node))
    if found.keys() == {QUANTITY} and all(one.target is not None for one in quantities):
        is_certain = ruling.label == CONTRADICTION or any(one.match == pb.MATCH_WEAKER for one in quantities)
        return ruling if is_certain and case.support_apart_from(ruling.objection.node) == 1 else None
    if model_label == CONTRADICTION and (stranger := _other_subject(case, quantities, found)):
        reason = f"The text's quantity is not said of {stranger.own}, so the two cannot clash."
        return ruling._replace(objection=Objection(UNKNOWN, reason, stranger.node), label=UNKNOWN)
    return None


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
