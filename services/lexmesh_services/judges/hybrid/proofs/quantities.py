"""Proofs by arithmetic: a sum, a conversion, a bound or a date that follows from the text's, or clashes with it."""

import math
from collections.abc import Iterator, Sequence

from lexmesh_protos.v1 import fitness_pb2 as pb
from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, ENTAILMENT, UNKNOWN
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_protos.v1.parser_pb2 import Interval
from lexmesh_services.judges.case import Case, Mapped
from lexmesh_services.judges.hybrid.proofs.proof import Proof, replacement
from lexmesh_services.nlp import intervals
from lexmesh_services.nlp.scope import quantities as scope
from lexmesh_services.nlp.tree import OF_PLACE, Quantity

QUANTITY = "quantity"  # The name of its findings.
AMOUNTS_TO, ARITHMETIC = "amounts_to", "arithmetic"  # The relation and the source of a sum or a conversion.
MAX_WHOLE_TO_PART = 10  # Five sons are also three, and nobody calls 400 seats 40.


def is_restated(case: Case, mapped: Mapped) -> bool:
    """Tell whether a quantity of the text surely gives the claim's, in other words."""
    text, hypothesis, message = case.text, case.hypothesis, mapped.message
    if mapped.match not in (pb.MATCH_SAME, pb.MATCH_IMPLIES) or mapped.node not in hypothesis.quantity_at:
        return False
    claimed, stated = hypothesis.quantity_at[mapped.node], text.quantity_at.get(case.target_of[mapped.node])
    if stated is None or _is_copied(mapped):
        return False
    if _may_be_a_difference(case, claimed, stated):
        return False
    if mapped.match == pb.MATCH_SAME:  # A bare "1.10" may be a section or a version, and no "1.1".
        is_bare = claimed.readings[0].unit == "count" and len(claimed.tokens) == len(stated.tokens)
        is_counting = (intervals.counted(text, stated) or 0) > stated.tokens.start
        return is_counting or not (is_bare and "." in message.text.text)
    if intervals.is_limit(claimed.readings[0]):  # "Up to 40 hours" says more than that 4 are no more.
        return False
    is_same_way = scope.is_reversed(text, stated) == scope.is_reversed(hypothesis, claimed)
    return is_same_way and scope.is_asserted(hypothesis, claimed) and stated.readings[0].low > -math.inf


def arithmetic(mapped: Mapped) -> Fact:
    """Return the fact that the text's quantity amounts to the claim's."""
    stated, claimed = mapped.message.text.text, mapped.message.hypothesis.text
    return Fact(term=stated, relation=AMOUNTS_TO, value=claimed, score=1, source=ARITHMETIC)


def differing(case: Case) -> list[Mapped]:
    """Return the claim's quantities for which the text has one that does not give them."""
    quantities = (_with_rival(case, mapped) for mapped in case.mapped if mapped.node in case.hypothesis.quantity_at)
    return [mapped for mapped in quantities if mapped.match in (pb.MATCH_OPPOSITE, pb.MATCH_WEAKER)]


def clash(case: Case, differing: Sequence[Mapped]) -> Iterator[Proof]:
    """Prove that the text gives another quantity for the only `differing` one, and no way to work that one out."""
    if len(differing) != 1 or (mapped := differing[0]).target is None:
        return
    claimed, stated = case.hypothesis.quantity_at[mapped.node], case.text.quantity_at[mapped.target]
    wanted, given = claimed.readings[0], stated.readings[0]
    dimension, replacements = wanted.dimension, dict([replacement(case, mapped)])
    if dimension in (intervals.VERSION, intervals.CODE):
        if _is_the_only_label(case, wanted, stated):
            reason = f"{mapped.text_quote} in the text is not {mapped.hypothesis_quote}."
            yield Proof(QUANTITY, UNKNOWN, reason, replacements, answers=[ENTAILMENT])
    elif not _are_rivals(case, mapped, claimed, stated):
        return
    elif mapped.match == pb.MATCH_WEAKER:
        is_loose = wanted.low < given.low < wanted.high < given.high == math.inf  # "More than 6,400" is "thousands".
        is_within_limit = intervals.is_limit(given) and wanted.high <= given.high
        if not (is_loose or is_within_limit or (dimension in intervals.TIMES and dimension != "date")):
            reason = f"{mapped.text_quote} in the text need not mean {mapped.hypothesis_quote}."
            yield Proof(QUANTITY, UNKNOWN, reason, replacements)
    elif not _may_be_a_part(wanted, given):
        # Two dates may be those of two visits, so a model that sees no clash in them may be right.
        answers = [ENTAILMENT] if dimension in (*intervals.TIMES, "ordinal") else [ENTAILMENT, UNKNOWN]
        reason = f"{mapped.text_quote} in the text excludes {mapped.hypothesis_quote}."
        yield Proof(QUANTITY, CONTRADICTION, reason, replacements, answers=answers)


def _are_rivals(case: Case, mapped: Mapped, claimed: Quantity, stated: Quantity) -> bool:
    """Tell whether both sides assert their quantity as the one value of the same thing."""
    text, hypothesis, wanted, given = case.text, case.hypothesis, claimed.readings[0], stated.readings[0]
    # Another word may carry the sign, as in "down 8%".
    is_reworded = any(rest.match != pb.MATCH_SAME for rest in case.mapped if rest.node != mapped.node)
    sentences = (each.sentence for each in case.analysis.fitness.coverage)
    return (
        wanted.dimension == given.dimension
        and scope.is_asserted(hypothesis, claimed)
        and not (scope.is_reversed(hypothesis, claimed) or scope.is_reversed(text, stated))
        and not (intervals.is_rounding(given, wanted) or intervals.is_restrictive(text, stated))
        and not case.has_spare_quantity(mapped, sentences)
        and not _may_be_a_difference(case, claimed, stated)
        and not (given.low == -wanted.low and is_reworded)
    )


def _may_be_a_part(wanted: Interval, given: Interval) -> bool:
    """Tell whether one count may be a part of the other. Who has five sons has three, and "one" may be one of many."""
    is_fewer = given.low / MAX_WHOLE_TO_PART < wanted.high < given.low and math.isfinite(wanted.low)
    return wanted.dimension == "count" and (is_fewer or given.high == 1)


def _is_the_only_label(case: Case, wanted: Interval, stated: Quantity) -> bool:
    """Tell whether the passage names just one version or code, and `wanted` is not within it.

    A bare number after it may be another: "3.8 through 3.12".
    """
    later = case.text.quantities_in(case.text.sentence_of(stated.tokens.start))
    bare = [each for each in later if each.tokens.start > stated.tokens.start and each.readings[0].unit == "count"]
    labels = [each for each in case.text.quantities if each.readings[0].dimension == wanted.dimension]
    given = [each.readings[0] for each in (*labels, *bare)]
    if len(given) != 1 or not intervals.is_bounded(given[0]):
        return False
    return not (wanted.dimension == intervals.VERSION and given[0].low <= wanted.low <= given[0].high)


def _with_rival(case: Case, mapped: Mapped) -> Mapped:
    """Map a quantity that the parses kept apart to the only one of its kind where the rest of the claim went."""
    claimed = case.hypothesis.quantity_at.get(mapped.node)
    if claimed is None or mapped.target is not None:
        return mapped
    spare = (case.text.quantity_at[token] for token in case.spare if token in case.text.quantity_at)
    rivals = [(stated, match) for stated in spare if (match := intervals.compare(stated.readings, claimed.readings))]
    if len(rivals) != 1 or rivals[0][1] not in (pb.MATCH_OPPOSITE, pb.MATCH_WEAKER):
        return mapped
    stated, match = rivals[0]
    message = pb.Mapping(hypothesis=mapped.message.hypothesis, text=case.text.span(stated.tokens))
    return mapped._replace(target=case.text.head_of(stated.tokens), match=match, message=message)


def _may_be_a_difference(case: Case, claimed: Quantity, stated: Quantity) -> bool:
    """Tell whether two temperatures in different scales may be changes, which convert otherwise: "by 10 °C"."""
    wanted, head = claimed.readings[0], case.hypothesis.head_of(claimed.tokens)
    is_converted = wanted.dimension == intervals.TEMPERATURE and wanted.unit != stated.readings[0].unit
    is_marked = case.hypothesis.dependents(head, "case") and not case.hypothesis.has_cue(head, *OF_PLACE)
    return is_converted and bool(is_marked)


def _is_copied(mapped: Mapped) -> bool:
    """Tell whether both sides write their quantity alike."""
    sides = (mapped.message.hypothesis, mapped.message.text)
    return len({"".join(side.text.split()).casefold() for side in sides}) == 1
