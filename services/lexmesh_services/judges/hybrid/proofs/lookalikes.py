"""Proofs that a quantity only looks like one of the text's: "2,5 Billionen" is not "2.5 billion", nor €5 $5.

The model goes by the digits. These proofs need no alignment, which across languages often leaves a quantity out.
"""

from collections.abc import Iterator

import regex

from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, ENTAILMENT, UNKNOWN
from lexmesh_protos.v1.fitness_pb2 import MATCH_IMPLIES, MATCH_OPPOSITE, MATCH_SAME
from lexmesh_services.judges.case import Case
from lexmesh_services.judges.hybrid.proofs.proof import Proof
from lexmesh_services.judges.hybrid.proofs.quantities import QUANTITY
from lexmesh_services.nlp import intervals
from lexmesh_services.nlp.scope.quantities import is_reversed
from lexmesh_services.nlp.tree import Quantity, Tree

_CURRENCY_SIGN, _DIGITS = regex.compile(r"\p{Sc}"), regex.compile(r"\d+")
_DATE_IN_DIGITS = regex.compile(r"\d\d?[./-]\d\d?[./-]\d{2,4}")


def lookalikes(case: Case) -> Iterator[Proof]:
    """Yield a proof for each quantity of the text that has the digits of one which only the claim has."""
    text, hypothesis = case.text, case.hypothesis
    wanted = _definite(hypothesis)
    given = _definite(text) if wanted else []
    for claimed in wanted:
        matches = {intervals.compare(stated.readings, claimed.readings) for stated in text.quantities}
        for stated in given if matches.isdisjoint((MATCH_SAME, MATCH_IMPLIES)) else ():
            says, claims = text.wording(stated.tokens), hypothesis.wording(claimed.tokens)
            is_excluded = _is_misread(stated, claimed, says, claims)
            if is_excluded or (not any(matches) and _has_other_sign(says, claims)):
                reason = f"“{says}” in the text only looks like “{claims}”, and has another value."
                label = CONTRADICTION if is_excluded else UNKNOWN
                yield Proof(QUANTITY, label, reason, {claimed.tokens: says}, answers=[ENTAILMENT])


def _definite(tree: Tree) -> list[Quantity]:
    return [each for each in tree.quantities if intervals.is_bounded(each.readings[0]) and not is_reversed(tree, each)]


def _is_misread(stated: Quantity, claimed: Quantity, says: str, claims: str) -> bool:
    """Tell whether the claim has the text's digits in another notation, or with a smaller scale."""
    if intervals.compare(stated.readings, claimed.readings) != MATCH_OPPOSITE or not _digits(claims):
        return False
    if _DATE_IN_DIGITS.fullmatch(says):
        return _digits(claims) <= _digits(says)
    # A caption may give the text's figure a larger scale, and a word its sign.
    is_smaller = abs(claimed.readings[0].low) < abs(stated.readings[0].low)
    return says == claims or (is_smaller and _digits(says) == _digits(claims))


def _has_other_sign(says: str, claims: str) -> bool:
    """Tell whether one figure has two currencies' signs. Names would not do: 25 Canadian dollars are also $25."""
    signs = {*_CURRENCY_SIGN.findall(says)[:1], *_CURRENCY_SIGN.findall(claims)[:1]}
    return len(signs) == 2 and _digits(says) == _digits(claims)


def _digits(wording: str) -> set[str]:
    return {run.lstrip("0") for run in _DIGITS.findall(wording)}
