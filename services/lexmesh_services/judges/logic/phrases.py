"""The modifiers and conjuncts that only one side has, as insertions or deletions."""

from collections.abc import Collection, Iterator, Sequence

from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_services.judges.logic.edit import Change, Edit, Kind
from lexmesh_services.judges.logic.pragmatics import (
    BEFORE_A_NOUN,
    is_counted,
    is_denied,
    may_change_the_subject,
    restricts,
    takes_for_granted,
)
from lexmesh_services.judges.logic.tokens import FUNCTION_RELATIONS, content_words
from lexmesh_services.nlp.scope import context, determiner_context, outer_context
from lexmesh_services.nlp.scope.effects import DOWNWARD, UPWARD, Context
from lexmesh_services.nlp.scope.noun_phrases import is_nominal
from lexmesh_services.nlp.terms import hyphenated
from lexmesh_services.nlp.tree import NOUNS, Tree

_MODIFIERS = (*BEFORE_A_NOUN, "obl", "obl:npmod", "obl:tmod", "iobj", "acl", "acl:relcl", "advcl", "appos")
_NEVER_DROPPED = (pb.CUE_NEGATION, pb.CUE_MODAL, pb.CUE_CONDITION, pb.CUE_PRIVATIVE, pb.CUE_SUPERLATIVE)
_HARMLESS = (pb.OPERATOR_UNSPECIFIED, pb.OPERATOR_RESTRICTIVE, pb.OPERATOR_INDEPENDENT)


def extra_phrases(tree: Tree, tokens: Sequence[int], extra: Collection[int], kind: Kind) -> Iterator[Edit]:
    """Yield an edit for each modifier or conjunct that is made of `extra` words, which only this side has."""
    staying = set(content_words(tree, tokens)).difference(extra)
    staying.update(token for token in tokens if token in tree.quantity_at and tree.node_of[token] in staying)
    for top in sorted(extra):
        word = tree.words[top]
        if word.head != top and tree.node_of[word.head] != top and _hangs_on(tree, top, extra):
            continue
        phrase = [token for token in tree.subtree(top) if token in tokens]
        kept = [token for token in phrase if token in staying]
        if word.operator == pb.OPERATOR_MANY:
            yield _amount(tree, phrase, top, kind)
        elif second := next((token for token in kept if tree.words[token].relation == "conj"), None):
            yield _conjunct(tree, _first_conjunct(tree, top, second, staying), second, kind)
        elif word.relation == "conj" and not kept:
            yield _conjunct(tree, phrase, top, kind)
        elif not kept and word.relation in _MODIFIERS and _is_modifier(tree, top):
            yield _modifier(tree, phrase, top, kind)
        elif word.relation in BEFORE_A_NOUN and phrase[-1] < word.head and _is_modifier(tree, top):
            # Parsers nest "clean drinking water" in any way.
            yield _modifier(tree, [token for token in phrase if token in extra], top, kind)


def _hangs_on(tree: Tree, token: int, extra: Collection[int]) -> bool:
    head = tree.words[token].head
    return head in extra or tree.node_of[head] in extra


def _amount(tree: Tree, phrase: Sequence[int], top: int, kind: Kind) -> Edit:
    """Return the edit of "much" or "a lot of", which narrows its noun even where the parse makes it the head."""
    own = [token for token in phrase if tree.words[token].operator == pb.OPERATOR_MANY]
    noun = next(iter(tree.dependents(top, "nmod")), tree.words[top].head)
    around = determiner_context(tree, top if noun > top and tree.words[noun].head == top else noun)
    return _edit(kind, own, Change.NARROWER, noun, around, is_sure=around.is_sure)


def _first_conjunct(tree: Tree, first: int, second: int, staying: Collection[int]) -> list[int]:
    """Return the tokens of a first conjunct, without those that the `second` shares: the "to" of "to Ann and Bob"."""
    taken = {tree.words[child].relation for child in tree.children[second]}
    phrase = [first]
    for child in tree.children[first]:
        relation, below = tree.words[child].relation, tree.subtree(child)
        is_shared = relation in FUNCTION_RELATIONS and relation not in taken
        if child < second and not is_shared and not any(token in staying for token in below):
            phrase += below
    return sorted(phrase)


def _is_modifier(tree: Tree, top: int) -> bool:
    """Tell whether a phrase only narrows its head, unlike "fake", "almost", "except Ann" or "if it rains"."""
    word = tree.words[top]
    if top in hyphenated(tree, word.head)[1:]:
        return False
    links = [tree.words[token] for token in tree.dependents(top, "case", "mark")]
    is_idle_predicate = word.operator in (pb.OPERATOR_OPAQUE, pb.OPERATOR_REVERSING) and word.relation != "advmod"
    is_operator = word.cue in _NEVER_DROPPED or not (word.operator in _HARMLESS or is_idle_predicate)
    is_operator |= word.cue in (pb.CUE_DOUBTS, pb.CUE_DENIES) and word.pos not in NOUNS
    return not is_operator and all(link.operator in _HARMLESS and link.cue != pb.CUE_CONDITION for link in links)


def _modifier(tree: Tree, phrase: Sequence[int], top: int, kind: Kind) -> Edit:
    head = tree.words[top].head
    around, at_head = outer_context(tree, top), context(tree, head)
    is_sure = at_head.is_sure and around.is_sure and around.direction == at_head.direction
    if not at_head.is_plain:
        is_sure &= restricts(tree, top, phrase) and not takes_for_granted(tree, phrase, kind, at_head)
    if kind == Kind.INSERTION and not at_head.is_plain:
        is_sure &= not may_change_the_subject(tree, top, at_head)
    return _edit(kind, phrase, Change.NARROWER, head, at_head, is_sure=is_sure)


def _conjunct(tree: Tree, phrase: Sequence[int], later: int, kind: Kind) -> Edit:
    """Return the edit of one of two conjuncts, of which `later` is the second."""
    first = tree.words[later].head
    chain = [token for token in tree.subtree(first) if tree.words[token].relation == "conj"]
    is_choice = any(tree.has_cue(token, pb.CUE_ALTERNATIVE) for token in (first, *chain))
    around = outer_context(tree, later)
    # "Not A and B" may deny each, and "we take cash or cards" offers each, though "five chose tea or milk" does not.
    if is_choice:
        is_ambiguous = around.direction == UPWARD and not is_counted(tree, first)
    else:
        is_ambiguous = around.direction == DOWNWARD and (is_nominal(tree, first) or is_denied(tree, around))
    is_sure = around.is_sure and not is_ambiguous
    change = Change.WIDER if is_choice else Change.NARROWER
    return _edit(kind, phrase, change, later if first in phrase else first, around, is_sure=is_sure)


def _edit(kind: Kind, phrase: Sequence[int], if_added: Change, head: int, around: Context, *, is_sure: bool) -> Edit:
    if kind == Kind.INSERTION:
        return Edit(kind, (), phrase, if_added, head, around, is_sure)
    return Edit(kind, phrase, (), Change(-if_added), head, around, is_sure)
