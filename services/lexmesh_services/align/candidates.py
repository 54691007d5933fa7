"""Where each node of a hypothesis might go in the text, and with what local fitness (section 3.3.3.1)."""

import heapq
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from lexmesh_core.errors import InputError
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1 import fitness_pb2 as pb
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_protos.v1.transformation_pb2 import Expansion
from lexmesh_services.nlp import intervals
from lexmesh_services.nlp.paths import apply_rule
from lexmesh_services.nlp.terms import Index, Places, joined_words, terms
from lexmesh_services.nlp.tree import AND, CLAUSE, IS, MODIFIER, OBJECT, SUBJECT, Quantity, Tree, only

UNMAPPED_FITNESS = -0.5
OPPOSITE_FITNESS = -1.0
IN_FITNESS = 0.5
SPELLING_FITNESS = 0.8
MIN_SURE_SCORE = 0.5  # A paraphrase with no path and a lower score says only that two verbs are alike.
MIN_LETTERS_TO_MISSPELL = 7  # Shorter names one letter apart are other names: Iran and Iraq.
MIN_INITIALS = 3
RIVAL_QUANTITY = 0.75  # How surely a sentence speaks of a quantity when it gives another of the same kind.

# These keep the work in proportion to the length of the pair, however repetitive it is.
MAX_SENTENCES = 5
MAX_VOTES = 500
MAX_CANDIDATES = 6

SUPPORTING = frozenset({pb.MATCH_SAME, pb.MATCH_SPELLING, pb.MATCH_IMPLIES, pb.MATCH_SIMILAR})
_DIRECTED = {Relation.HYPERNYM, Relation.ENTAILS, Relation.IN}


class Candidate(NamedTuple):
    target: int
    match: pb.Match
    local_fitness: float
    own_tokens: range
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
        return 0.4 + 0.6 * self.local_fitness if self.match in SUPPORTING else -0.15


class _Lead(NamedTuple):
    """A term of the text that some tokens of the hypothesis are linked to."""

    own_tokens: range
    places: Places
    match: pb.Match | None  # None if the expansion decides.
    expansion: Expansion | None = None


class Aligner:
    """Finds the candidates of one pair."""

    def __init__(self, text: Tree, hypothesis: Tree, expansions: Sequence[Expansion]) -> None:
        self.text, self.hypothesis = text, hypothesis
        # Only a phrase in a script without spaces, or a verb apart from its particle, needs more than words.
        is_phrasal = any(
            len(e.fact.value) > 1 and (" " in e.fact.value + e.fact.term or not e.fact.value.isascii())
            for e in expansions
        )
        self._index = Index(text, terms(text) if is_phrasal else [])
        self._quantities: defaultdict[int, list[Quantity]] = defaultdict(list)
        self._values: defaultdict[tuple[str, float], Places] = defaultdict(dict)
        for quantity in text.quantities:
            sentence, reading = text.sentence_of(quantity.tokens.start), quantity.readings[0]
            self._quantities[sentence].append(quantity)
            self._values[reading.dimension, reading.low].setdefault(sentence, []).append(quantity.tokens)
        self._leads = self._gather_leads(expansions)

    def candidates(self, nodes: Sequence[int]) -> dict[int, list[Candidate]]:
        """The best few candidates for the `nodes` of one sentence."""
        sentences = self.likeliest_sentences(nodes, MAX_SENTENCES)
        found = {
            node: list(self._of_word(node, sentences)) for node in nodes if node not in self.hypothesis.quantity_at
        }
        for node in nodes:
            if quantity := self.hypothesis.quantity_at.get(node):
                found[node] = list(self._of_quantity(quantity, sentences, found))
        return {node: _best(found[node]) for node in nodes}

    def _gather_leads(self, expansions: Sequence[Expansion]) -> dict[int, list[_Lead]]:
        hypothesis, index = self.hypothesis, self._index
        leads = defaultdict(list)
        names = None
        for node in hypothesis.nodes:
            word = hypothesis.words[node]
            if node in hypothesis.quantity_at:
                continue
            for key in dict.fromkeys((word.key, fold(word.form))):
                if places := index.places(key):
                    leads[node].append(_Lead(only(node), places, pb.MATCH_SAME))
            if (
                not leads[node]
                and len(word.key) >= MIN_LETTERS_TO_MISSPELL
                and word.key.isalpha()
                and hypothesis.is_name(node)
            ):
                names = names or sorted({self.text.words[n].key for n in self.text.nodes if self.text.is_name(n)})
                if near := process.extractOne(word.key, names, scorer=OSA.distance, score_cutoff=1):
                    leads[node].append(_Lead(only(node), index.places(near[0]), pb.MATCH_SPELLING))
        for own_tokens, key in joined_words(hypothesis):
            places = {sentence: whole for sentence, spans in index.places(key).items() if (whole := _single(spans))}
            for token in own_tokens if places else ():
                leads[token].append(_Lead(own_tokens, places, pb.MATCH_SAME))
        for own_tokens, key in self._initialisms():
            for token in own_tokens:
                leads[token].append(_Lead(own_tokens, index.places(key), pb.MATCH_SPELLING))
        for expansion in expansions:
            if not 0 <= expansion.start < expansion.end <= len(hypothesis.words):
                raise InputError("An expansion does not fit its tree. Send hypotheses as the service gave them.")
            tokens = range(expansion.start, expansion.end)
            if places := index.places(fold(expansion.fact.term if expansion.inverse else expansion.fact.value)):
                for token in tokens:
                    leads[token].append(_Lead(tokens, places, None, expansion))
        return leads

    def _initialisms(self) -> Iterator[tuple[range, str]]:
        """Names that one side spells out and the other gives by three or more initials, with the text's key."""
        text, hypothesis = self.text, self.hypothesis
        spelt_out = dict(_initials(text))
        for node in hypothesis.nodes:
            word = hypothesis.words[node]
            if word.form.isupper() and word.key in spelt_out and word.form not in dict(text.definitions):
                yield only(node), fold(text.quote(spelt_out[word.key]))
        for initials, tokens in _initials(hypothesis):
            first = self._index.first(initials)
            if first and text.quote(first).isupper() and text.quote(first) not in dict(text.definitions):
                yield tokens, initials

    def likeliest_sentences(self, nodes: Sequence[int], most: int) -> list[int]:
        """Each node votes for the sentences that hold a lead of its own, and rare leads count for more."""
        votes: Counter[int] = Counter()
        for node in nodes:
            own: dict[int, float] = {}
            for weight, places in self._weighted_places(node):
                for sentence in itertools.islice(places, MAX_VOTES):
                    own[sentence] = max(own.get(sentence, 0), weight * len(places) ** -0.25)
            votes.update(own)
        return [sentence for sentence, _ in votes.most_common(most)]

    def coverage(self, nodes: Sequence[int], sentence: int) -> dict[int, float]:
        """Those of `nodes` that one sentence speaks of, for or against, and how surely."""
        covered = {}
        for node in nodes:
            weights = [weight for weight, places in self._weighted_places(node) if sentence in places]
            if claimed := self.hypothesis.quantity_at.get(node):
                stated = self._quantities[sentence][:MAX_VOTES]
                weights += [RIVAL_QUANTITY for one in stated if intervals.compare(one.readings, claimed.readings)]
            if weights:
                covered[node] = max(weights)
        return covered

    def may_refute(self, nodes: Sequence[int], sentence: int) -> bool:
        """True if the sentence has an antonym of one of `nodes`, or negates one that the hypothesis does not."""
        return any(
            (lead.expansion is not None and lead.expansion.fact.relation == Relation.ANTONYM)
            != (self.text.words[span.start].negated != self.hypothesis.words[node].negated)
            for node in nodes
            for lead in self._leads[node]
            for span in lead.places.get(sentence, ())
        )

    def _weighted_places(self, node: int) -> list[tuple[float, Places]]:
        if quantity := self.hypothesis.quantity_at.get(node):
            return [(1.0, self._values.get((quantity.readings[0].dimension, quantity.readings[0].low), {}))]
        return [(lead.expansion.fact.score if lead.expansion else 1.0, lead.places) for lead in self._leads[node]]

    def _of_word(self, node: int, sentences: list[int]) -> Iterator[Candidate]:
        for lead in self._leads[node]:
            spans = [span for sentence in sentences for span in lead.places.get(sentence, ())[:MAX_CANDIDATES]]
            for span in spans or next(iter(lead.places.values()), [])[:1]:
                head = self.text.head_of(span)
                target = head if (node_there := self.text.node_of[head]) is None else node_there
                if lead.expansion:
                    yield from self._through(
                        lead.expansion,
                        node,
                        Candidate(target, pb.MATCH_NONE, 0, lead.own_tokens, span, lead.expansion),
                    )
                elif lead.match:
                    fitness = 1.0 if lead.match == pb.MATCH_SAME else SPELLING_FITNESS
                    yield Candidate(target, lead.match, fitness, lead.own_tokens, span)
        yield from self._as_part_of_path(node, sentences)

    def _through(self, expansion: Expansion, node: int, candidate: Candidate) -> Iterator[Candidate]:
        """`candidate`, with the match and the fitness that the expansion's fact gives it."""
        fact = expansion.fact
        if fact.pattern:
            rule = apply_rule(fact, self.hypothesis, expansion.start, self.text, candidate.text_tokens.start)
            if rule and rule.is_backwards:
                yield candidate._replace(match=pb.MATCH_WEAKER, local_fitness=0)
            elif rule:
                yield candidate._replace(
                    match=pb.MATCH_IMPLIES,
                    local_fitness=fact.score,
                    fillers=rule.fillers,
                    swapped=rule.swapped,
                )
        elif fact.relation == Relation.ANTONYM:
            if fillers := self._exchanged(node, candidate.target):
                yield candidate._replace(
                    match=pb.MATCH_IMPLIES, local_fitness=fact.score, fillers=fillers, swapped=True
                )
            elif self.hypothesis.words[node].negated != self.text.words[candidate.target].negated:
                yield candidate._replace(match=pb.MATCH_OPPOSITE, local_fitness=fact.score)  # "not open", "closed"
            else:
                yield candidate._replace(match=pb.MATCH_OPPOSITE, local_fitness=OPPOSITE_FITNESS)
        elif fact.relation in _DIRECTED and expansion.inverse == self.text.is_downward(candidate.target):
            yield candidate._replace(match=pb.MATCH_WEAKER, local_fitness=0)
        else:
            yield candidate._replace(
                match=_match_of(fact),
                local_fitness=IN_FITNESS if fact.relation == Relation.IN else fact.score,
            )

    def _as_part_of_path(self, node: int, sentences: list[int]) -> Iterator[Candidate]:
        """In "finds a solution to", the solution goes wherever a rule takes the finding."""
        predicate = self.hypothesis.words[node].head
        for lead in self._leads[predicate] if predicate != node else ():
            if lead.expansion and lead.expansion.fact.pattern:
                fact = lead.expansion.fact
                for span in (span for sentence in sentences for span in lead.places.get(sentence, ())[:MAX_CANDIDATES]):
                    rule = apply_rule(fact, self.hypothesis, predicate, self.text, span.start)
                    if rule and rule.source.via == node and not rule.is_backwards:
                        yield Candidate(
                            span.start,
                            pb.MATCH_IMPLIES,
                            fact.score,
                            only(node),
                            span,
                            lead.expansion,
                            rule.fillers,
                        )

    def _exchanged(self, verb: int, target: int) -> tuple[tuple[int, int], ...]:
        """The two parties, if an opposite verb tells the same event from the other side.

        That is so when the subject changes places with a party that is not the object: "A sold
        it to B" is "B bought it from A", while "A loves B" is not "B hates A".
        """
        hypothesis, text = self.hypothesis, self.text

        def parties(tree: Tree, head: int) -> tuple[list[int], list[int]]:
            others = (
                e.dependent
                for e in tree.arguments.get(head, ())
                if e.role not in (SUBJECT, IS, OBJECT, MODIFIER, AND, CLAUSE)
            )
            return tree.fillers(head, SUBJECT) + tree.fillers(head, IS), list(others)

        def same(own: list[int], theirs: list[int]) -> list[tuple[int, int]]:
            return [
                (one, other) for one in own for other in theirs if hypothesis.words[one].key == text.words[other].key
            ]

        (subjects, others), (text_subjects, text_others) = parties(hypothesis, verb), parties(text, target)
        promoted, demoted = same(subjects, text_others), same(others, text_subjects)
        if not (promoted and demoted):
            return ()
        # "A opened it for B" is not "B closed it for A": a converse turns the preposition round too.
        own_roles = {edge.role for edge in hypothesis.edges_between(verb, demoted[0][0])}
        is_turned = own_roles.isdisjoint(edge.role for edge in text.edges_between(target, promoted[0][1]))
        is_comparison = hypothesis.words[verb].pos == "ADJ"  # "taller than", "shorter than"
        return (*promoted, *demoted) if is_turned or is_comparison else ()

    def _of_quantity(
        self, claimed: Quantity, sentences: list[int], words: dict[int, list[Candidate]]
    ) -> Iterator[Candidate]:
        text = self.text
        noun, is_denied = intervals.counted(self.hypothesis, claimed), intervals.is_denied(self.hypothesis, claimed)
        kinds = {one.target for one in words.get(noun, ()) if one.match in SUPPORTING} if noun is not None else set()
        for sentence in sentences:
            stated = self._quantities[sentence][:MAX_VOTES]
            for quantity in stated:
                counts_another = kinds and intervals.counted(text, quantity) not in (*kinds, None)
                match = intervals.compare(quantity.readings, claimed.readings)
                if intervals.is_denied(text, quantity):
                    match = intervals.compare(claimed.readings, quantity.readings)
                if match == pb.MATCH_OPPOSITE and (is_denied or intervals.is_denied(text, quantity)):
                    match = pb.MATCH_WEAKER  # Having 40 seats does not clash with not having 50.
                if match and not counts_another:
                    fitness = {pb.MATCH_WEAKER: 0.0, pb.MATCH_OPPOSITE: OPPOSITE_FITNESS}.get(match, 1.0)
                    yield Candidate(text.head_of(quantity.tokens), match, fitness, claimed.tokens, quantity.tokens)
            for addends, total in intervals.sums(text, stated):
                nouns = {intervals.counted(text, addend) for addend in addends} - {None}
                # Three cats and two dogs are five animals, and not five cats.
                if intervals.compare([total], claimed.readings) in SUPPORTING and nouns <= kinds and not is_denied:
                    tokens = range(addends[0].tokens.start, addends[-1].tokens.stop)
                    yield Candidate(text.head_of(addends[0].tokens), pb.MATCH_IMPLIES, 1, claimed.tokens, tokens)


def _best(candidates: list[Candidate]) -> list[Candidate]:
    """The few worth trying. That two words are alike says nothing once they are known to be opposites."""
    opposed = {one.target for one in candidates if one.match == pb.MATCH_OPPOSITE}
    kept = (one for one in candidates if one.match != pb.MATCH_SIMILAR or one.target not in opposed)
    return heapq.nlargest(MAX_CANDIDATES, kept, key=lambda one: one.merit)


def _single(spans: list[range]) -> list[range]:
    return [span for span in spans if len(span) == 1]


def _initials(tree: Tree) -> Iterator[tuple[str, range]]:
    for entity in tree.entities:
        if entity.kind == "organisation" and len(entity.tokens) >= MIN_INITIALS:
            initials = [tree.words[token].key[:1] for token in entity.tokens if not tree.words[token].stop]
            if len(initials) >= MIN_INITIALS:
                yield "".join(initials), entity.tokens


def _match_of(fact: Fact) -> pb.Match:
    is_vague = fact.relation in (Relation.SIMILAR, Relation.ENTAILS) and fact.score < MIN_SURE_SCORE
    return pb.MATCH_SIMILAR if is_vague else pb.MATCH_IMPLIES
