"""An answer without its failed claims. Words are only removed, or moved from the answer itself."""

from collections.abc import Sequence

from lexmesh_core import limits
from lexmesh_protos.v1 import check_pb2 as pb
from lexmesh_services.complex.calls import ServiceCalls
from lexmesh_services.complex.check.answer import Answer, cut
from lexmesh_services.complex.check.outcomes import Outcomes, judge
from lexmesh_services.complex.check.repair.blocks import Pruning
from lexmesh_services.complex.check.repair.citations import orphaned_references, repointed
from lexmesh_services.complex.check.repair.edits import applied
from lexmesh_services.complex.check.repair.leaning import unleaned

MAX_ROUNDS = 10  # Where each removal makes just one more claim fail, the work would be quadratic.

_FAILED = (pb.CONTRADICTED, pb.UNSUPPORTED)


def repair(
    calls: ServiceCalls, answer: Answer, claims: Sequence[pb.CheckedClaim], outcomes: Outcomes, *, with_citations: bool
) -> str:
    """Return `answer` as it is once nothing in it fails, or "" if no claim is left. `claims` are its parts' results.

    What is left may read differently, so each new wording is checked in turn. After the first, nothing is added to it.
    """
    rounds = 0
    while any(claim.status in _FAILED or _is_miscited(claim) for claim in claims):
        text = _revised(answer, claims, may_add=not rounds)
        if limits.is_blank(text) or (rounds and len(text) >= len(answer.text)) or rounds == MAX_ROUNDS:
            return ""
        answer, rounds = answer.with_text(text[: limits.ANSWER_CHARACTERS]), rounds + 1
        cut(calls, [answer], with_citations=with_citations)
        judge(calls, [(answer, answer.parts, outcomes)])
        claims = [outcomes.of(answer, part) for part in answer.parts]
        if all(claim.status == pb.NOT_A_CLAIM for claim in claims):
            return ""
    return answer.text


def _is_miscited(claim: pb.CheckedClaim) -> bool:
    return claim.HasField("citation_supported") and not claim.citation_supported


def _revised(answer: Answer, claims: Sequence[pb.CheckedClaim], *, may_add: bool) -> str:
    results = dict(zip(answer.parts, claims, strict=True))
    removed = {part for part, claim in results.items() if claim.status in _FAILED}
    # Where a citation is wrong, the sources that do support the claim. At the second try it is only taken away.
    miscited = {
        part: [place.source for place in claim.evidence if may_add]
        for part, claim in results.items()
        if part not in removed and _is_miscited(claim)
    }
    removed |= {part for part, ids in miscited.items() if not ids and any(each.is_in_prose for each in part.citations)}
    leaning, rewordings = unleaned(answer, removed, may_add=may_add)
    pruning = Pruning(answer, removed | leaning, {part for part in results if results[part].status != pb.NOT_A_CLAIM})
    kept = {part: miscited.get(part, part.cited) for part in answer.parts if part not in pruning.removed}
    return applied(
        answer.text,
        [*pruning.edits(), *rewordings, *repointed(answer, kept), *orphaned_references(answer, kept)],
    )
