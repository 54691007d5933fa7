"""Mapping a hypothesis tree onto a text tree, so that both words and edges fit best (section 3.3.3.2)."""

import math
from collections import defaultdict
from typing import NamedTuple

from lexmesh_protos.v1.parser_pb2 import CUE_MUTUAL, CUE_PERIOD
from lexmesh_services.align.candidates import SUPPORTING, Aligner, Candidate
from lexmesh_services.nlp.intervals import TIMES
from lexmesh_services.nlp.tree import IS, MODIFIER, OBJECT, SUBJECT, Edge, Tree

MISSING_EDGE = -0.5
OTHER_LABEL = 0.5  # The two words are joined directly, by another role.
OTHER_GRAMMAR = 0.75  # The same, where a noun stands for a verb and so cannot have its roles.
MAX_EDGES_ON_PATH = 3

_EDGE_WEIGHT = 0.5  # Against a word's own merit, when choosing among candidates.
_CORE = {SUBJECT, OBJECT}


class Link(NamedTuple):
    """One node of the hypothesis, mapped."""

    node: int
    parent: int | None
    candidate: Candidate | None
    edge_fitness: float
    position_fitness: float


def align(aligner: Aligner) -> list[Link]:
    """A link for each node, in the order of the hypothesis."""
    text, hypothesis = aligner.text, aligner.hypothesis
    parents = _parents(hypothesis)
    by_sentence = defaultdict(list)
    for node in parents:
        by_sentence[hypothesis.sentence_of(node)].append(node)
    candidates = {node: found for nodes in by_sentence.values() for node, found in aligner.candidates(nodes).items()}
    edges = _Edges(text, hypothesis)
    chosen = _choose(parents, candidates, edges)

    links = []
    for node in hypothesis.nodes:
        parent, own = parents[node], chosen[node]
        if parent is None:
            links.append(Link(node, None, own, 1, 1))
        elif own and (above := chosen[parent]):
            edge = edges.fitness(node, own, parent, above)
            # Where the roles agree, the order of the words only reflects the voice.
            same_side = edge >= OTHER_GRAMMAR or (node < parent) == (own.target < above.target)
            links.append(Link(node, parent, own, edge, 1 if same_side else -1))
        else:
            links.append(Link(node, parent, own, 0, 0))
    return links


def _parents(tree: Tree) -> dict[int, int | None]:
    """Each node's nearest ancestor among the nodes, with parents listed before their children."""
    parents: dict[int, int | None] = {}
    nearest: dict[int, int | None] = {}
    for token in tree.top_down:
        above = nearest.get(tree.words[token].head)
        node = tree.node_of[token]
        if node is not None and node not in parents:
            parents[node] = above
        nearest[token] = above if node is None else node
    return parents


def _choose(
    parents: dict[int, int | None], candidates: dict[int, list[Candidate]], edges: "_Edges"
) -> dict[int, Candidate | None]:
    """The best mapping of the whole tree: each subtree is scored for each choice at its top, leaves first."""
    choices: dict[int, list[Candidate | None]] = {node: [*found, None] for node, found in candidates.items()}
    worth = {node: [edges.merit(node, one) if one else 0.0 for one in choices[node]] for node in parents}
    best_given: dict[int, list[int]] = {}
    for node, parent in reversed(parents.items()):
        if parent is None:
            continue
        best_given[node] = []
        for number, above in enumerate(choices[parent]):
            totals = [
                value + (_EDGE_WEIGHT * edges.fitness(node, own, parent, above) if own and above else 0)
                for own, value in zip(choices[node], worth[node], strict=True)
            ]
            worth[parent][number] += max(totals)
            best_given[node].append(totals.index(max(totals)))
    picked: dict[int, int] = {}
    for node, parent in parents.items():
        picked[node] = worth[node].index(max(worth[node])) if parent is None else best_given[node][picked[parent]]
    return {node: choices[node][number] for node, number in picked.items()}


class _Edges:
    """Scores how an edge of the hypothesis is mapped."""

    def __init__(self, text: Tree, hypothesis: Tree) -> None:
        self._text, self._hypothesis = text, hypothesis
        self._own_keys = {hypothesis.words[node].key for node in hypothesis.nodes}

    def merit(self, node: int, candidate: Candidate) -> float:
        """Of two places for a word, the one that states it the same way is a little better."""
        own, other = self._hypothesis.words[node], self._text.words[candidate.target]
        # A word of the text that the hypothesis has too is spoken for, though a town also gives its country.
        is_taken = candidate.expansion and other.key in self._own_keys and other.key != own.key
        if is_taken and (candidate.match not in SUPPORTING or own.pos == "VERB" != other.pos):
            return -math.inf
        if candidate.match not in SUPPORTING and node not in self._hypothesis.neighbours:
            return -candidate.merit  # "It is closed" has no edge to earn anything by.
        return candidate.merit - 0.05 * (own.negated != other.negated) - 0.05 * (other.uncertain > own.uncertain)

    def fitness(self, node: int, own: Candidate, parent: int, above: Candidate) -> float:
        if (node, own.target) in above.fillers or (parent, above.target) in own.fillers:
            return 1
        if own.target == above.target:  # Both are parts of one phrase, or one of them only repeats the other.
            return 1 if own.own_tokens == above.own_tokens or own.fillers else 0
        name = self._hypothesis.entity_at.get(node)
        if name and parent in name.tokens and own.target - above.target == node - parent:
            return 1  # Parsers disagree about the inside of a name, and nothing hangs on it.
        direct = self._text.edges_between(own.target, above.target)
        if not direct:
            distance = self._text.distance(above.target, own.target)
            return MISSING_EDGE if distance > MAX_EDGES_ON_PATH else 0.5 ** (distance - 1)

        target_of = {node: own.target, parent: above.target}
        best = MISSING_EDGE
        claimed = self._hypothesis.edges_between(node, parent)
        if not claimed or self._hypothesis.words[parent].cue == CUE_MUTUAL:
            return 1
        for wanted in claimed:
            for edge in direct:
                same_way = edge.head == target_of[wanted.head]
                if (same_way or edge.role == IS) and edge.role == wanted.role:
                    return 1
                if wanted.dependent in self._hypothesis.quantity_at and same_way:
                    return 1 if self._is_same_measure(wanted, edge) else OTHER_LABEL
                are_verbs = self._text.words[edge.head].pos == self._hypothesis.words[wanted.head].pos == "VERB"
                if not (are_verbs and {edge.role, wanted.role} == _CORE):
                    best = max(best, OTHER_LABEL if are_verbs else OTHER_GRAMMAR)
        return best

    def _is_same_measure(self, wanted: Edge, stated: Edge) -> bool:
        """ "On 4 March 1998" is "in 1998", but "since 1990" is not "in 1990", nor "to $9" "by $9"."""
        sides = ((self._hypothesis, wanted.dependent), (self._text, stated.dependent))
        if self._hypothesis.quantity_at[wanted.dependent].readings[0].dimension in TIMES:
            return not any(tree.has_cue(node, CUE_PERIOD) for tree, node in sides)
        return not {wanted.role, stated.role}.isdisjoint((MODIFIER, SUBJECT, OBJECT, IS))
