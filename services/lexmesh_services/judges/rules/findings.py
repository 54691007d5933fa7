"""All the rules by name. Each is a pure function from an aligned pair to the objections that it finds."""

from collections.abc import Callable, Collection, Iterator

from lexmesh_services.judges.case import Case
from lexmesh_services.judges.rules import assertion, specifics, structure, vocabulary
from lexmesh_services.judges.rules.objection import Objection, Objections

ATTACHMENT, SCATTERED, TERM, UNSUPPORTED = "attachment", "scattered", "term", "unsupported"

Rule = Callable[[Case], Iterator[Objection]]

RULES: dict[str, Rule] = {
    TERM: vocabulary.known_term,
    "named-entity": specifics.named_entity,
    "quantity": specifics.quantity,
    "negation": assertion.negation,
    "contradiction": assertion.contradiction,
    "modality": assertion.modality,
    "roles": structure.roles,
    ATTACHMENT: structure.attachment,
    SCATTERED: structure.scattered,
    "direction": vocabulary.direction,
    "restriction": assertion.restriction,
    UNSUPPORTED: vocabulary.unsupported,
}


def find_objections(case: Case, without: Collection[str] = ()) -> Objections:
    """Return the objections of each rule that has any and is not in `without`, with each reason once."""
    by_rule = {
        name: list({objection.reason: objection for objection in rule(case)}.values())
        for name, rule in RULES.items()
        if name not in without
    }
    return {name: rule_objections for name, rule_objections in by_rule.items() if rule_objections}
