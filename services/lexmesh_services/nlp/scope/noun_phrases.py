"""What determiners, and the lack of one, do to a noun phrase."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_services.nlp import intervals
from lexmesh_services.nlp.clauses import SUBJECTS, is_past
from lexmesh_services.nlp.scope.effects import DOWNWARD, NEITHER, UPWARD, Context, Direction, Effect
from lexmesh_services.nlp.tree import NOUNS, Quantity, Tree, only

ARGUMENTS = (*SUBJECTS, "obj", "iobj", "obl", "obl:agent", "obl:npmod", "obl:tmod")

_DETERMINERS = ("det", "det:predet", "amod", "nummod", "cc", "cc:preconj", "advmod", "predet", "preconj")
_NOMINAL = (*NOUNS, "PRON", "NUM")


class Quantifier(NamedTuple):
    """A determiner, with its direction in its noun phrase and in the rest of its clause."""

    tokens: range
    restrictor: Direction
    scope: Direction
    is_sure: bool = True


def is_nominal(tree: Tree, token: int) -> bool:
    """Tell whether `token` heads a noun phrase, as "many" does in "many of them"."""
    word = tree.words[token]
    return word.pos in _NOMINAL or (word.relation in ARGUMENTS and word.pos != "VERB")


def is_predicate(tree: Tree, token: int) -> bool:
    """Tell whether `token` may head a clause, as a noun does after a copula."""
    return not is_nominal(tree, token) or bool(tree.dependents(token, "cop", "aux", "aux:pass"))


def is_definite(tree: Tree, noun: int) -> bool:
    """Tell whether `noun` points to something known: a name, "the dog" or "her dog"."""
    determiners = (tree.words[token] for token in tree.dependents(noun, "det"))
    has_article = any(word.operator == pb.OPERATOR_DEFINITE for word in determiners)
    return has_article or tree.is_name(noun) or bool(tree.dependents(noun, "nmod:poss"))


def is_in_noun_phrase(tree: Tree, head: int, child: int) -> bool:
    """Tell whether the determiner of `head` holds for `child`, as "no" does for both in "no cats or dogs"."""
    word = tree.words[child]
    if not is_nominal(tree, head) or child == head:
        return is_nominal(tree, head)
    if word.relation == "conj":
        return not tree.dependents(child, "det", "nummod", "nmod:poss") and word.pos != "VERB"
    return word.relation not in (*SUBJECTS, "advcl")


def of_determiners(tree: Tree, noun: int, child: int, outside: Context) -> Iterator[Effect]:
    """Yield what the determiners of `noun` do to it and to the words that restrict it."""
    quantifiers = [quantifier for quantifier in quantifiers_of(tree, noun, outside) if child not in quantifier.tokens]
    for tokens, restrictor, _, is_sure in quantifiers:
        if restrictor != UPWARD or not is_sure:
            yield Effect(tokens, restrictor, is_sure)
    is_purpose = tree.has_cue(child, pb.CUE_INFINITIVE)  # "No" reaches into "the time to read books".
    if is_definite(tree, noun) and not (outside.is_plain or quantifiers or is_purpose or _is_partitive(tree, noun)):
        yield Effect(only(noun), UPWARD, is_sure=False)
    if not quantifiers and is_generic(tree, noun):
        yield Effect(only(noun), DOWNWARD, is_sure=_is_a_rule(tree, noun))
    elif not quantifiers and outside.is_plain and _is_whom_a_rule_is_for(tree, noun):
        yield Effect(only(noun), DOWNWARD)


def quantifiers_of(tree: Tree, noun: int, outside: Context) -> Iterator[Quantifier]:
    """Yield the determiners of `noun`, or the noun itself if it is one, as "nobody" is."""
    words = [noun, *tree.dependents(noun, *_DETERMINERS)]
    if is_predicate(tree, noun):  # The "not" of "is not a dog" is the clause's.
        words = [word for word in words if tree.words[word].relation != "advmod" or word == noun]
    words += [below for word in words[1:] for below in tree.dependents(word, "advmod")]
    counts = [tree.quantity_at[word] for word in words if word in tree.quantity_at]
    is_denied = False
    for token in words:
        word, tokens = tree.words[token], only(token)
        if word.operator == pb.OPERATOR_EXACT:
            is_focus = not (counts or is_definite(tree, noun))  # Who sells only ale sells only beer.
            yield Quantifier(tokens, UPWARD if is_focus else NEITHER, NEITHER, is_sure=bool(counts))
        elif token in tree.quantity_at:
            continue
        elif word.operator == pb.OPERATOR_ANY:
            yield Quantifier(tokens, DOWNWARD if outside.is_plain else UPWARD, UPWARD)
        elif word.cue == pb.CUE_MODAL or word.operator == pb.OPERATOR_MANY:  # "Almost all" and "many" may be shares.
            yield Quantifier(tokens, UPWARD, UPWARD, is_sure=False)
        elif word.cue == pb.CUE_NEGATION:
            if not (is_denied and word.relation.startswith("cc")):  # "Neither … nor" is one denial.
                yield Quantifier(tokens, DOWNWARD, DOWNWARD)
            is_denied = True
        elif word.operator == pb.OPERATOR_FEW:
            yield Quantifier(tokens, DOWNWARD, DOWNWARD)
            yield Quantifier(tokens, UPWARD, UPWARD, is_sure=False)  # So may "few".
        elif word.cue == pb.CUE_UNIVERSAL and word.operator != pb.OPERATOR_EMPHASIS:
            yield Quantifier(tokens, DOWNWARD, UPWARD)
        elif word.operator == pb.OPERATOR_MOST or (word.cue == pb.CUE_SUPERLATIVE and token != noun):
            yield Quantifier(tokens, NEITHER, UPWARD, is_sure=word.operator == pb.OPERATOR_MOST)
        elif word.operator == pb.OPERATOR_COMPARATIVE:
            yield Quantifier(tokens, NEITHER, NEITHER, is_sure=False)
        elif word.operator == pb.OPERATOR_SOME:  # "Did not read some books" has read others.
            yield Quantifier(tokens, UPWARD, UPWARD, is_sure=outside.direction != DOWNWARD)
    for count in counts[:1]:
        if not intervals.is_restrictive(tree, count) and count.readings[0].dimension not in intervals.TIMES:
            yield _of_number(count)


def _of_number(count: Quantity) -> Quantifier:
    """Return what a number does: "at most five" reverses, and a share or a rank depends on its whole noun phrase."""
    reading = count.readings[0]
    direction = DOWNWARD if reading.low == -math.inf else UPWARD
    if reading.dimension in ("percent", "ordinal"):
        return Quantifier(count.tokens, NEITHER, direction, is_sure=False)
    return Quantifier(count.tokens, direction, direction, is_sure=direction == UPWARD or reading.dimension == "count")


def _is_partitive(tree: Tree, noun: int) -> bool:
    """Tell whether `noun` is the whole that a quantifier takes a part of: "none of the sopranos"."""
    word = tree.words[noun]
    return word.plural and word.relation in ("nmod", "obl") and _is_a_quantifier(tree, word.head)


def _is_a_quantifier(tree: Tree, token: int) -> bool:
    return is_nominal(tree, token) and tree.words[token].pos not in NOUNS


def is_generic(tree: Tree, noun: int) -> bool:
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
