"""Where each node of a hypothesis might go in the text, and with what local fitness (section 3.3.3.1)."""

import heapq
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lexmesh_core.deadlines import check_deadline
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1 import fitness_pb2 as pb
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_protos.v1.transformation_pb2 import Expansion
from lexmesh_services.align.direction import carries_over
from lexmesh_services.align.links import MAX_CANDIDATES, Links
from lexmesh_services.align.senses import is_acronym_guess
from lexmesh_services.nlp import intervals, spelling
from lexmesh_services.nlp.paths import RuleMatch, apply_rule, is_directed
from lexmesh_services.nlp.scope import quantities as scope
from lexmesh_services.nlp.tree import AND, CLAUSE, IS, MODIFIER, OBJECT, SUBJECT, Quantity, Tree, only

UNMAPPED_FITNESS = -0.5
OPPOSITE_FITNESS = -1.0
IN_FITNESS = 0.5
SPELLING_FITNESS = 0.8
MAX_RULE_FITNESS = 0.9  # Of a directed rule. A model vouches for it, so a dictionary's surest links come first.
MIN_SURE_SCORE = 0.5  # A paraphrase with no path and a lower score says only that two verbs are alike.
SIMILAR_MERIT = 0.1

# It keeps the work in proportion to the length of the pair, however repetitive it is.
MAX_SENTENCES = 5

SUPPORTING = frozenset({pb.MATCH_SAME, pb.MATCH_SPELLING, pb.MATCH_IMPLIES, pb.MATCH_SIMILAR})
DIRECTED = {Relation.HYPERNYM, Relation.ENTAILS, Relation.IN}


class CandidateMapping(NamedTuple):
    """A node of the text that a node of the hypothesis may be mapped to."""

    target: int
    match: pb.Match
    local_fitness: float
    hypothesis_tokens: range
    text_tokens: range
    expansion: Expansion | None = None
    # Arguments of the hypothesis with the nodes of the text that this mapping lets them go to.
    fillers: tuple[tuple[int, int], ...] = ()
    swapped: bool = False

    @property
    def merit(self) -> float:
        """How much the mapping is wanted. One that does not support the word must earn its place by its edges."""
        if self.expansion and self.expansion.fact.pattern:  # DIRT's scores are low even for its best rules.
            return 0.4 + 0.6 * max(self.local_fitness, MIN_SURE_SCORE)
        if self.expansion and self.match == pb.MATCH_SIMILAR:  # Some verb of a long text is like any other.
            return SIMILAR_MERIT
        return 0.4 + 0.6 * self.local_fitness if self.match in SUPPORTING else -0.15


class Aligner:
    """Finds the candidate mappings of one pair."""

    def __init__(self, links: Links) -> None:
        self.text, self.hypothesis, self._links = links.text, links.hypothesis, links

    def candidates(self, nodes: Sequence[int]) -> dict[int, list[CandidateMapping]]:
        """Return the best few candidates for each of the `nodes` of one sentence."""
        check_deadline()
        sentences = self._links.likeliest_sentences(nodes, MAX_SENTENCES)
        by_node = {
            node: list(self._word_candidates(node, sentences))
            for node in nodes
            if node not in self.hypothesis.quantity_at
        }
        for node in nodes:
            if quantity := self.hypothesis.quantity_at.get(node):
                by_node[node] = list(self._quantity_candidates(quantity, sentences, by_node))
        return {node: _best(by_node[node]) for node in nodes}

    def _word_candidates(self, node: int, sentences: list[int]) -> Iterator[CandidateMapping]:
        for link in self._links.by_token[node]:
            spans = [span for sentence in sentences for span in link.places.get(sentence, ())[:MAX_CANDIDATES]]
            for span in spans or next(iter(link.places.values()), [])[:1]:
                head = self.text.head_of(span)
                is_pinned = link.expansion and link.expansion.text_end
                if not is_pinned and head in self._links.in_text_terms and len(span) == 1:
                    continue
                target = head if (node_there := self.text.node_of[head]) is None else node_there
                if link.expansion:
                    yield from self._apply_expansion(
                        link.expansion,
                        node,
                        CandidateMapping(target, pb.MATCH_NONE, 0, link.hypothesis_tokens, span, link.expansion),
                    )
                elif link.match:
                    match = link.match
                    if len(span) == len(link.hypothesis_tokens) == 1:
                        sides = (self.hypothesis, node, self.text, head)
                        if spelling.are_different_words(*sides):
                            continue
                        match = pb.MATCH_SIMILAR if spelling.are_other_meanings(*sides) else match
                    fitness = 1.0 if match == pb.MATCH_SAME else SPELLING_FITNESS
                    yield CandidateMapping(target, match, fitness, link.hypothesis_tokens, span)
        yield from self._path_candidates(node, sentences)

    def _apply_expansion(
        self, expansion: Expansion, node: int, candidate: CandidateMapping
    ) -> Iterator[CandidateMapping]:
        """Yield `candidate` with the match and the fitness that the expansion's fact gives it, if the fact applies."""
        fact = expansion.fact
        if fact.pattern:
            rule = self._apply_rule(fact, expansion.start, candidate.text_tokens.start)
            if rule and rule.is_backwards:
                yield candidate._replace(match=pb.MATCH_WEAKER, local_fitness=0)
            elif rule:
                yield candidate._replace(
                    match=pb.MATCH_IMPLIES,
                    local_fitness=_rule_fitness(fact),
                    fillers=rule.fillers,
                    swapped=rule.swapped,
                )
        elif fact.relation == Relation.ANTONYM:
            if fillers := self._converse_fillers(node, candidate.target):
                yield candidate._replace(
                    match=pb.MATCH_IMPLIES, local_fitness=fact.score, fillers=fillers, swapped=True
                )
            elif self.hypothesis.words[node].negated != self.text.words[candidate.target].negated:
                yield candidate._replace(match=pb.MATCH_OPPOSITE, local_fitness=fact.score)  # "not open", "closed"
            else:
                yield candidate._replace(match=pb.MATCH_OPPOSITE, local_fitness=OPPOSITE_FITNESS)
        elif expansion.text_end and fact.relation in (Relation.HYPERNYM, Relation.HAS_WORD):
            if fact.relation == Relation.HAS_WORD or not self._carries_over(expansion, candidate):
                yield candidate._replace(match=pb.MATCH_WEAKER, local_fitness=0)
            else:
                yield candidate._replace(match=pb.MATCH_IMPLIES, local_fitness=fact.score)
        elif fact.relation == Relation.HYPERNYM and self._is_part_of_a_name(node):
            return  # Cambridge is a university, and that does not make "Cambridge" the name "Cambridge University".
        elif fact.relation in DIRECTED and not self._carries_over(expansion, candidate):
            yield candidate._replace(match=pb.MATCH_WEAKER, local_fitness=0)
        else:
            yield candidate._replace(
                match=_match_of(fact),
                local_fitness=IN_FITNESS if fact.relation == Relation.IN else fact.score,
            )

    def _carries_over(self, expansion: Expansion, candidate: CandidateMapping) -> bool:
        return carries_over(expansion, self.text, candidate.target, self.hypothesis)

    def _apply_rule(self, rule: Fact, predicate: int, target: int) -> RuleMatch | None:
        return apply_rule(rule, self.hypothesis, predicate, self.text, target, self._is_linked)

    def _is_linked(self, node: int, counterpart: int) -> bool:
        """Tell whether `node` has any link to `counterpart`, or to another part of its name."""
        if node in self.hypothesis.quantity_at:
            return counterpart in self.text.quantity_at
        name = self.text.entity_at.get(counterpart)
        tokens = name.tokens if name else only(counterpart)
        spans = (
            span
            for link in self._links.by_token[node]
            for span in link.places.get(self.text.sentence_of(counterpart), ())
        )
        return any(span.start < tokens.stop and tokens.start < span.stop for span in spans)

    def _is_part_of_a_name(self, node: int) -> bool:
        entity = self.hypothesis.entity_at.get(node)
        return entity is not None and len(entity.tokens) > 1 and self.hypothesis.is_name(node)

    def _path_candidates(self, node: int, sentences: list[int]) -> Iterator[CandidateMapping]:
        """Yield the candidates that `node` has as the second word of a path rule.

        In "finds a solution to", the solution goes wherever a rule takes the finding.
        """
        predicate = self.hypothesis.words[node].head
        for link in self._links.by_token[predicate] if predicate != node else ():
            if link.expansion and link.expansion.fact.pattern:
                fact = link.expansion.fact
                for span in (span for sentence in sentences for span in link.places.get(sentence, ())[:MAX_CANDIDATES]):
                    rule = self._apply_rule(fact, predicate, span.start)
                    if rule and rule.source.via == node and not rule.is_backwards:
                        yield CandidateMapping(
                            span.start,
                            pb.MATCH_IMPLIES,
                            _rule_fitness(fact),
                            only(node),
                            span,
                            link.expansion,
                            rule.fillers,
                        )

    def _converse_fillers(self, verb: int, target: int) -> tuple[tuple[int, int], ...]:
        """Return the two parties and their counterparts, if an opposite verb tells the event from the other side.

        That is so when the subject changes places with a party that is not the object: "A sold
        it to B" is "B bought it from A", while "A loves B" is not "B hates A".
        """
        hypothesis, text = self.hypothesis, self.text

        def parties(tree: Tree, head: int) -> tuple[list[int], list[int]]:
            obliques = (
                e.dependent
                for e in tree.arguments.get(head, ())
                if e.role not in (SUBJECT, IS, OBJECT, MODIFIER, AND, CLAUSE)
            )
            return tree.fillers(head, SUBJECT) + tree.fillers(head, IS), list(obliques)

        def same(nodes: list[int], text_nodes: list[int]) -> list[tuple[int, int]]:
            return [
                (node, text_node)
                for node in nodes
                for text_node in text_nodes
                if hypothesis.words[node].key == text.words[text_node].key
            ]

        (subjects, obliques), (text_subjects, text_obliques) = parties(hypothesis, verb), parties(text, target)
        promoted, demoted = same(subjects, text_obliques), same(obliques, text_subjects)
        if not (promoted and demoted):
            return ()
        # "A opened it for B" is not "B closed it for A": a converse turns the preposition round too.
        hypothesis_roles = {edge.role for edge in hypothesis.edges_between(verb, demoted[0][0])}
        is_turned = hypothesis_roles.isdisjoint(edge.role for edge in text.edges_between(target, promoted[0][1]))
        is_comparison = hypothesis.words[verb].pos == "ADJ"  # "taller than", "shorter than"
        return (*promoted, *demoted) if is_turned or is_comparison else ()

    def _quantity_candidates(
        self, claimed: Quantity, sentences: list[int], words: dict[int, list[CandidateMapping]]
    ) -> Iterator[CandidateMapping]:
        noun = intervals.counted(self.hypothesis, claimed)
        noun_candidates = words.get(noun, ()) if noun is not None else ()
        noun_targets = {candidate.target for candidate in noun_candidates if candidate.match in SUPPORTING}
        is_denied = scope.is_reversed(self.hypothesis, claimed)
        for tokens, head, match in self._links.quantities.matches(
            claimed, sentences, noun_targets, is_denied=is_denied
        ):
            fitness = {pb.MATCH_WEAKER: 0.0, pb.MATCH_OPPOSITE: OPPOSITE_FITNESS}.get(match, 1.0)
            yield CandidateMapping(head, match, fitness, claimed.tokens, tokens)


def _best(candidates: list[CandidateMapping]) -> list[CandidateMapping]:
    """Return the few candidates of most merit.

    That two words are alike says nothing once they are known to be opposites.
    """
    opposed = {candidate.target for candidate in candidates if candidate.match == pb.MATCH_OPPOSITE}
    kept = (
        candidate for candidate in candidates if candidate.match != pb.MATCH_SIMILAR or candidate.target not in opposed
    )
    return heapq.nlargest(MAX_CANDIDATES, kept, key=lambda candidate: candidate.merit)


def _rule_fitness(rule: Fact) -> float:
    return rule.score * MAX_RULE_FITNESS if is_directed(rule) else rule.score


def _match_of(fact: Fact) -> pb.Match:
    is_vague = is_acronym_guess(fact) or (
        fact.relation in (Relation.SIMILAR, Relation.ENTAILS) and fact.score < MIN_SURE_SCORE
    )
    return pb.MATCH_SIMILAR if is_vague else pb.MATCH_IMPLIES
