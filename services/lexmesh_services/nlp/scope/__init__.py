"""The scope of operators: whether a word may give way to a wider one, to a narrower one, or to neither.

This is monotonicity marking (MacCartney and Manning 2009). `quantities` applies it to bounds, and `polarity` says
whether a word is asserted at all.

A beagle barked, so a dog did: "beagle" is in an upward context. No dog barked, so no beagle did: "dog" is in a downward
one. Each operator above a word keeps, reverses or blocks the direction, to any depth.
"""

import itertools
from weakref import WeakKeyDictionary

from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_services.nlp.clauses import ancestors, has_subject, is_detached, is_past
from lexmesh_services.nlp.scope.effects import DOWNWARD, UPWARD, Context, Effect
from lexmesh_services.nlp.scope.noun_phrases import is_in_noun_phrase, of_determiners
from lexmesh_services.nlp.scope.predicates import is_cause_or_judgement, of_clause, of_governor, of_link
from lexmesh_services.nlp.tree import Tree, only

# By token. A long list is as deep as it is long, so each path is walked only once.
_OUTER_CONTEXTS: WeakKeyDictionary[Tree, dict[int, Context]] = WeakKeyDictionary()


def context(tree: Tree, token: int) -> Context:
    """Return the context of the word at `token`, which is also that of a modifier added to it."""
    outside = outer_context(tree, token)
    return Context((*_effects(tree, token, token, outside), *outside.effects))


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

    Who stopped eating pork need not have stopped eating meat. But who stopped a truck stopped a vehicle.
    """
    if tree.dependents(token, "det", "nmod:poss", "nummod"):
        return False
    is_place = tree.has_cue(token, pb.CUE_LOCATIVE) and tree.words[tree.words[token].head].pos == "VERB"
    operators = {effect.tokens.start for effect in outer_context(tree, token).effects if not effect.is_barrier}
    operators -= {token, tree.words[token].head} if is_place else {token}  # "The train stopped in Lyon"
    return any(tree.words[operator].operator == pb.OPERATOR_OPAQUE for operator in operators)


def is_source(tree: Tree, token: int) -> bool:
    """Tell whether an event leads away from the place at `token`, and so need not lead out of what holds that place.

    "Moved from Lyon" tells of one, and "is from Lyon" or "comes from Lyon" only of an origin.
    """
    verb = tree.words[token].head
    if not tree.has_cue(token, pb.CUE_SOURCE) or tree.words[verb].pos != "VERB":
        return False
    return not has_subject(tree, verb) or is_past(tree, verb) or bool(tree.dependents(verb, "aux"))


def _effects(tree: Tree, head: int, child: int, outside: Context) -> list[Effect]:
    """Return what the operators at `head` do to `child`, which is `head` itself or one of its dependents."""
    effects = [*of_governor(tree, head, child), *of_clause(tree, head, child, outside), *of_link(tree, head)]
    if is_in_noun_phrase(tree, head, child):
        effects[:0] = of_determiners(tree, head, child, Context((*effects, *outside.effects)))
    return effects
