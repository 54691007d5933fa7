"""The known terms of a hypothesis for which the text has too little."""

from collections.abc import Iterator
from typing import NamedTuple

from lexmesh_core.contracts import BACKGROUND
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_services.align.direction import blocker
from lexmesh_services.judges.case import Case
from lexmesh_services.nlp.scope import context, is_downward, is_opaque
from lexmesh_services.nlp.terms import MAX_PHRASE_TOKENS
from lexmesh_services.nlp.tree import Tree


class Shortfall(NamedTuple):
    """A term of the hypothesis, and the text's term that does not imply it."""

    node: int
    claimed: range
    stated: range
    fact: Fact
    reason: str
    is_sure: bool = True  # If not, it counts only where the two sides are close.


def shortfalls(case: Case) -> Iterator[Shortfall]:
    """Yield each known term for which the text has only some of its words, or a kind the wrong way round."""
    yield from _of_imports(case)
    yield from false_heads(case)


def _of_imports(case: Case) -> Iterator[Shortfall]:
    text, hypothesis = case.text, case.hypothesis
    for expansion in case.analysis.expanded.expansions:
        fact = expansion.fact
        if not expansion.text_end or fact.relation not in (Relation.HYPERNYM, Relation.HAS_WORD):
            continue
        claimed, stated = range(expansion.start, expansion.end), range(expansion.text_start, expansion.text_end)
        mapped = case.at.get(hypothesis.head_of(claimed))
        is_near = not case.sentences or text.sentence_of(stated.start) in case.sentences
        if mapped is None or mapped.is_supported or not is_near:
            continue
        wanted, given = f"“{hypothesis.wording(claimed)}”", f"“{text.wording(stated)}”"
        if fact.relation == Relation.HAS_WORD:
            reason = f"The text has only {given}, which is a part of the term {wanted}."
        elif operator := blocker(expansion, hypothesis):
            reason = f"With “{hypothesis.wording(operator.tokens)}”, what holds of {given} need not hold of {wanted}."
        elif expansion.inverse != is_downward(text, text.head_of(stated)):
            continue
        elif expansion.inverse:
            reason = f"The text speaks only of {given}, which is one kind of {wanted}."
        elif _may_hold_of_every_kind(text, text.head_of(stated)):
            continue
        else:
            reason = f"{wanted} is one kind of {given}, and the text does not say that it is that kind."
        yield Shortfall(mapped.node, claimed, stated, fact, reason)


def _may_hold_of_every_kind(text: Tree, noun: int) -> bool:
    """Tell whether a context that is not downward may yet be read so, as under "hates" or two doubtful reversals."""
    around = context(text, noun)
    return is_opaque(text, noun) or not (around.is_plain or around.is_sure)


def false_heads(case: Case) -> Iterator[Shortfall]:
    """Yield each compound of one side that is no kind of its last words, where the other side has only those."""
    for expansion in case.analysis.expanded.expansions:
        fact, mapped = expansion.fact, case.at.get(expansion.end - 1)
        if fact.relation != Relation.HAS_WORD or expansion.text_end or not mapped or mapped.target is None:
            continue
        sides = ((case.text, mapped.target), (case.hypothesis, mapped.node))
        stated, claimed = (
            _ending_at(tree, token, fact.term) or _ending_at(tree, token, fact.value) for tree, token in sides
        )
        if stated and claimed and len(stated) != len(claimed):
            given = f"The text speaks of “{case.text.wording(stated)}”"
            link = "a part" if expansion.service == BACKGROUND.name else "a kind"
            reason = f"{given}, and no resource has “{fact.term}” as {link} of “{fact.value}”."
            is_sure = expansion.service == BACKGROUND.name or _has_only_the_compound(case, mapped.node, stated, claimed)
            yield Shortfall(mapped.node, claimed, stated, fact, reason, is_sure)


def _has_only_the_compound(case: Case, node: int, stated: range, claimed: range) -> bool:
    """Tell whether the claim's word occurs in the text only as the end of the compound `stated`."""
    key = case.hypothesis.words[node].key
    return len(stated) > len(claimed) and sum(word.key == key for word in case.text.words) == 1


def _ending_at(tree: Tree, last: int, term: str) -> range:
    """Return the tokens of `term` if it ends at the token `last`, which may be inflected, and otherwise none."""
    ends = {tree.words[last].key, fold(tree.words[last].form)}
    for start in range(last, max(last - MAX_PHRASE_TOKENS, -1), -1):
        if fold(term) in {f"{fold(tree.wording(range(start, last)))} {end}".strip() for end in ends}:
            return range(start, last + 1)
    return range(0)


def withdrawals(case: Case) -> str:
    """Say which links would have given the words that the text lacks, and which imports withdraw them."""
    reasons: dict[int, str] = {}  # One for each term, since a withdrawal is stored in both directions.
    for expansion in sorted(case.analysis.expanded.withdrawn, key=lambda each: not each.inverse):
        fact, tokens = expansion.fact, range(expansion.start, expansion.end)
        if any(not case.at[token].is_supported for token in tokens if token in case.at):
            reason = f"The import {fact.source} withdraws the link from “{fact.term}” to “{fact.value}”."
            reasons.setdefault(tokens[-1], reason)
    return " ".join(reasons.values())
