"""Where a rule may overrule the model: it must have a proof.

A proof has two steps. A rule settles how some words of the claim stand to the text's: by arithmetic, by natural logic,
by a lab's own table or by their letters. The model then confirms that the claim, with the text's words in their place,
follows from the text. So the rule never judges the context, and the model does no sums.
"""

from collections.abc import Iterator, Sequence

from lexmesh_protos.v1.entailment_pb2 import ENTAILMENT
from lexmesh_services.judges.case import Case, Mapped
from lexmesh_services.judges.hybrid.proofs import quantities, spelling, terms
from lexmesh_services.judges.hybrid.proofs.lookalikes import lookalikes
from lexmesh_services.judges.hybrid.proofs.proof import Proof, replacement
from lexmesh_services.judges.logic.prover import LOGIC

__all__ = ["RULES", "Proof", "propose"]

RULES = (LOGIC, quantities.QUANTITY, terms.TERM, spelling.SPELLING, spelling.DEFINITION)


def propose(case: Case) -> Iterator[Proof]:
    """Yield the proofs that the alignment gives: of a part that fails or, if none does, of the whole claim."""
    restated = [m for m in case.mapped if quantities.is_restated(case, m) or terms.is_restated(case, m)]
    replacements = dict(replacement(case, mapped) for mapped in restated)
    differing = quantities.differing(case)
    failures = [
        *lookalikes(case),
        *quantities.clash(case, differing),
        *terms.shortfall(case),
        *spelling.mismatches(case),
    ]
    for proof in failures:
        yield proof._replace(replacements={**replacements, **proof.replacements})
    if restated and not differing and not failures:
        yield _restatement(restated)._replace(replacements=replacements)


def _restatement(restated: Sequence[Mapped]) -> Proof:
    facts = [mapped.message.fact if mapped.message.service else quantities.arithmetic(mapped) for mapped in restated]
    links = " and ".join(dict.fromkeys(f"{mapped.text_quote} gives {mapped.hypothesis_quote}" for mapped in restated))
    rule = terms.TERM if restated[0].message.service else quantities.QUANTITY
    return Proof(rule, ENTAILMENT, f"The text's {links}, and it says the rest as well.", {}, facts)
