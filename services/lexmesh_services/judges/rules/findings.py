"""The rules. Each is a pure function from an aligned pair to the objections that it finds."""

import itertools
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from lexmesh_dbs.acronyms import is_acronym
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1 import fitness_pb2, parser_pb2
from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, UNKNOWN, Label
from lexmesh_services.align.alignment import OTHER_GRAMMAR
from lexmesh_services.judges.case import MAX_PASSAGE_SENTENCES, Case, Mapped
from lexmesh_services.judges.terms import shortfalls
from lexmesh_services.nlp import intervals
from lexmesh_services.nlp.paths import slots_agree
from lexmesh_services.nlp.tree import (
    AND,
    CLAUSE,
    FAR,
    IN_ROW,
    IS,
    MODIFIER,
    OBJECT,
    POSSESSOR,
    SUBJECT,
    Edge,
    Tree,
    only,
)

SCATTERED, TERM = "scattered", "term"
MAX_SENTENCES_APART = 3
SURE_FITNESS = 0.95

_OF = (POSSESSOR, "of")


class Objection(NamedTuple):
    """A reason to think that the text does not entail the hypothesis."""

    label: Label
    reason: str
    node: int
    # A sure objection rules out entailment. Any other is only weighed by the classifier.
    is_sure: bool = True


Rule = Callable[[Case], Iterator[Objection]]


def named_entity(case: Case) -> Iterator[Objection]:
    """Object to each name in the hypothesis that the text lacks, under that name or another."""
    hypothesis = case.hypothesis
    for mapped in case.mapped:
        if mapped.match == fitness_pb2.MATCH_SIMILAR and is_acronym(mapped.message.fact.value):
            reason = f"{mapped.text_quote} has several meanings, and the text does not say {mapped.hypothesis_quote}."
            yield Objection(UNKNOWN, reason, mapped.node)
            continue
        is_named = mapped.is_supported and mapped.match != fitness_pb2.MATCH_SIMILAR
        if is_named or not hypothesis.is_name(mapped.node) or mapped.message.fact.relation == Relation.IN:
            continue
        entity = hypothesis.entity_at.get(mapped.node)
        tokens = entity.tokens if entity else only(mapped.node)
        supported = [case.at[token] for token in tokens if token in case.at and case.at[token].is_supported]
        reason = f"The text does not name “{hypothesis.quote(tokens)}”."
        if not supported:
            yield Objection(UNKNOWN, reason, mapped.node, is_sure=bool(entity) or case.is_close)
        elif not _is_missing_first_name(case, mapped, supported):
            yield Objection(UNKNOWN, reason, mapped.node, is_sure=case.is_close)


def _is_missing_first_name(case: Case, missing: Mapped, supported: list[Mapped]) -> bool:
    """Tell whether a person's name lacks only a first name, and the text gives no other.

    This is the thesis's exception: "Mr Brown" may be "Gordon Brown", though "Sarah Brown" is not.
    """
    entity, surname = case.hypothesis.entity_at.get(missing.node), supported[-1]
    if not entity or entity.kind != "person" or surname.node != entity.tokens[-1] or surname.target is None:
        return False
    text_entity = case.text.entity_at.get(surname.target)
    return not text_entity or not any(token in case.spare for token in text_entity.tokens)


def quantity(case: Case) -> Iterator[Objection]:
    """Object to each quantity that does not follow from one that the text gives for the same thing."""
    for mapped in case.mapped:
        claimed = case.hypothesis.quantity_at.get(mapped.node)
        if claimed is None:
            continue
        is_attached = mapped.message.edge_fitness >= OTHER_GRAMMAR
        if (
            mapped.match == fitness_pb2.MATCH_OPPOSITE
            and is_attached
            and intervals.is_asserted(case.hypothesis, claimed)
            and not case.has_spare_quantity(mapped, _neighbourhood(case, mapped))
        ):
            yield Objection(
                CONTRADICTION, f"{mapped.text_quote} in the text excludes {mapped.hypothesis_quote}.", mapped.node
            )
        elif mapped.match == fitness_pb2.MATCH_WEAKER:
            yield Objection(
                UNKNOWN, f"{mapped.text_quote} in the text need not mean {mapped.hypothesis_quote}.", mapped.node
            )
        elif not mapped.is_supported:
            is_firm = claimed.readings[0].dimension != "ordinal" and claimed.readings[0].high != 1
            reason = f"The text gives no quantity that implies {mapped.hypothesis_quote}."
            yield Objection(UNKNOWN, reason, mapped.node, is_sure=is_firm or case.is_close)
        elif not is_attached and (
            intervals.counted(case.hypothesis, claimed) is not None or _has_other_preposition(case, mapped)
        ):
            reason = f"{mapped.text_quote} in the text measures something else."
            yield Objection(UNKNOWN, reason, mapped.node, is_sure=case.is_close)


def _neighbourhood(case: Case, mapped: Mapped) -> range:
    """Return the sentence that `mapped` went to, with those beside it."""
    sentence = case.text.sentence_of(case.target_of[mapped.node])
    return range(max(sentence - 1, 0), min(sentence + 2, len(case.text.sentences)))


def _has_other_preposition(case: Case, mapped: Mapped) -> bool:
    """Tell whether the text joins the same two words by another preposition."""
    above = case.target_of.get(mapped.word.head)
    return above is not None and bool(case.text.edges_between(above, case.target_of[mapped.node]))


def negation(case: Case) -> Iterator[Objection]:
    """Object to each word that is denied in only one of the hypothesis and the text."""
    for mapped in case.mapped:
        if mapped.target is None:
            if mapped.word.negated:
                yield Objection(
                    UNKNOWN, f"The text does not deny {mapped.hypothesis_quote}.", mapped.node, case.is_close
                )
            continue
        text_word = case.counterpart(mapped)
        if not mapped.is_supported or not (text_word.negated or mapped.word.negated):
            continue
        # "Never opens on Mondays" says nothing about other days.
        limit = _unshared_limit(case, mapped.target) if text_word.negated else None
        if limit is not None and case.is_close:
            reason = f"The text denies {mapped.text_quote} only with “{case.text.words[limit].form}”."
            yield Objection(UNKNOWN, reason, mapped.node)
        elif text_word.negated != mapped.word.negated:
            denier, asserter = ("text", "hypothesis") if text_word.negated else ("hypothesis", "text")
            reason = f"The {denier} denies {mapped.hypothesis_quote}, and the {asserter} does not."
            is_firm = not (text_word.uncertain or mapped.word.uncertain) and mapped.match != fitness_pb2.MATCH_SIMILAR
            yield Objection(CONTRADICTION if is_firm else UNKNOWN, reason, mapped.node, is_firm or case.is_close)


def _unshared_limit(case: Case, head: int) -> int | None:
    """Return a word that narrows what the text says of `head` and that the hypothesis lacks, if there is one."""
    text = case.text
    limits = [edge.dependent for edge in text.arguments.get(head, ()) if edge.role not in (SUBJECT, IS, AND, CLAUSE)]
    limits += [edge.dependent for limit in limits for edge in text.arguments.get(limit, ()) if edge.role != AND]
    return next((limit for limit in limits if limit in case.spare), None)


def contradiction(case: Case) -> Iterator[Objection]:
    """Object to each word that stands where the text has its antonym, unless exactly one of the two is negated."""
    for mapped in case.mapped:
        is_antonym = mapped.match == fitness_pb2.MATCH_OPPOSITE and mapped.node not in case.hypothesis.quantity_at
        if is_antonym and mapped.word.negated == case.counterpart(mapped).negated:
            text_word = case.counterpart(mapped)
            label = UNKNOWN if text_word.negated or text_word.uncertain or mapped.word.uncertain else CONTRADICTION
            is_sure = case.is_close or mapped.message.edge_fitness >= OTHER_GRAMMAR
            yield Objection(
                label,
                f"{mapped.hypothesis_quote} is the opposite of {mapped.text_quote} in the text.",
                mapped.node,
                is_sure,
            )
    yield from _opposite_prepositions(case)


def _opposite_prepositions(case: Case) -> Iterator[Objection]:
    facts = (expansion.fact for expansion in case.analysis.expanded.expansions)
    opposites = {(fold(fact.term), fold(fact.value)) for fact in facts if fact.relation == Relation.ANTONYM}
    for head, role, dependent in case.hypothesis.edges if opposites else ():
        if head not in case.target_of or dependent not in case.target_of:
            continue
        if case.hypothesis.is_downward(dependent) or case.text.is_downward(case.target_of[dependent]):
            continue
        stated = {edge.role for edge in case.text.edges_between(case.target_of[head], case.target_of[dependent])}
        for text_role in sorted(stated) if role not in stated else ():
            if (role, text_role) in opposites:
                reason = f"“{role}” is the opposite of “{text_role}” in the text."
                yield Objection(CONTRADICTION, reason, dependent, case.is_close)


def modality(case: Case) -> Iterator[Objection]:
    """Object where the hypothesis asserts what the text leaves open."""
    text, hypothesis = case.text, case.hypothesis
    for mapped in case.mapped:
        if mapped.target is None or mapped.word.uncertain:
            continue
        is_future = hypothesis.has_cue(mapped.node, parser_pb2.CUE_FUTURE)
        if case.counterpart(mapped).uncertain:
            reason = f"The text leaves {mapped.text_quote} open, as a possibility, a plan or a condition."
            yield Objection(UNKNOWN, reason, mapped.node, is_sure=case.is_close)
        elif text.has_cue(mapped.target, parser_pb2.CUE_FUTURE) and not is_future:
            yield Objection(UNKNOWN, f"In the text, {mapped.text_quote} is yet to happen.", mapped.node, case.is_close)
        elif _is_one_alternative(case, mapped.target):
            yield Objection(
                UNKNOWN, f"In the text, {mapped.text_quote} is only one alternative.", mapped.node, case.is_close
            )


def _is_one_alternative(case: Case, target: int) -> bool:
    text = case.text
    first = text.words[target].head if text.words[target].relation == "conj" else target
    members = [first, *text.dependents(first, "conj")]
    is_choice = any(text.has_cue(member, parser_pb2.CUE_ALTERNATIVE) for member in members)
    return is_choice and not text.is_downward(first) and any(member in case.spare for member in members)


def roles(case: Case) -> Iterator[Objection]:
    """Object where the same parties play other parts in the text."""
    yield from _slots_of_rules(case)
    text, target_of = case.text, case.target_of
    for head, edges in case.hypothesis.arguments.items():
        mapped = case.at.get(head)
        if not mapped or mapped.target is None or mapped.message.swapped or mapped.message.fact.pattern:
            continue
        if mapped.word.cue == parser_pb2.CUE_MUTUAL:
            continue
        wanted = [edge for edge in edges if edge.dependent in target_of and edge.role not in (AND, CLAUSE, MODIFIER)]
        astray = [edge for edge in wanted if target_of[edge.dependent] not in text.fillers(mapped.target, edge.role)]
        for first, second in itertools.combinations(astray, 2):
            if all(
                target_of[a.dependent] in text.fillers(mapped.target, b.role)
                for a, b in ((first, second), (second, first))
            ):
                parties = (
                    f"{case.at[first.dependent].hypothesis_quote} and {case.at[second.dependent].hypothesis_quote}"
                )
                reason = f"{parties} have each other's roles in the text."
                yield Objection(UNKNOWN, reason, head)
        for edge in astray:
            argument = case.at[edge.dependent]
            if edge.role not in (SUBJECT, OBJECT, IS):
                if mapped.target in text.fillers(target_of[edge.dependent], edge.role):
                    yield Objection(
                        UNKNOWN,
                        f"In the text it is {argument.text_quote} that is {edge.role} {mapped.text_quote}.",
                        head,
                        case.is_close,
                    )
            elif text.fillers(mapped.target, edge.role) and argument.message.edge_fitness < OTHER_GRAMMAR:
                part = "object" if edge.role == OBJECT else "subject"
                reason = f"In the text, the {part} of {mapped.text_quote} is not {argument.text_quote}."
                yield Objection(UNKNOWN, reason, head, is_sure=case.is_close)


def _slots_of_rules(case: Case) -> Iterator[Objection]:
    for mapped in case.mapped:
        rule = mapped.message.fact
        if rule.pattern and not slots_agree(rule, case.hypothesis, mapped.node, case.text, case.target_of):
            reason = (
                f"{mapped.text_quote} in the text would imply {mapped.hypothesis_quote} "
                "only with the parties in other roles."
            )
            yield Objection(UNKNOWN, reason, mapped.node)


def attachment(case: Case) -> Iterator[Objection]:
    """Object to words that the hypothesis joins and the text does not: a dog with a red collar is no red dog."""
    for head, role, dependent in case.hypothesis.edges if case.is_close else ():
        governor, argument = case.at.get(head), case.at.get(dependent)
        if not (governor and argument and governor.is_supported and argument.is_supported) or role in (AND, CLAUSE):
            continue
        child = governor if governor.word.head == dependent else argument
        if (
            child.message.edge_fitness >= OTHER_GRAMMAR
            or governor.target == argument.target
            or governor.message.fact.pattern
        ):
            continue
        # A rewording moves words about: "acquired Datel" is "closed the acquisition of Datel".
        is_reworded = any(
            m.match != fitness_pb2.MATCH_SAME or m.word.pos != case.counterpart(m).pos for m in (governor, argument)
        )
        if role == IS or (is_reworded and role != OBJECT) or argument.word.relation == "compound":
            continue
        if not _is_loosely_attached(case, Edge(case.target_of[head], role, case.target_of[dependent]), governor):
            yield Objection(
                UNKNOWN,
                f"The text does not relate {argument.text_quote} to {governor.text_quote} in this way.",
                child.node,
            )


def _is_loosely_attached(case: Case, wanted: Edge, head: Mapped) -> bool:
    """Tell whether the difference may be due to a parser or a preposition: "in a park runs", "runs in a park"."""
    text = case.text
    if wanted.role in (SUBJECT, OBJECT) or text.distance(wanted.head, wanted.dependent) > 2:
        return False
    governor = text.words[wanted.dependent].head
    if text.edges_between(wanted.head, wanted.dependent):
        return True
    has_role = any(edge.role == wanted.role for edge in text.edges_between(governor, wanted.dependent))
    return wanted.role != MODIFIER and has_role and not text.words[governor].pos == head.word.pos == "VERB"


def scattered(case: Case) -> Iterator[Objection]:
    """Object to words that the hypothesis joins and the text has only in sentences that have nothing to do together.

    Near each other, "the bank" may be the Barings of the sentence before. But "a student" or a name is someone else.
    """
    yield from _nowhere_together(case)
    text = case.text
    for head, role, dependent in case.hypothesis.edges if len(case.sentences) > 1 else ():
        governor, argument = case.at.get(head), case.at.get(dependent)
        if not (governor and argument and governor.is_supported and argument.is_supported) or role in (AND, CLAUSE):
            continue
        first, second = case.target_of[head], case.target_of[dependent]
        here, there = text.sentence_of(first), text.sentence_of(second)
        is_mentioned = any(text.words[token].key == text.words[second].key for token in text.sentences[here])
        if is_mentioned or text.distance(first, second) < FAR:
            continue
        is_taken = role == IN_ROW or any(
            _is_another(text, rival, second)
            for rival_role in (_OF if role in _OF else (role,))
            for rival in text.fillers(first, rival_role)
        )
        if is_taken or abs(here - there) > MAX_SENTENCES_APART:
            reason = f"The text speaks of {governor.text_quote} and of {argument.text_quote} only apart."
            yield Objection(UNKNOWN, reason, head)


def _nowhere_together(case: Case) -> Iterator[Objection]:
    """Object to each sentence of which no two neighbours in a long text surely have more than half the words."""
    is_long = len(case.text.sentences) > MAX_PASSAGE_SENTENCES
    by_sentence = itertools.groupby(case.mapped if is_long else (), lambda m: case.hypothesis.sentence_of(m.node))
    for _, group in by_sentence:
        words = list(group)
        sure = (
            m for m in words if m.is_supported and (m.message.local_fitness >= SURE_FITNESS or m.message.fact.imported)
        )
        counts = Counter(case.text.sentence_of(case.target_of[mapped.node]) for mapped in sure)
        if 2 * max((count + counts[number + 1] for number, count in counts.items()), default=0) <= len(words):
            yield Objection(UNKNOWN, "No place in the text has most of the words of the hypothesis.", words[0].node)


def _is_another(text: Tree, rival: int, token: int) -> bool:
    """Tell whether `rival` cannot be a way to refer to `token`, as "the bank" or "it" can."""
    if text.is_name(rival):
        return text.is_name(token)
    is_bare = text.words[rival].pos == "NOUN" and not text.dependents(rival, "det", "nmod:poss")
    return is_bare or text.has_cue(rival, parser_pb2.CUE_INDEFINITE)


def direction(case: Case) -> Iterator[Objection]:
    """Object to each link that is used in the wrong direction.

    A beagle is a dog, and a dog need not be a beagle. A town stands for its country only as a place.
    """
    terms = {shortfall.node for shortfall in shortfalls(case)}  # They have a rule of their own.
    for mapped in case.mapped:
        if mapped.node in case.hypothesis.quantity_at or mapped.target is None or mapped.node in terms:
            continue
        if mapped.match == fitness_pb2.MATCH_WEAKER:
            reason = f"What the text says of {mapped.text_quote} need not hold of {mapped.hypothesis_quote}."
            yield Objection(UNKNOWN, reason, mapped.node, case.is_close or case.hypothesis.is_name(mapped.node))
        elif mapped.message.fact.relation == Relation.IN and not _is_a_location(case, mapped.target):
            reason = f"{mapped.text_quote} is in {mapped.hypothesis_quote}, but the text does not use it as a location."
            yield Objection(UNKNOWN, reason, mapped.node, case.is_close)


def known_term(case: Case) -> Iterator[Objection]:
    """Object to each imported term for which the text has only a broader one, or some of its words."""
    return (Objection(UNKNOWN, shortfall.reason, shortfall.node) for shortfall in shortfalls(case))


def _is_a_location(case: Case, target: int) -> bool:
    word = case.text.words[target]
    is_attribute = word.relation in ("compound", "amod", "appos", "conj")
    is_governed = word.relation == "obj" and case.text.words[word.head].cue == parser_pb2.CUE_LOCATIVE
    return is_attribute or is_governed or case.text.has_cue(target, parser_pb2.CUE_LOCATIVE)


def restriction(case: Case) -> Iterator[Objection]:
    """Object where the hypothesis drops a restrictive modifier.

    Most modifiers may be left out, but not those of "a fake diamond" or "the tallest tower in town".
    """
    text = case.text
    for mapped in case.mapped:
        if mapped.target is None:
            continue
        for modifier in text.fillers(mapped.target, MODIFIER):
            if text.words[modifier].cue == parser_pb2.CUE_PRIVATIVE and modifier in case.spare:
                reason = f"The text qualifies {mapped.text_quote} with “{text.words[modifier].form}”."
                yield Objection(UNKNOWN, reason, mapped.node, case.is_close)
        text_word, rank = case.counterpart(mapped), text.quantity_at.get(mapped.target)
        is_rank = text_word.cue == parser_pb2.CUE_SUPERLATIVE or (rank and rank.readings[0].dimension == "ordinal")
        if is_rank and text_word.relation == "amod" and (limit := _unshared_limit(case, text_word.head)) is not None:
            reason = f"In the text, {mapped.text_quote} is limited by “{text.words[limit].form}”."
            yield Objection(UNKNOWN, reason, mapped.node, case.is_close)


def unsupported(case: Case) -> Iterator[Objection]:
    """Object to the words that nothing in the text implies.

    A word that nothing maps may still be paraphrased, but only if the text has words to spare.
    """
    hypothesis = case.hypothesis
    missing = [
        mapped
        for mapped in case.mapped
        if mapped.match in (fitness_pb2.MATCH_NONE, fitness_pb2.MATCH_SIMILAR)
        and not hypothesis.is_name(mapped.node)
        and mapped.node not in hypothesis.quantity_at
    ]
    if missing:
        reason = f"Nothing in the text implies {', '.join(mapped.hypothesis_quote for mapped in missing[:5])}."
        yield Objection(UNKNOWN, reason, missing[0].node, is_sure=case.is_close)
    elif (
        len(case.mapped) > 1
        and len(set(case.target_of.values())) == 1
        and any(m.match == fitness_pb2.MATCH_SAME for m in case.mapped)
        and any(m.message.fact.relation in (Relation.IN, Relation.HYPERNYM) for m in case.mapped)
    ):
        yield Objection(UNKNOWN, "Only a resource says so, and not the text.", case.mapped[0].node)
    elif not case.mapped and fold(hypothesis.text) not in fold(case.text.text):
        yield Objection(UNKNOWN, "The hypothesis has no content word to look for.", 0)


RULES: dict[str, Rule] = {
    TERM: known_term,
    "named-entity": named_entity,
    "quantity": quantity,
    "negation": negation,
    "contradiction": contradiction,
    "modality": modality,
    "roles": roles,
    "attachment": attachment,
    SCATTERED: scattered,
    "direction": direction,
    "restriction": restriction,
    "unsupported": unsupported,
}

Objections = dict[str, list[Objection]]


def find_objections(case: Case, without: Collection[str] = ()) -> Objections:
    """Return the objections of each rule that has any and is not in `without`, with each reason once."""
    by_rule = {
        name: list({objection.reason: objection for objection in rule(case)}.values())
        for name, rule in RULES.items()
        if name not in without
    }
    return {name: rule_objections for name, rule_objections in by_rule.items() if rule_objections}
