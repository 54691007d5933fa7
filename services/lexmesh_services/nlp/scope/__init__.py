"""The scope of operators: whether a word may give way to a wider one, to a narrower one, or to neither.

This is monotonicity marking (MacCartney and Manning 2009). `quantities` applies it to bounds, and `polarity` says
whether a word is asserted at all.

A beagle barked, so a dog did: "beagle" is in an upward context. No dog barked, so no beagle did: "dog" is in a downward
one. Each operator above a word keeps, reverses or blocks the direction, to any depth.
"""

import itertools
from weakref import WeakKeyDictionary

from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_services.nlp.clauses import SUBJECTS, ancestors, has_subject, is_detached, is_past
from lexmesh_services.nlp.scope.effects import DOWNWARD, UPWARD, Context, Effect
from lexmesh_services.nlp.scope.noun_phrases import is_definite, is_in_noun_phrase, of_determiners
from lexmesh_services.nlp.scope.predicates import is_cause_or_judgement, of_clause, of_governor, of_link
from lexmesh_services.nlp.tree import Tree, only

# By token. A long list is as deep as it is long, so each path is walked only once.
_OUTER_CONTEXTS: WeakKeyDictionary[Tree, dict[int, Context]] = WeakKeyDictionary()
_CONTEXTS: WeakKeyDictionary[Tree, dict[int, Context]] = WeakKeyDictionary()  # Each path rule asks again.


def context(tree: Tree, token: int) -> Context:
    """Return the context of the word at `token`, which is also that of a modifier added to it."""
    if token not in (known := _CONTEXTS.setdefault(tree, {})):
        outside = outer_context(tree, token)
        known[token] = Context((*_effects(tree, token, token, outside), *outside.effects))
    return known[token]


def determiner_context(tree: Tree, noun: int) -> Context:
    """Return the context of the determiner of `noun`, which is under its preposition and outside its own scope."""
    outside = outer_context(tree, noun)
    return Context((*of_clause(tree, noun, noun, outside), *of_link(tree, noun), *outside.effects))


def outer_context(tree: Tree, token: int) -> Context:
    """Return the context of the whole phrase at `token`, outside its own determiner, preposition and negation."""
    known = _OUTER_CONTEXTS.setdefault(tree, {})
    for child in reversed(list(itertools.takewhile(lambda above: above not in known, ancestors(tree, token)))):
        head = tree.words[child].head
        known[child] = Context() if head == child else _step_down(tree, head, child, known[head])
    return known[token]


def _step_down(tree: Tree, head: int, child: int, outside: Context) -> Context:
    """Return the outer context of `child`, given that of its head."""
    if not is_detached(tree, child):
        outside = Context((*_effects(tree, head, child, outside), *outside.effects))
    elif not outside.is_plain:
        outside = Context((Effect(only(child), UPWARD, is_sure=False), *outside.effects))
    if is_cause_or_judgement(tree, child, outside):
        outside = Context((Effect(only(child), UPWARD, is_barrier=True), *outside.effects))
    return outside


def is_downward(tree: Tree, token: int) -> bool:
    """Tell whether what `tree` says of the word at `token` holds of its narrower kinds, and not of its wider ones."""
    return context(tree, token).direction == DOWNWARD


def is_opaque(tree: Tree, token: int) -> bool:
    """Tell whether a word stands for its whole kind under a predicate such as "stop" or "hate", so that no other can.

    Who stopped eating pork, or driving a truck, need not have stopped eating meat or driving a vehicle. But who
    stopped a truck stopped a vehicle.
    """
    head = tree.words[token].head
    if tree.dependents(token, "det", "nmod:poss") and is_definite(tree, token):
        return False
    operators = {effect.tokens.start for effect in outer_context(tree, token).effects if not effect.is_barrier}
    operators -= {token, head} if is_determined(tree, token) or _is_scene(tree, token) else {token}
    return any(tree.words[operator].operator == pb.OPERATOR_OPAQUE for operator in operators)


def is_determined(tree: Tree, noun: int) -> bool:
    """Tell whether a determiner or a number picks out some of a noun's kind."""
    return bool(tree.dependents(noun, "det", "nmod:poss", "nummod"))


def _is_scene(tree: Tree, place: int) -> bool:
    """Tell whether a place only says where one thing was: "the train stopped in Lyon", but not "crime fell in Lyon"."""
    verb = tree.words[place].head
    is_of_a_whole = any(
        tree.words[noun].pos == "NOUN" and (tree.words[noun].operator or not is_determined(tree, noun))
        for noun in tree.dependents(verb, *SUBJECTS, "obj")
    )
    return tree.has_cue(place, pb.CUE_LOCATIVE) and tree.words[verb].pos == "VERB" and not is_of_a_whole


def is_landmark(tree: Tree, token: int) -> bool:
    """Tell whether a way or a distance is reckoned from the place at `token`, and so not from what holds that place.

    That is so in "moved from Lyon", "far from Lyon" and "close to Lyon". "Is from Lyon" tells only of an origin.
    """
    head = tree.words[token].head
    if not tree.has_cue(token, pb.CUE_SOURCE):
        return tree.words[head].pos == "ADJ" and tree.has_cue(token, pb.CUE_LOCATIVE)
    is_measured = any(each in tree.quantity_at for each in (head, *tree.dependents(token, "obl", "obl:npmod")))
    if is_measured or tree.words[head].pos in ("ADJ", "ADV"):
        return True
    return tree.words[head].pos == "VERB" and (
        not has_subject(tree, head) or is_past(tree, head) or bool(tree.dependents(head, "aux"))
    )


def _effects(tree: Tree, head: int, child: int, outside: Context) -> list[Effect]:
    """Return what the operators at `head` do to `child`, which is `head` itself or one of its dependents."""
    effects = [*of_governor(tree, head, child), *of_clause(tree, head, child, outside), *of_link(tree, head)]
    if is_in_noun_phrase(tree, head, child):
        effects[:0] = of_determiners(tree, head, child, Context((*effects, *outside.effects)))
    return effects
