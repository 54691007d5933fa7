"""DIRT's dependency paths in a tree: finding them all for mining, and matching a rule to a pair."""

import itertools
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lexmesh_dbs.patterns import Pattern, read_pattern, swaps_arguments
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_protos.v1.parser_pb2 import CUE_MUTUAL
from lexmesh_services.nlp.tree import AND, CLAUSE, INDIRECT_OBJECT, IS, MODIFIER, NOUNS, OBJECT, SUBJECT, Edge, Tree

MAX_ARGUMENTS = 12  # Of one predicate. Beyond them it heads a list, whose pairs grow as a square.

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
    edges = (e for e in tree.arguments.get(head, ()) if e.role not in _NO_SLOTS)
    return [_by_preposition(tree, e) for e in edges if tree.words[e.dependent].pos in NOUNS][:MAX_ARGUMENTS]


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


def _rule_matches(rule: Fact, hypothesis: Tree, predicate: int, text: Tree, target: int) -> list[RuleMatch]:
    patterns = read_pattern(rule.pattern)[0], read_pattern(rule.rewrite)[0]
    swapped = swaps_arguments(rule.pattern, rule.rewrite)
    sources = [path for path in paths_from(hypothesis, predicate) if path.pattern == patterns[0]]
    targets = [path for path in paths_from(text, target) if path.pattern == patterns[1]] if sources else []
    return [RuleMatch(source, path, swapped) for source in sources for path in targets]


def apply_rule(rule: Fact, hypothesis: Tree, predicate: int, text: Tree, target: int) -> RuleMatch | None:
    """Return how `rule` links the two predicates, or None if it does not.

    These are the thesis's four cases (section 3.2.1). One slot must hold the same word on both
    sides: left and left, right and right or, where the rule swaps them, left and right or right
    and left. The other slot may hold a word that only a further lookup links.

    A rule that fits only backwards is returned too, so that a judge can say what is wrong.
    """
    matches = _rule_matches(rule, hypothesis, predicate, text, target)

    def agreement(match: RuleMatch) -> int:
        return sum(hypothesis.words[node].key == text.words[counterpart].key for node, counterpart in match.fillers)

    if best := max(filter(agreement, matches), key=agreement, default=None):
        return best
    backwards = next((match for match in matches if agreement(match._replace(swapped=not match.swapped))), None)
    is_mutual = CUE_MUTUAL in (hypothesis.words[predicate].cue, text.words[target].cue)
    return backwards._replace(is_backwards=True) if backwards and not is_mutual else None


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
