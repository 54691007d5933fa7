"""The rules about what the text asserts, denies, limits or leaves open."""

from collections.abc import Iterator

from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1 import fitness_pb2, parser_pb2
from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, UNKNOWN
from lexmesh_services.align.alignment import OTHER_GRAMMAR
from lexmesh_services.judges.case import Case, Mapped
from lexmesh_services.judges.rules.objection import Objection
from lexmesh_services.nlp.scope import context, is_downward, is_opaque
from lexmesh_services.nlp.scope.effects import UPWARD
from lexmesh_services.nlp.terms import hyphenated
from lexmesh_services.nlp.tree import AND, CLAUSE, IS, MODIFIER, SUBJECT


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
        if is_downward(case.hypothesis, dependent) or is_downward(case.text, case.target_of[dependent]):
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
    return is_choice and not is_downward(text, first) and any(member in case.spare for member in members)


def _cut_word(case: Case, mapped: Mapped, target: int) -> range:
    """Return the tokens of a hyphenated word of the text, if the hypothesis has only its first part."""
    words, whole = case.text.words, hyphenated(case.text, target)
    is_cut = mapped.message.text.end < words[whole[-1]].end and len(hyphenated(case.hypothesis, mapped.node)) == 1
    return whole if is_cut and all(token in case.spare or words[token].stop for token in whole[1:]) else range(0)


def restriction(case: Case) -> Iterator[Objection]:
    """Object where the hypothesis drops a restrictive modifier.

    Most modifiers may be left out, but not those of "a fake diamond", "every old car" or "the tallest tower in town".
    """
    text = case.text
    for mapped in case.mapped:
        if mapped.target is None:
            continue
        for modifier in text.fillers(mapped.target, MODIFIER):
            if text.words[modifier].cue == parser_pb2.CUE_PRIVATIVE and modifier in case.spare:
                reason = f"The text qualifies {mapped.text_quote} with “{text.words[modifier].form}”."
                yield Objection(UNKNOWN, reason, mapped.node, case.is_close)
        if whole := _cut_word(case, mapped, mapped.target):
            reason = f"In the text, {mapped.text_quote} is only a part of the word “{text.quote(whole)}”."
            yield Objection(UNKNOWN, reason, mapped.node, case.is_close)
        around = context(text, mapped.target)
        is_limited = (around.is_sure and around.direction != UPWARD) or is_opaque(case.hypothesis, mapped.node)
        if is_limited and mapped.word.pos == "NOUN" and not mapped.word.negated:
            for edge in text.arguments.get(mapped.target, ()):
                is_operator = any(edge.dependent in effect.tokens for effect in around.effects)
                if edge.dependent in case.spare and edge.role not in (AND, IS, SUBJECT) and not is_operator:
                    reason = f"The text says this of {mapped.text_quote} only with “{text.words[edge.dependent].form}”."
                    yield Objection(UNKNOWN, reason, mapped.node, case.is_close)
        text_word, rank = case.counterpart(mapped), text.quantity_at.get(mapped.target)
        is_rank = text_word.cue == parser_pb2.CUE_SUPERLATIVE or (rank and rank.readings[0].dimension == "ordinal")
        if is_rank and text_word.relation == "amod" and (limit := _unshared_limit(case, text_word.head)) is not None:
            reason = f"In the text, {mapped.text_quote} is limited by “{text.words[limit].form}”."
            yield Objection(UNKNOWN, reason, mapped.node, case.is_close)
