"""Where a rule may overrule the model: it must have a proof.

A proof has two steps. A rule settles how some words of the claim stand to the text's: by arithmetic, by a lab's own
table or by the text's own definition. The model then confirms that the claim, with the text's words in their place,
follows from the text. So the rule never judges the context, and the model does no sums.
"""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1 import fitness_pb2 as pb
from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, ENTAILMENT, UNKNOWN, Label
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_protos.v1.parser_pb2 import CUE_LOCATIVE
from lexmesh_services.judges.case import Case, Mapped
from lexmesh_services.judges.terms import shortfalls
from lexmesh_services.nlp import intervals, spelling
from lexmesh_services.nlp.monotonicity import is_downward
from lexmesh_services.nlp.terms import is_bare
from lexmesh_services.nlp.tree import Quantity, only

QUANTITY, TERM, SPELLING, DEFINITION = "quantity", "term", "spelling", "definition"
AMOUNTS_TO, ARITHMETIC = "amounts_to", "arithmetic"  # The relation and the source of a sum or a conversion.
MIN_SURE_SCORE = 0.7
MIN_TERM_SCORE = 0.82  # Of an imported synonym or kind. It allows one label that two concepts share, and no more.
MAX_WHOLE_TO_PART = 10  # Five sons are also three, and nobody calls 400 seats 40.
MAX_DOUBT = 0.8  # Above this probability, the model has told from the context that "glasses" are for drinking.

_INDEX = re.compile(r"\[\d+\]")
_DIRECTED = (Relation.HYPERNYM, Relation.IN, Relation.ENTAILS)


class Proof(NamedTuple):
    """A label that holds if the text entails the claim with these replacements."""

    rule: str
    label: Label
    reason: str
    replacements: Mapping[range, str]  # The text's words for some tokens of the hypothesis.
    facts: Sequence[Fact] = ()


def find_proof(case: Case, passage: Collection[int], probabilities: Mapping[Label, float]) -> Proof | None:
    """Return a proof of another label than the model's most probable, if the sentences of `passage` give one."""
    model_label = max(probabilities, key=probabilities.__getitem__)
    mappings = [_with_rival(case, mapped) for mapped in case.mapped]
    here = [m for m in mappings if m.target is not None and case.text.sentence_of(m.target) in passage]
    restated = [mapped for mapped in here if _is_restated(case, mapped)]
    quantities = [mapped for mapped in mappings if mapped.node in case.hypothesis.quantity_at]
    differing = [mapped for mapped in quantities if mapped.match in (pb.MATCH_OPPOSITE, pb.MATCH_WEAKER)]
    if len(differing) == 1 and differing[0] in here:
        proof = _clash(case, differing[0], passage, model_label)
    elif shortfall := _term_shortfall(case, passage):
        proof = shortfall
    elif model_label == ENTAILMENT:
        is_in_doubt = probabilities[ENTAILMENT] < MAX_DOUBT
        proof = (
            _other_meaning(case)
            or _lookalike(case, passage)
            or _other_index(case)
            or (_other_number(case) if is_in_doubt else None)
        )
    else:
        return _restatement(case, restated) if restated and not differing else None
    if proof is None or proof.label == model_label:
        return None
    return proof._replace(replacements={**dict(_replacement(case, m) for m in restated), **proof.replacements})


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


def _is_restated(case: Case, mapped: Mapped) -> bool:
    """Tell whether the text's words surely imply the claim's, in a way that a model may not see."""
    if mapped.match not in (pb.MATCH_SAME, pb.MATCH_IMPLIES):
        return False
    if mapped.node in case.hypothesis.quantity_at:
        return _is_restated_quantity(case, mapped)
    fact, is_claim_downward = mapped.message.fact, is_downward(case.hypothesis, mapped.node)
    if fact.pattern or not mapped.message.service or mapped.message.swapped:
        return False
    if fact.imported and fact.relation == Relation.SYNONYM:
        return fact.score >= MIN_TERM_SCORE
    if fact.imported and fact.relation == Relation.HYPERNYM:
        is_text_downward = is_downward(case.text, case.target_of[mapped.node])
        return fact.score >= MIN_TERM_SCORE and is_text_downward == is_downward(case.hypothesis, mapped.node)
    is_reversed = fact.relation in _DIRECTED and is_claim_downward
    return fact.imported and fact.score == 1 and not is_reversed and (fact.relation != Relation.IN or case.is_close)


def _is_restated_quantity(case: Case, mapped: Mapped) -> bool:
    text, hypothesis, message = case.text, case.hypothesis, mapped.message
    claimed, stated = hypothesis.quantity_at[mapped.node], text.quantity_at.get(case.target_of[mapped.node])
    if stated is None or _squeezed(message.hypothesis.text) == _squeezed(message.text.text):
        return False
    if _may_be_a_difference(case, claimed, stated):
        return False
    if mapped.match == pb.MATCH_SAME:  # A bare "1.10" may be a section or a version, and no "1.1".
        is_bare = claimed.readings[0].unit == "count" and len(claimed.tokens) == len(stated.tokens) == 1
        return not (is_bare and "." in message.text.text and intervals.counted(text, stated) is None)
    is_same_way = intervals.is_denied(text, stated) == intervals.is_denied(hypothesis, claimed)
    return is_same_way and intervals.is_asserted(hypothesis, claimed) and stated.readings[0].low > -math.inf


def _may_be_a_difference(case: Case, claimed: Quantity, stated: Quantity) -> bool:
    """Tell whether two temperatures in different scales may be changes, which convert otherwise: "by 10 °C"."""
    wanted, head = claimed.readings[0], case.hypothesis.head_of(claimed.tokens)
    is_converted = wanted.dimension == intervals.TEMPERATURE and wanted.unit != stated.readings[0].unit
    is_marked = case.hypothesis.dependents(head, "case") and not case.hypothesis.has_cue(head, CUE_LOCATIVE)
    return is_converted and bool(is_marked)


def _restatement(case: Case, restated: Sequence[Mapped]) -> Proof:
    facts = [mapped.message.fact if mapped.message.service else _arithmetic(mapped) for mapped in restated]
    links = " and ".join(dict.fromkeys(f"{mapped.text_quote} gives {mapped.hypothesis_quote}" for mapped in restated))
    rule = TERM if restated[0].message.service else QUANTITY
    replacements = dict(_replacement(case, mapped) for mapped in restated)
    return Proof(rule, ENTAILMENT, f"The text's {links}, and it says the rest as well.", replacements, facts)


def _arithmetic(mapped: Mapped) -> Fact:
    stated, claimed = mapped.message.text.text, mapped.message.hypothesis.text
    return Fact(term=stated, relation=AMOUNTS_TO, value=claimed, score=1, source=ARITHMETIC)


def _clash(case: Case, mapped: Mapped, passage: Collection[int], model_label: Label) -> Proof | None:
    """Prove that the text gives another quantity in the claimed one's place, and no way to work that one out."""
    assert mapped.target is not None
    text, hypothesis = case.text, case.hypothesis
    claimed, stated = hypothesis.quantity_at[mapped.node], text.quantity_at[mapped.target]
    wanted, given = claimed.readings[0], stated.readings[0]
    dimension, replacements = wanted.dimension, dict([_replacement(case, mapped)])
    if dimension in (intervals.VERSION, intervals.CODE):
        return _other_label(case, mapped, passage) if model_label == ENTAILMENT else None
    if (
        dimension != given.dimension
        or not intervals.is_asserted(hypothesis, claimed)
        or intervals.is_denied(hypothesis, claimed)
        or intervals.is_denied(text, stated)
        or intervals.is_rounding(given, wanted)
        or intervals.is_restrictive(text, stated)
        or case.has_spare_quantity(mapped, passage)
        or _may_be_a_difference(case, claimed, stated)
        or (
            given.low == -wanted.low
            and not all(rest.match == pb.MATCH_SAME for rest in case.mapped if rest.node != mapped.node)
        )  # "Down 8%"
    ):
        return None
    if mapped.match == pb.MATCH_WEAKER:
        # "More than 6,400" is how people say "thousands".
        is_loose = wanted.low < given.low < wanted.high < given.high == math.inf
        is_within_limit = intervals.is_limit(given) and wanted.high <= given.high
        if is_loose or is_within_limit or (dimension in intervals.TIMES and dimension != "date"):
            return None
        reason = f"{mapped.text_quote} in the text need not mean {mapped.hypothesis_quote}."
        return Proof(QUANTITY, UNKNOWN, reason, replacements)
    # Two dates may be those of two visits, and who has five sons has three. "One" may be one of several.
    may_recur = model_label == UNKNOWN and (dimension in intervals.TIMES or dimension == "ordinal")
    is_part = dimension == "count" and (
        (given.low / MAX_WHOLE_TO_PART < wanted.high < given.low and math.isfinite(wanted.low)) or given.high == 1
    )
    if may_recur or is_part:
        return None
    reason = f"{mapped.text_quote} in the text excludes {mapped.hypothesis_quote}."
    return Proof(QUANTITY, CONTRADICTION, reason, replacements)


def _other_label(case: Case, mapped: Mapped, passage: Collection[int]) -> Proof | None:
    """Prove that the passage names one version or code, and the claim another."""
    text, wanted = case.text, case.hypothesis.quantity_at[mapped.node].readings[0]
    given = [
        quantity.readings[0]
        for sentence in passage
        for quantity in text.quantities_in(sentence)
        if quantity.readings[0].dimension == wanted.dimension
    ]
    if len(given) != 1 or not intervals.is_bounded(given[0]):
        return None
    if wanted.dimension == intervals.VERSION and given[0].low <= wanted.low <= given[0].high:
        return None
    reason = f"{mapped.text_quote} in the text is not {mapped.hypothesis_quote}."
    return Proof(QUANTITY, UNKNOWN, reason, dict([_replacement(case, mapped)]))


def _term_shortfall(case: Case, passage: Collection[int]) -> Proof | None:
    """Prove that the text has only a broader term than the claim's, or some of its words, and does not narrow it."""
    found = {shortfall.claimed: shortfall for shortfall in shortfalls(case)}
    if not found or any(
        case.text.sentence_of(stated.start) not in passage
        or not is_bare(case.text, stated)
        or fact.score < MIN_SURE_SCORE
        for _, _, stated, fact, _ in found.values()
    ):
        return None
    replacements = {claimed: case.text.wording(shortfall.stated) for claimed, shortfall in found.items()}
    reason = " ".join(shortfall.reason for shortfall in found.values())
    facts = [shortfall.fact for shortfall in found.values() if shortfall.fact.relation == Relation.HYPERNYM]
    return Proof(TERM, UNKNOWN, reason, replacements, facts)


def _other_meaning(case: Case) -> Proof | None:
    """Prove that the claim spells out an acronym in another way than the text defines it."""
    for acronym, meaning in case.text.definitions:
        for tokens in _spelling_out(case, acronym):
            if not case.at[tokens[-1]].is_supported:
                reason = f"In the text, “{acronym}” is “{meaning}”, and not “{case.hypothesis.wording(tokens)}”."
                return Proof(DEFINITION, UNKNOWN, reason, {tokens: acronym})
    return None


def _spelling_out(case: Case, acronym: str) -> Iterator[range]:
    """Yield the runs of the claim's words that have the initials `acronym`."""
    for start in range(len(case.mapped) - len(acronym) + 1):
        run = case.mapped[start : start + len(acronym)]
        if "".join(mapped.word.key[:1] for mapped in run) == fold(acronym):
            yield range(run[0].node, run[-1].node + 1)


def _lookalike(case: Case, passage: Collection[int]) -> Proof | None:
    """Prove that the claim's only missing word is one that the text spells alike and that is another word."""
    missing = [mapped for mapped in case.mapped if not mapped.is_supported]
    if len(missing) != 1 or missing[0].target is not None:
        return None
    node, word = missing[0].node, missing[0].word
    for token in (token for sentence in passage for token in case.text.sentences[sentence]):
        twin = case.text.words[token]
        if fold(twin.form) == fold(word.form) and spelling.are_different_words(case.hypothesis, node, case.text, token):
            reason = f"The text has “{twin.form}”, which is another word than “{word.form}”."
            return Proof(SPELLING, UNKNOWN, reason, {only(node): twin.form})
    return None


def _other_index(case: Case) -> Proof | None:
    """Prove that the two sides index one word differently, as in "argv[1]". On one side alone it is a citation."""
    for mapped in (mapped for mapped in case.mapped if mapped.match == pb.MATCH_SAME):
        claimed = _INDEX.match(case.hypothesis.text, mapped.word.end)
        stated = _INDEX.match(case.text.text, case.counterpart(mapped).end)
        if claimed and stated and claimed[0] != stated[0]:
            word = mapped.word.form
            return Proof(SPELLING, UNKNOWN, f"The text has “{word}{stated[0]}”, and not “{word}{claimed[0]}”.", {})
    return None


def _other_number(case: Case) -> Proof | None:
    """Prove that a close claim has the singular of a plural that is a word of its own, or the reverse."""
    for mapped in case.mapped if case.is_close else ():
        if mapped.match == pb.MATCH_SIMILAR and not mapped.message.service:
            reason = f"{mapped.text_quote} in the text may be another thing than {mapped.hypothesis_quote}."
            return Proof(SPELLING, UNKNOWN, reason, dict([_replacement(case, mapped)]))
    return None


def _replacement(case: Case, mapped: Mapped) -> tuple[range, str]:
    """Return the tokens of a mapping in the hypothesis, and the text's words for them."""
    text, hypothesis, message = case.text, case.hypothesis, mapped.message
    claimed = hypothesis.tokens_between(message.hypothesis.start, message.hypothesis.end)
    stated = text.tokens_between(message.text.start, message.text.end)
    first, last = text.quantity_at.get(stated.start), text.quantity_at.get(stated.stop - 1)
    if first and last and first is not last:  # A sum brings its nouns: "217 guests and six cooks" for "223 people".
        noun = intervals.counted(hypothesis, hypothesis.quantity_at[mapped.node])
        last_noun = intervals.counted(text, last)
        if noun is not None and last_noun is not None:
            claimed = range(claimed.start, max(noun + 1, claimed.stop))
            stated = range(stated.start, max(last_noun + 1, stated.stop))
    return claimed, text.wording(stated)


def _squeezed(written: str) -> str:
    return "".join(written.split()).casefold()
