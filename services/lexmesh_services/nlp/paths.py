"""DIRT's dependency paths in a tree: finding them all for mining, and matching a rule to a pair."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from lexmesh_dbs.patterns import Pattern, read_pattern, swaps_arguments
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_protos.v1.parser_pb2 import CUE_MUTUAL
from lexmesh_services.nlp.scope import context
from lexmesh_services.nlp.scope.effects import DOWNWARD, NEITHER
from lexmesh_services.nlp.tree import (
    AND,
    CLAUSE,
    INDIRECT_OBJECT,
    IS,
    MODIFIER,
    NOUNS,
    OBJECT,
    POSSESSOR,
    SUBJECT,
    Edge,
    Tree,
)

MAX_ARGUMENTS = 12  # Of one predicate. Beyond them it heads a list, whose pairs grow as a square.

PATH_RULES = "dirt"  # Their name in `Options.without`.

_FILLERS = NOUNS | {"PRON"}
_NO_SLOTS = {AND, CLAUSE, MODIFIER}
_FIRST_ROLES = (SUBJECT, IS, OBJECT)  # What may fill the left slot, in the order that paths are written.
_IN_A_NAME = ("compound", "compound:nn", "flat", "flat:name")


class DependencyPath(NamedTuple):
    """A pattern at one place in a tree."""

    pattern: Pattern
    predicate: int
    via: int | None
    left: int
    right: int


def predicate_name(tree: Tree, node: int) -> str:
    """Return the predicate's key, followed by that of its particle if it has one."""
    return " ".join(tree.words[token].key for token in (node, *tree.dependents(node, "compound:prt")[:1]))


def paths_from(tree: Tree, predicate: int) -> Iterator[DependencyPath]:
    """Yield the paths that join two nouns through `predicate`, which is a verb or a predicate noun."""
    name = predicate_name(tree, predicate)
    slots = _slots(tree, predicate)
    for first, second in itertools.permutations(slots, 2):
        if first.role not in _FIRST_ROLES or second.role in _FIRST_ROLES[: _FIRST_ROLES.index(first.role) + 1]:
            continue
        yield DependencyPath(
            Pattern(first.role, name, "", "", second.role), predicate, None, first.dependent, second.dependent
        )
        via = tree.words[second.dependent]
        if second.role == OBJECT and via.pos == "NOUN":  # "X finds a solution to Y"
            for last in _slots(tree, second.dependent):
                if last.role not in _FIRST_ROLES:
                    pattern = Pattern(first.role, name, second.role, via.key, last.role)
                    yield DependencyPath(pattern, predicate, second.dependent, first.dependent, last.dependent)


def _slots(tree: Tree, head: int) -> list[Edge]:
    edges = [e for e in tree.arguments.get(head, ()) if e.role not in _NO_SLOTS]
    edges += _title_edges(tree, head) if tree.words[head].pos in NOUNS else ()
    slots = (_by_preposition(tree, e) for e in dict.fromkeys(edges) if tree.words[e.dependent].pos in _FILLERS)
    return list(itertools.islice(slots, MAX_ARGUMENTS))


def _title_edges(tree: Tree, noun: int) -> Iterator[Edge]:
    """Yield the edges by which a noun is said of what follows it.

    "Acme's founder, Smith", "the founder of Acme is Smith" and "Acme founder Smith" all say that Smith is its founder.
    """
    for other, edges in tree.neighbours.get(noun, {}).items():
        word = tree.words[other]
        if Edge(other, IS, noun) in edges and word.pos in NOUNS and not (word.negated or word.uncertain):
            yield Edge(noun, IS, other)
    bearer = tree.words[noun].head
    name = tree.entity_at.get(bearer)
    if tree.words[noun].relation == "compound" and name and name.kind == "person" and noun not in name.tokens:
        yield Edge(noun, IS, bearer)
        yield from (Edge(noun, POSSESSOR, owner) for owner in tree.dependents(noun, "compound") if tree.is_name(owner))


def other_arguments(tree: Tree, path: DependencyPath, role: str) -> list[int]:
    """Return the predicate's arguments in `role`, if the path has no such role: "a car" in "X sold a car to Y"."""
    is_on_path = role in (path.pattern.left, path.pattern.via_role, path.pattern.right)
    return [] if is_on_path else tree.fillers(path.predicate, role)


def _by_preposition(tree: Tree, edge: Edge) -> Edge:
    """Return `edge` with its preposition as the role, if it is an indirect object that has one.

    Parsers take the "to Y" of "sells to Y" for an indirect object only some of the time.
    """
    cases = tree.dependents(edge.dependent, "case") if edge.role == INDIRECT_OBJECT else []
    return edge._replace(role=tree.words[cases[0]].key) if cases else edge


class RuleMatch(NamedTuple):
    """A rule that takes a path of the hypothesis to one of the text."""

    source: DependencyPath
    target: DependencyPath
    swapped: bool
    is_backwards: bool = False  # The paths fit, but a noun that they share stands in the wrong slot.

    @property
    def fillers(self) -> tuple[tuple[int, int], tuple[int, int]]:
        """Each slot's filler in the hypothesis, with its counterpart in the text."""
        left, right = (self.target.right, self.target.left) if self.swapped else (self.target.left, self.target.right)
        return (self.source.left, left), (self.source.right, right)


def is_directed(rule: Fact) -> bool:
    """Tell whether `rule` is a path rule that holds only from its pattern to its rewrite."""
    return bool(rule.pattern) and rule.relation == Relation.ENTAILS


def may_apply(rule: Fact, hypothesis: Tree, predicate: int) -> bool:
    """Tell whether the hypothesis has a path that `rule` could link, whatever the text."""
    sides = (rule.pattern, rule.rewrite) if is_directed(rule) else (rule.pattern,)
    return any(_fitting(hypothesis, predicate, side) for side in sides)


def _fitting(tree: Tree, predicate: int, written: str) -> list[DependencyPath]:
    pattern = read_pattern(written)[0]
    if pattern.predicate != predicate_name(tree, predicate):
        return []
    roles = tree.possessive_roles
    forms = [pattern._replace(right=role) for role in roles] if pattern.right in roles else [pattern]
    return [path for path in paths_from(tree, predicate) if path.pattern in forms]


def _rule_matches(rule: Fact, hypothesis: Tree, predicate: int, text: Tree, target: int) -> list[RuleMatch]:
    # "Bought it" gives "got it". But "did not get it" and "everyone who got it" give the same with "bought".
    direction = context(text, target).direction if is_directed(rule) else DOWNWARD
    if direction == NEITHER:
        return []
    claimed, stated = (rule.pattern, rule.rewrite) if direction == DOWNWARD else (rule.rewrite, rule.pattern)
    sources = _fitting(hypothesis, predicate, claimed)
    targets = _fitting(text, target, stated) if sources else []
    return [RuleMatch(source, path, swaps_arguments(claimed, stated)) for source in sources for path in targets]


def apply_rule(
    rule: Fact,
    hypothesis: Tree,
    predicate: int,
    text: Tree,
    target: int,
    is_linked: Callable[[int, int], bool] = lambda node, counterpart: True,
) -> RuleMatch | None:
    """Return how `rule` links the two predicates, or None if it does not.

    These are the thesis's four cases (section 3.2.1). One slot must hold the same word on both
    sides: left and left, right and right or, where the rule swaps them, left and right or right
    and left. The other slot may hold a word that only a further lookup links, which `is_linked` tells.

    A rule that fits only backwards is returned too, so that a judge can say what is wrong.
    """

    def agreement(match: RuleMatch) -> int:
        if is_directed(rule) and not _has_same_parties(match, hypothesis, text, is_linked):
            return 0
        return sum(hypothesis.words[node].key == text.words[counterpart].key for node, counterpart in match.fillers)

    matches = _rule_matches(rule, hypothesis, predicate, text, target)
    if best := max(filter(agreement, matches), key=agreement, default=None):
        return best
    backwards = next((match for match in matches if agreement(match._replace(swapped=not match.swapped))), None)
    is_mutual = CUE_MUTUAL in (hypothesis.words[predicate].cue, text.words[target].cue)
    return backwards._replace(is_backwards=True) if backwards and not is_mutual else None


def _has_same_parties(match: RuleMatch, hypothesis: Tree, text: Tree, is_linked: Callable[[int, int], bool]) -> bool:
    """Tell whether the text has the fillers of both slots, and any subject or object that is not on the path.

    An object makes another predicate of a verb, so a rule for "X loses to Y" says nothing of "X loses money to Y".
    """
    if other_arguments(text, match.target, OBJECT) and not other_arguments(hypothesis, match.source, OBJECT):
        return False
    return all(itertools.starmap(is_linked, match.fillers)) and all(
        any(is_linked(node, counterpart) for counterpart in other_arguments(text, match.target, role))
        for role in (SUBJECT, OBJECT)
        for node in other_arguments(hypothesis, match.source, role)
    )


def slots_agree(rule: Fact, hypothesis: Tree, predicate: int, text: Tree, target_of: Mapping[int, int]) -> bool:
    """Tell whether the alignment maps the slots' fillers as `rule` does, by which it mapped `predicate`."""

    def describing(tree: Tree, noun: int) -> list[int]:
        return tree.dependents(noun, *_IN_A_NAME, "amod", "nmod:poss")

    def fills(filler: int, counterpart: int, opposite_filler: int) -> bool:
        is_there = target_of.get(filler, counterpart) in (counterpart, *text.dependents(counterpart, *_IN_A_NAME))
        # John Smith and Mary Smith are told apart only by the words that describe them.
        return is_there and not any(
            target_of.get(t) in describing(text, opposite_filler) for t in describing(hypothesis, filler)
        )

    matches = _rule_matches(rule, hypothesis, predicate, text, target_of[predicate])
    # With no match, the node is the rule's second word, and its predicate answers for both.
    return not matches or any(
        fills(*left, right[1]) and fills(*right, left[1]) for left, right in (match.fillers for match in matches)
    )
