"""Comparing quantities. One entails another by containment: "at least 80" entails "more than 70"."""

from collections.abc import Iterator, Sequence

from lexmesh_protos.v1 import fitness_pb2 as pb
from lexmesh_protos.v1.parser_pb2 import CUE_CONDITION, CUE_UNIVERSAL, Interval
from lexmesh_services.nlp.tree import FAR, NOUNS, Quantity, Tree

MAX_TERMS_IN_A_SUM = 8
TIMES = frozenset({"date", "day-of-year", "weekday", "clock"})

_NOT_ADDED = TIMES | {"ordinal", "[temperature]"}


def compare(text: Sequence[Interval], hypothesis: Sequence[Interval]) -> pb.Match:
    """How a text's quantity stands to a hypothesis's, by their first readings of one dimension."""
    for claimed in hypothesis:
        for stated in text:
            if stated.dimension == claimed.dimension:
                match = _compare(stated, claimed)
                # "4 March" agrees with "4 March 1998" and still does not give the year.
                is_partial = claimed.dimension == "day-of-year" and claimed is not hypothesis[0]
                return pb.MATCH_WEAKER if is_partial and match != pb.MATCH_OPPOSITE else match
    return pb.MATCH_NONE


def _compare(stated: Interval, claimed: Interval) -> pb.Match:
    if (stated.low, stated.high) == (claimed.low, claimed.high):
        return pb.MATCH_SAME
    # Five miles are 8.047 kilometres, and whoever converts them writes 8.
    slack = claimed.tolerance if claimed.approximate or stated.unit != claimed.unit else 0
    if claimed.low - slack <= stated.low and stated.high <= claimed.high + slack:
        return pb.MATCH_IMPLIES
    slack = max(claimed.tolerance, stated.tolerance if stated.approximate or claimed.low == claimed.high else 0)
    is_apart = stated.high + slack < claimed.low or claimed.high < stated.low - slack
    return pb.MATCH_OPPOSITE if is_apart else pb.MATCH_WEAKER


def counted(tree: Tree, quantity: Quantity) -> int | None:
    """The noun that a number counts: "seats" in "40 seats"."""
    word = tree.words[tree.head_of(quantity.tokens)]
    return word.head if word.relation in ("nummod", "amod") and word.head not in quantity.tokens else None


def _carriers(tree: Tree, quantity: Quantity) -> Iterator[int]:
    """The token that holds the quantity, and those that it hangs on, up to the main verb or a conjunct."""
    token = tree.head_of(quantity.tokens)
    for _ in range(FAR):
        yield token
        if tree.words[token].relation in ("root", "conj", "ccomp"):
            break
        token = tree.words[token].head


def is_denied(tree: Tree, quantity: Quantity) -> bool:
    """True where containment turns round: not over 30 is not 40, and what holds if over 30 holds if 40."""
    return any(
        tree.words[token].negated
        or tree.has_cue(token, CUE_CONDITION)
        or (tree.words[token].relation == "acl:relcl" and _is_about_all(tree, tree.words[token].head))
        for token in _carriers(tree, quantity)
    )


def _is_about_all(tree: Tree, noun: int) -> bool:
    return tree.words[noun].cue == CUE_UNIVERSAL or tree.has_cue(noun, CUE_UNIVERSAL)


def is_asserted(tree: Tree, quantity: Quantity) -> bool:
    """False for a possibility, and for a number that picks out what is spoken of: "room 12", "children under 5"."""
    head = tree.head_of(quantity.tokens)
    word = tree.words[head]
    is_label = word.relation in ("nummod", "nmod") and word.head < head and tree.words[word.head].pos in NOUNS
    carriers = [tree.words[token] for token in _carriers(tree, quantity)]
    return not is_label and not any(one.uncertain or one.relation.startswith("acl") for one in carriers)


def sums(tree: Tree, quantities: Sequence[Quantity]) -> Iterator[tuple[Sequence[Quantity], Interval]]:
    """Each run of listed quantities, such as "109 passengers and four crew", with its total."""
    for start, first in enumerate(quantities):
        total = first.readings[-1]
        if total.dimension in _NOT_ADDED:
            continue
        for end, addend in enumerate(quantities[start + 1 : start + MAX_TERMS_IN_A_SUM], start + 2):
            noun = counted(tree, addend)
            carrier = tree.head_of(addend.tokens) if noun is None else noun
            reading = addend.readings[-1]
            if reading.dimension != total.dimension or tree.words[carrier].relation != "conj":
                break
            low, high = round(total.low + reading.low, 9), round(total.high + reading.high, 9)
            total = Interval(dimension=total.dimension, low=low, high=high, unit=total.unit)
            yield quantities[start:end], total
