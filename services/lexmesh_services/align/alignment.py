"""Mapping a hypothesis tree onto a text tree, so that both words and edges fit best (section 3.3.3.2)."""

import math
from collections import defaultdict
from typing import NamedTuple

from lexmesh_protos.v1.parser_pb2 import CUE_MUTUAL, CUE_PERIOD
from lexmesh_services.align.candidates import SUPPORTING, Aligner, CandidateMapping
from lexmesh_services.nlp.intervals import TIMES
from lexmesh_services.nlp.tree import IS, MODIFIER, OBJECT, SUBJECT, Edge, Tree

MISSING_EDGE = -0.5
OTHER_LABEL = 0.5  # The two words are joined directly, by another role.
OTHER_GRAMMAR = 0.75  # The same, where a noun stands for a verb and so cannot have its roles.
MAX_EDGES_ON_PATH = 3

_EDGE_WEIGHT = 0.5  # Against a word's own merit, when choosing among candidates.
_CORE = {SUBJECT, OBJECT}


class NodeMapping(NamedTuple):
    """One node of the hypothesis, with the candidate chosen for it and how well its edge and position fit."""

    node: int
    parent: int | None
    candidate: CandidateMapping | None
    edge_fitness: float
    position_fitness: float


def align(aligner: Aligner) -> list[NodeMapping]:
    """Return the mapping of each node, in the order of the hypothesis."""
    text, hypothesis = aligner.text, aligner.hypothesis
    parents = _parents(hypothesis)
    by_sentence = defaultdict(list)
    for node in parents:
        by_sentence[hypothesis.sentence_of(node)].append(node)
    candidates = {node: best for nodes in by_sentence.values() for node, best in aligner.candidates(nodes).items()}
    scorer = _EdgeScorer(text, hypothesis)
    chosen = _choose_candidates(parents, candidates, scorer)

    mappings = []
    for node in hypothesis.nodes:
        parent, candidate = parents[node], chosen[node]
        if parent is None:
            mappings.append(NodeMapping(node, None, candidate, 1, 1))
        elif candidate and (parent_candidate := chosen[parent]):
            edge = scorer.fitness(node, candidate, parent, parent_candidate)
            # Where the roles agree, the order of the words only reflects the voice.
            same_side = edge >= OTHER_GRAMMAR or (node < parent) == (candidate.target < parent_candidate.target)
            mappings.append(NodeMapping(node, parent, candidate, edge, 1 if same_side else -1))
        else:
            mappings.append(NodeMapping(node, parent, candidate, 0, 0))
    return mappings


def _parents(tree: Tree) -> dict[int, int | None]:
    """Map each node to its nearest ancestor among the nodes, with parents listed before their children."""
    parents: dict[int, int | None] = {}
    nearest: dict[int, int | None] = {}
    for token in tree.top_down:
        above = nearest.get(tree.words[token].head)
        node = tree.node_of[token]
        if node is not None and node not in parents:
            parents[node] = above
        nearest[token] = above if node is None else node
    return parents


def _choose_candidates(
    parents: dict[int, int | None], candidates: dict[int, list[CandidateMapping]], scorer: "_EdgeScorer"
) -> dict[int, CandidateMapping | None]:
    """Return the best candidate for each node, by dynamic programming over the tree.

    Each subtree is scored for each choice at its top, leaves first.
    """
    choices: dict[int, list[CandidateMapping | None]] = {
        node: [*node_candidates, None] for node, node_candidates in candidates.items()
    }
    subtree_scores = {
        node: [scorer.merit(node, choice) if choice else 0.0 for choice in choices[node]] for node in parents
    }
    best_by_parent: dict[int, list[int]] = {}
    for node, parent in reversed(parents.items()):
        if parent is None:
            continue
        best_by_parent[node] = []
        for number, parent_choice in enumerate(choices[parent]):
            totals = [
                value
                + (
                    _EDGE_WEIGHT * scorer.fitness(node, choice, parent, parent_choice)
                    if choice and parent_choice
                    else 0
                )
                for choice, value in zip(choices[node], subtree_scores[node], strict=True)
            ]
            subtree_scores[parent][number] += max(totals)
            best_by_parent[node].append(totals.index(max(totals)))
    picked: dict[int, int] = {}
    for node, parent in parents.items():
        picked[node] = (
            subtree_scores[node].index(max(subtree_scores[node]))
            if parent is None
            else best_by_parent[node][picked[parent]]
        )
    return {node: choices[node][number] for node, number in picked.items()}


class _EdgeScorer:
    """Scores how an edge of the hypothesis is mapped."""

    def __init__(self, text: Tree, hypothesis: Tree) -> None:
        self._text, self._hypothesis = text, hypothesis
        self._hypothesis_keys = {hypothesis.words[node].key for node in hypothesis.nodes}

    def merit(self, node: int, candidate: CandidateMapping) -> float:
        """Score `candidate` for `node`, leaving edges aside. A place with the same polarity is a little better."""
        hypothesis_word, text_word = self._hypothesis.words[node], self._text.words[candidate.target]
        # A word of the text that the hypothesis has too is spoken for, though a town also gives its country.
        is_taken = (
            candidate.expansion and text_word.key in self._hypothesis_keys and text_word.key != hypothesis_word.key
        )
        if is_taken and (candidate.match not in SUPPORTING or hypothesis_word.pos == "VERB" != text_word.pos):
            return -math.inf
        if candidate.match not in SUPPORTING and node not in self._hypothesis.neighbours:
            return -candidate.merit  # "It is closed" has no edge to earn anything by.
        return (
            candidate.merit
            - 0.05 * (hypothesis_word.negated != text_word.negated)
            - 0.05 * (text_word.uncertain > hypothesis_word.uncertain)
        )

    def fitness(self, node: int, choice: CandidateMapping, parent: int, parent_choice: CandidateMapping) -> float:
        """Score how the edge between `node` and `parent` fits the text when they go to these candidates."""
        if (node, choice.target) in parent_choice.fillers or (parent, parent_choice.target) in choice.fillers:
            return 1
        if choice.target == parent_choice.target:
            # Both are parts of one phrase, or one of them only repeats the other.
            return 1 if choice.hypothesis_tokens == parent_choice.hypothesis_tokens or choice.fillers else 0
        name = self._hypothesis.entity_at.get(node)
        if name and parent in name.tokens and choice.target - parent_choice.target == node - parent:
            return 1  # Parsers disagree about the inside of a name, and nothing hangs on it.
        if self._is_quoted(parent, node, parent_choice.target, choice.target):
            return 1
        direct = self._text.edges_between(choice.target, parent_choice.target)
        if not direct:
            distance = self._text.distance(parent_choice.target, choice.target)
            return MISSING_EDGE if distance > MAX_EDGES_ON_PATH else 0.5 ** (distance - 1)

        target_of = {node: choice.target, parent: parent_choice.target}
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

    def _is_quoted(self, parent: int, node: int, parent_target: int, target: int) -> bool:
        """Tell whether the text has the same words from a parent on to its dependent, and ends the phrase there too.

        If the two parses then differ, it is the parser that has changed its mind.
        """
        text, hypothesis = self._text.words, self._hypothesis.words
        if not 0 < node - parent == target - parent_target or text[target].head > target:
            return False
        stated, claimed = text[parent_target : target + 1], hypothesis[parent : node + 1]
        is_same = all(first.form == second.form for first, second in zip(stated, claimed, strict=True))
        return is_same and text[parent_target].pos == hypothesis[parent].pos

    def _is_same_measure(self, wanted: Edge, stated: Edge) -> bool:
        """Tell whether two edges with different roles attach a quantity in the same sense.

        "On 4 March 1998" is "in 1998", but "since 1990" is not "in 1990", nor "to $9" "by $9".
        """
        sides = ((self._hypothesis, wanted.dependent), (self._text, stated.dependent))
        if self._hypothesis.quantity_at[wanted.dependent].readings[0].dimension in TIMES:
            return not any(tree.has_cue(node, CUE_PERIOD) for tree, node in sides)
        return not {wanted.role, stated.role}.isdisjoint((MODIFIER, SUBJECT, OBJECT, IS))
