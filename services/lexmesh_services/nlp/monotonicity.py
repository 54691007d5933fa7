"""Whether a word may give way to a wider one, to a narrower one, or to neither (MacCartney and Manning 2009).

A beagle barked, so a dog did: "beagle" is in an upward context. No dog barked, so no beagle did: "dog" is in a downward
one. Each operator above a word keeps, reverses or blocks the direction, to any depth.
"""

import math
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_services.nlp import intervals
from lexmesh_services.nlp.clauses import (
    COMPLEMENTS,
    SUBJECTS,
    ancestors,
    has_subject,
    is_condition,
    is_detached,
    is_past,
)
from lexmesh_services.nlp.tree import NOUNS, Tree, only


class Direction(IntEnum):
    """The way in which a word may change. Nested directions multiply."""

    UPWARD, DOWNWARD, NEITHER = 1, -1, 0


UPWARD, DOWNWARD, NEITHER = Direction

_DETERMINERS = ("det", "det:predet", "amod", "nummod", "cc", "cc:preconj", "advmod", "predet", "preconj")
_ARGUMENTS = (*SUBJECTS, "obj", "iobj", "obl", "obl:agent", "obl:npmod", "obl:tmod")
_GOVERNED = (*COMPLEMENTS, "csubj", "obj", "obl", "nmod", "acl", "advcl", "nsubj:pass")
_NOMINAL = (*NOUNS, "PRON", "NUM")
_LINKS = ("case", "mark")


class Effect(NamedTuple):
    """What one operator does to a word in its scope."""

    tokens: range  # The operator's.
    direction: Direction
    is_sure: bool = True  # False if people also read it in another way.
    # True for a cause or a judgement. Who is fined for having no insurance is not fined for having no travel insurance.
    is_barrier: bool = False


class Context(NamedTuple):
    """The operators over one word, the innermost first."""

    effects: tuple[Effect, ...] = ()

    @property
    def direction(self) -> Direction:
        return Direction(math.prod(effect.direction for effect in self.effects))

    @property
    def is_sure(self) -> bool:
        barriers = (place for place, effect in enumerate(self.effects) if effect.is_barrier)
        inside = Context(self.effects[: max(barriers, default=0)])
        return inside.is_plain and all(effect.is_sure for effect in self.effects)

    @property
    def is_plain(self) -> bool:
        """True if no operator reverses or blocks anything."""
        return all(effect.direction == UPWARD for effect in self.effects)


def context(tree: Tree, token: int) -> Context:
    """Return the context of the word at `token`, which is also that of a modifier added to it."""
    outside = outer_context(tree, token)
    return Context((*_effects(tree, token, token, outside), *outside.effects))


def determiner_context(tree: Tree, noun: int) -> Context:
    """Return the context of the determiner of `noun`, which is under its preposition and outside its own scope."""
    outside = outer_context(tree, noun)
    return Context((*_of_clause(tree, noun, noun, outside), *_of_link(tree, noun), *outside.effects))


def outer_context(tree: Tree, token: int) -> Context:
    """Return the context of the whole phrase at `token`, outside its own determiner, preposition and negation."""
    path = list(ancestors(tree, token))
    outside = Context()
    for head, child in zip(path[:0:-1], path[-2::-1], strict=True):
        if not is_detached(tree, child):
            outside = Context((*_effects(tree, head, child, outside), *outside.effects))
        elif not outside.is_plain:
            outside = Context((Effect(only(child), UPWARD, is_sure=False), *outside.effects))
        if _is_barrier(tree, child, outside):
            outside = Context((Effect(only(child), UPWARD, is_barrier=True), *outside.effects))
    return outside


def is_downward(tree: Tree, token: int) -> bool:
    """Tell whether what `tree` says of the word at `token` holds of its narrower kinds, and not of its wider ones."""
    return context(tree, token).direction == DOWNWARD


def _is_barrier(tree: Tree, token: int, outside: Context) -> bool:
    """Tell whether the phrase at `token` gives a cause, a circumstance or what is judged, and not simply what holds."""
    word = tree.words[token]
    if any(tree.words[link].cue == pb.CUE_NEGATION for link in tree.dependents(token, *_LINKS)):
        # "Without water, plants die" is a condition, and "she ran without water" is not.
        is_event = is_past(tree, word.head) or is_nominal(tree, word.head)
        return token < word.head or (outside.is_plain and not is_event)
    if word.relation in COMPLEMENTS:
        return tree.words[word.head].pos == "ADJ"
    is_cause = word.relation in SUBJECTS and (word.operator == pb.OPERATOR_REVERSING or word.pos == "VERB")
    return is_cause or (word.relation == "advcl" and not is_condition(tree, token) and _is_linked(tree, token))


def _is_linked(tree: Tree, clause: int) -> bool:
    return any(tree.words[link].cue != pb.CUE_INFINITIVE for link in tree.dependents(clause, *_LINKS))


def _effects(tree: Tree, head: int, child: int, outside: Context) -> list[Effect]:
    """Return what the operators at `head` do to `child`, which is `head` itself or one of its dependents."""
    effects = [*_of_governor(tree, head, child), *_of_clause(tree, head, child, outside), *_of_link(tree, head)]
    if _is_in_noun_phrase(tree, head, child):
        effects[:0] = _of_determiners(tree, head, child, Context((*effects, *outside.effects)))
    return effects


def _is_in_noun_phrase(tree: Tree, head: int, child: int) -> bool:
    """Tell whether the determiner of `head` holds for `child`, as "no" does for both in "no cats or dogs"."""
    word = tree.words[child]
    if not is_nominal(tree, head) or child == head:
        return is_nominal(tree, head)
    if word.relation == "conj":
        return not tree.dependents(child, "det", "nummod", "nmod:poss") and word.pos != "VERB"
    return word.relation not in (*SUBJECTS, "advcl")


def is_nominal(tree: Tree, token: int) -> bool:
    """Tell whether `token` heads a noun phrase, as "many" does in "many of them"."""
    word = tree.words[token]
    return word.pos in _NOMINAL or (word.relation in _ARGUMENTS and word.pos != "VERB")


def _is_predicate(tree: Tree, token: int) -> bool:
    return not is_nominal(tree, token) or bool(tree.dependents(token, "cop", "aux", "aux:pass"))


def _of_determiners(tree: Tree, noun: int, child: int, outside: Context) -> Iterator[Effect]:
    """Yield what the determiners of `noun` do to it and to the words that restrict it."""
    quantifiers = [quantifier for quantifier in _quantifiers(tree, noun, outside) if child not in quantifier.tokens]
    for tokens, restrictor, _, is_sure in quantifiers:
        if restrictor != UPWARD or not is_sure:
            yield Effect(tokens, restrictor, is_sure)
    is_purpose = tree.has_cue(child, pb.CUE_INFINITIVE)  # "No" reaches into "the time to read books".
    if is_definite(tree, noun) and not (outside.is_plain or quantifiers or is_purpose or _is_partitive(tree, noun)):
        yield Effect(only(noun), UPWARD, is_sure=False)
    if not quantifiers and _is_generic(tree, noun):
        yield Effect(only(noun), DOWNWARD, is_sure=_is_a_rule(tree, noun))
    elif not quantifiers and outside.is_plain and _is_whom_a_rule_is_for(tree, noun):
        yield Effect(only(noun), DOWNWARD)


class _Quantifier(NamedTuple):
    """A determiner, with its direction in its noun phrase and in the rest of its clause."""

    tokens: range
    restrictor: Direction
    scope: Direction
    is_sure: bool = True


def _quantifiers(tree: Tree, noun: int, outside: Context) -> Iterator[_Quantifier]:
    """Yield the determiners of `noun`, or the noun itself if it is one, as "nobody" is."""
    words = [noun, *tree.dependents(noun, *_DETERMINERS)]
    if _is_predicate(tree, noun):  # The "not" of "is not a dog" is the clause's.
        words = [word for word in words if tree.words[word].relation != "advmod" or word == noun]
    words += [below for word in words[1:] for below in tree.dependents(word, "advmod") if word != noun]
    counts = [tree.quantity_at[w] for w in words if w in tree.quantity_at]
    is_denied = False
    for token in words:
        word, tokens = tree.words[token], only(token)
        if word.operator == pb.OPERATOR_EXACT:
            yield _Quantifier(tokens, NEITHER, NEITHER, is_sure=bool(counts))
        elif token in tree.quantity_at:
            continue
        elif word.operator == pb.OPERATOR_ANY:
            yield _Quantifier(tokens, DOWNWARD if outside.is_plain else UPWARD, UPWARD)
        elif word.cue == pb.CUE_MODAL or word.operator == pb.OPERATOR_MANY:  # "Almost all" and "many" may be shares.
            yield _Quantifier(tokens, UPWARD, UPWARD, is_sure=False)
        elif word.cue == pb.CUE_NEGATION:
            if not (is_denied and word.relation.startswith("cc")):  # "Neither … nor" is one denial.
                yield _Quantifier(tokens, DOWNWARD, DOWNWARD)
            is_denied = True
        elif word.operator == pb.OPERATOR_FEW:
            yield _Quantifier(tokens, DOWNWARD, DOWNWARD)
            yield _Quantifier(tokens, UPWARD, UPWARD, is_sure=False)  # So may "few".
        elif word.cue == pb.CUE_UNIVERSAL and word.operator != pb.OPERATOR_EMPHASIS:
            yield _Quantifier(tokens, DOWNWARD, UPWARD)
        elif word.operator == pb.OPERATOR_MOST or (word.cue == pb.CUE_SUPERLATIVE and token != noun):
            yield _Quantifier(tokens, NEITHER, UPWARD, is_sure=word.operator == pb.OPERATOR_MOST)
        elif word.operator == pb.OPERATOR_COMPARATIVE:
            yield _Quantifier(tokens, NEITHER, NEITHER, is_sure=False)
        elif word.operator == pb.OPERATOR_SOME:  # "Did not read some books" has read others.
            yield _Quantifier(tokens, UPWARD, UPWARD, is_sure=outside.direction != DOWNWARD)
    for count in counts[:1]:
        reading = count.readings[0]
        if intervals.is_restrictive(tree, count) or reading.dimension in intervals.TIMES:
            continue
        if reading.dimension in ("percent", "ordinal"):
            yield _Quantifier(count.tokens, NEITHER, DOWNWARD if reading.low == -math.inf else UPWARD, is_sure=False)
        elif reading.low == -math.inf:
            yield _Quantifier(count.tokens, DOWNWARD, DOWNWARD, is_sure=reading.dimension == "count")
        else:
            yield _Quantifier(count.tokens, UPWARD, UPWARD)


def is_definite(tree: Tree, noun: int) -> bool:
    """Tell whether `noun` points to something known: a name, "the dog" or "her dog"."""
    determiners = (tree.words[token] for token in tree.dependents(noun, "det"))
    has_article = any(word.operator == pb.OPERATOR_DEFINITE for word in determiners)
    return has_article or tree.is_name(noun) or bool(tree.dependents(noun, "nmod:poss"))


def _is_partitive(tree: Tree, noun: int) -> bool:
    """Tell whether `noun` is the whole that a quantifier takes a part of: "none of the sopranos"."""
    word = tree.words[noun]
    return word.plural and word.relation in ("nmod", "obl") and _is_a_quantifier(tree, word.head)


def _is_a_quantifier(tree: Tree, token: int) -> bool:
    return is_nominal(tree, token) and tree.words[token].pos not in NOUNS


def _is_generic(tree: Tree, noun: int) -> bool:
    """Tell whether a bare noun may stand for all of its kind, and not for some that take part in one event."""
    word = tree.words[noun]
    if word.relation not in ("nsubj", "nsubj:pass", "root") or word.pos != "NOUN" or is_definite(tree, noun):
        return False
    if tree.dependents(noun, "cop", "det") or (word.relation == "root" and not _has_bound(tree, noun)):
        return False
    if tree.words[word.head].negated:  # "Cancer was not found"
        return True
    has_auxiliary = any(not tree.words[token].cue for token in tree.dependents(word.head, "aux"))  # "are running"
    return word.plural and not (is_past(tree, word.head) or has_auxiliary or tree.dependents(word.head, "expl"))


def _is_a_rule(tree: Tree, subject: int) -> bool:
    """Tell whether a generic subject cannot also be read as "some", as that of "Dogs run on the beach" can."""
    predicate = tree.words[subject].head
    is_modal = any(tree.has_cue(predicate, cue) for cue in (pb.CUE_MODAL, pb.CUE_ABILITY))
    is_passive = tree.words[subject].relation == "nsubj:pass" and not is_past(tree, predicate)
    is_forbidden = tree.words[predicate].negated and (is_modal or is_passive)
    return is_forbidden or _has_bound(tree, subject)


def _is_whom_a_rule_is_for(tree: Tree, noun: int) -> bool:
    """Tell whether a bare plural with a bound completes a standing property: "is free for children under 5"."""
    word, predicate = tree.words[noun], tree.words[tree.words[noun].head]
    is_property = (predicate.pos == "ADJ" or predicate.participle) and not is_past(tree, word.head)
    is_bare = word.plural and word.relation == "obl" and not tree.dependents(noun, "det", "nmod:poss")
    quantity = tree.quantity_at.get(noun + 1)
    return is_property and is_bare and quantity is not None and intervals.is_restrictive(tree, quantity)


def _has_bound(tree: Tree, noun: int) -> bool:
    quantities = (tree.quantity_at.get(token) for token in tree.subtree(noun))
    return any(quantity and intervals.is_restrictive(tree, quantity) for quantity in quantities)


def _of_clause(tree: Tree, head: int, child: int, outside: Context) -> list[Effect]:
    """Return what the negations and the quantified arguments of `head` do to `child`, the nearest first.

    Each has scope over the predicate and over what follows it, which leaves out the subject of "a dog did not bark".
    """
    is_subject = child != head and tree.words[child].relation in SUBJECTS
    is_conjunct = child != head and tree.words[child].relation == "conj" and not is_nominal(tree, head)
    effects: list[Effect] = []
    for token in tree.children[head] if _is_predicate(tree, head) else ():
        word = tree.words[token]
        is_reached = child == head or token < child or (is_subject and tree.dependents(head, "expl"))
        is_bound = token in tree.quantity_at and tree.node_of[token] != token  # The "at" of "at most ten".
        if token == child or is_bound or not is_reached or is_detached(tree, token):
            continue
        if is_conjunct and word.relation not in SUBJECTS:
            # "Did not sign or ratify" shares its "not", and "did not sign and left" may not.
            is_shared = word.relation in ("advmod", "aux", "cc") and not tree.dependents(child, "aux", "aux:pass")
            is_choice = tree.has_cue(head, pb.CUE_ALTERNATIVE) or tree.has_cue(child, pb.CUE_ALTERNATIVE)
            effects[:0] = [effect._replace(is_sure=is_choice) for effect in _of_adverb(tree, token) if is_shared]
        elif word.relation in _ARGUMENTS and is_nominal(tree, token):
            for tokens, _, scope, is_sure in _quantifiers(tree, token, Context((*effects, *outside.effects))):
                if scope != UPWARD:
                    effects.insert(0, Effect(tokens, scope, is_sure))
        elif word.relation in ("advmod", "aux") or (word.relation.startswith("cc") and not effects):
            effects[:0] = _of_adverb(tree, token)
    if tree.words[head].negated and tree.words[head].cue == pb.CUE_NEGATION:
        effects.insert(0, Effect(only(head), DOWNWARD))
    return effects


def _of_adverb(tree: Tree, adverb: int) -> Iterator[Effect]:
    word = tree.words[adverb]
    denials = [token for token in (adverb, *tree.children[adverb]) if tree.words[token].cue == pb.CUE_NEGATION]
    if denials and word.operator != pb.OPERATOR_ANY:
        yield Effect(only(min(denials)), DOWNWARD)
    elif word.operator == pb.OPERATOR_FEW:  # It rarely snows, and in winter it may snow often.
        yield Effect(only(adverb), DOWNWARD, is_sure=False)
    elif word.operator in (pb.OPERATOR_EXACT, pb.OPERATOR_OPAQUE):
        yield Effect(only(adverb), UPWARD, is_sure=False)


def _of_link(tree: Tree, head: int) -> Iterator[Effect]:
    """Yield what the preposition or the conjunction that brings in `head` does to all of its phrase."""
    for token in tree.dependents(head, *_LINKS):
        word = tree.words[token]
        if word.cue == pb.CUE_NEGATION:
            yield Effect(only(token), DOWNWARD)
        elif word.operator == pb.OPERATOR_EXCEPT and not tree.has_cue(head, pb.CUE_UNIVERSAL):  # "than any dog"
            yield Effect(only(token), UPWARD, is_sure=False)
        elif word.cue == pb.CUE_CONDITION:
            is_plain = tree.words[head].relation == "advcl" and not tree.dependents(token, "advmod")
            yield Effect(only(token), DOWNWARD, is_sure=is_plain and word.operator != pb.OPERATOR_OPAQUE)
    is_subordinate = tree.words[head].relation == "advcl" and has_subject(tree, head)
    if is_subordinate and not (is_condition(tree, head) or is_detached(tree, head) or is_past(tree, head)):
        yield Effect(only(head), UPWARD, is_sure=False)  # "When" may be "whenever".


def _of_governor(tree: Tree, head: int, child: int) -> Iterator[Effect]:
    """Yield what a predicate such as "refuse" does to its complement."""
    word, relation = tree.words[head], tree.words[child].relation
    if child == head or relation not in _GOVERNED or (relation == "advcl" and has_subject(tree, child)):
        return
    if word.operator == pb.OPERATOR_REVERSING:
        yield Effect(only(head), DOWNWARD, is_sure=relation not in ("obl", "nsubj:pass") or word.pos != "VERB")
    elif word.operator == pb.OPERATOR_OPAQUE:
        yield Effect(only(head), UPWARD, is_sure=False)
    elif word.cue in (pb.CUE_DENIES, pb.CUE_EXCLUDES):
        yield Effect(only(head), DOWNWARD, is_sure=False)
