"""The rules about how the words hang together."""

import itertools
from collections import Counter
from collections.abc import Iterator

from lexmesh_protos.v1 import fitness_pb2, parser_pb2
from lexmesh_protos.v1.entailment_pb2 import UNKNOWN
from lexmesh_services.align.alignment import OTHER_GRAMMAR
from lexmesh_services.judges.case import Case, Mapped
from lexmesh_services.judges.rules.objection import Objection
from lexmesh_services.nlp.clauses import SUBJECTS
from lexmesh_services.nlp.paths import slots_agree
from lexmesh_services.nlp.pronouns import PRONOUNS
from lexmesh_services.nlp.tree import AND, CLAUSE, FAR, IN_ROW, IS, MODIFIER, OBJECT, SUBJECT, Edge, Tree

MAX_SENTENCES_APART = 3
SURE_FITNESS = 0.95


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
        roles = dict.fromkeys(text.possessive_roles if role in text.possessive_roles else [role])
        rivals = [rival for other in roles for rival in text.fillers(first, other)]
        is_taken = role == IN_ROW or (bool(rivals) and all(_is_another(text, rival, second) for rival in rivals))
        if is_taken or not _are_tied(text, *sorted((here, there))):
            reason = f"The text speaks of {governor.text_quote} and of {argument.text_quote} only apart."
            yield Objection(UNKNOWN, reason, head)


def _are_tied(text: Tree, earlier: int, later: int) -> bool:
    """Tell whether the later of two sentences goes on about the earlier: by a name, a pronoun or a definite noun."""
    names = {text.words[token].key for token in text.sentences[earlier] if text.is_name(token)}
    tokens = text.sentences[later]
    if any(text.is_name(token) and text.words[token].key in names for token in tokens):
        return True
    subjects = (token for token in tokens if text.words[token].relation in SUBJECTS)
    points_back = any(text.words[token].cue in PRONOUNS for token in tokens) or not any(
        text.has_cue(subject, parser_pb2.CUE_INDEFINITE) or text.is_name(subject) for subject in subjects
    )
    return points_back and later - earlier <= MAX_SENTENCES_APART


def _nowhere_together(case: Case) -> Iterator[Objection]:
    """Object to each sentence whose words lie far apart, if no two neighbours surely have more than half of them."""
    for _, group in itertools.groupby(case.mapped, lambda mapped: case.hypothesis.sentence_of(mapped.node)):
        words = list(group)
        places = [case.text.sentence_of(mapped.target) for mapped in words if mapped.target is not None]
        if max(places, default=0) - min(places, default=0) <= MAX_SENTENCES_APART:
            continue
        sure = (
            m for m in words if m.is_supported and (m.message.local_fitness >= SURE_FITNESS or m.message.fact.imported)
        )
        counts = Counter(case.text.sentence_of(case.target_of[mapped.node]) for mapped in sure)
        if 2 * max((count + counts[number + 1] for number, count in counts.items()), default=0) <= len(words):
            yield Objection(UNKNOWN, "No place in the text has most of the words of the hypothesis.", words[0].node)


def _is_another(text: Tree, rival: int, token: int) -> bool:
    """Tell whether `rival` cannot be a way to refer to `token`, as "the bank" or "it" can."""
    if text.is_name(rival):
        name = text.entity_at.get(token)
        return text.is_name(token) and not (name and text.words[rival].key in (text.words[t].key for t in name.tokens))
    is_bare = text.words[rival].pos == "NOUN" and not text.dependents(rival, "det", "nmod:poss")
    return is_bare or text.has_cue(rival, parser_pb2.CUE_INDEFINITE)
