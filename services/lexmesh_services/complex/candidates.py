"""Where each node of a hypothesis might go in the text, and with what local fitness (section 3.3.3.1)."""

import heapq
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from lexmesh_dbs.errors import InputError
from lexmesh_dbs.keys import fold
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1 import fitness_pb2 as pb
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_protos.v1.transformation_pb2 import Expansion
from lexmesh_services.complex import intervals
from lexmesh_services.complex.paths import apply_rule
from lexmesh_services.complex.terms import Index, Places, terms
from lexmesh_services.complex.tree import AND, CLAUSE, MODIFIER, OBJECT, SUBJECT, Quantity, Tree, only

UNMAPPED_FITNESS = -0.5
OPPOSITE_FITNESS = -1.0
IN_FITNESS = 0.5
SPELLING_FITNESS = 0.8
LEAST_SURE_SCORE = 0.5  # A paraphrase with no path and a lower score says only that two verbs are alike.
LEAST_LETTERS_TO_MISSPELL = 7  # Shorter names one letter apart are other names: Iran and Iraq.

# These keep the work in proportion to the length of the pair, however repetitive it is.
MOST_SENTENCES = 5
MOST_VOTES = 500
MOST_CANDIDATES = 6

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
        """How much the mapping is wanted. An opposite is the thing to find if nothing better stands there."""
        return 0.4 + 0.6 * self.local_fitness if self.match in SUPPORTING else 0.3


class _Lead(NamedTuple):
    """A term of the text that some tokens of the hypothesis are linked to."""

    own_tokens: range
    places: Places
    match: pb.Match | None  # None if the expansion decides.
    expansion: Expansion | None = None


class Finder:
    """Finds the candidates of one pair."""

    def __init__(self, text: Tree, hypothesis: Tree, expansions: Sequence[Expansion]) -> None:
        self._text, self._hypothesis = text, hypothesis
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
        sentences = self._likeliest_sentences(nodes)
        found = {
            node: list(self._of_word(node, sentences)) for node in nodes if node not in self._hypothesis.quantity_at
        }
        for node in nodes:
            if quantity := self._hypothesis.quantity_at.get(node):
                found[node] = list(self._of_quantity(quantity, sentences, found))
        return {node: heapq.nlargest(MOST_CANDIDATES, found[node], key=lambda one: one.merit) for node in nodes}

    def _gather_leads(self, expansions: Sequence[Expansion]) -> dict[int, list[_Lead]]:
        hypothesis, index = self._hypothesis, self._index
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
                and len(word.key) >= LEAST_LETTERS_TO_MISSPELL
                and word.key.isalpha()
                and hypothesis.is_name(node)
            ):
                names = names or sorted({self._text.words[n].key for n in self._text.nodes if self._text.is_name(n)})
                if near := process.extractOne(word.key, names, scorer=Levenshtein.distance, score_cutoff=1):
                    leads[node].append(_Lead(only(node), index.places(near[0]), pb.MATCH_SPELLING))
        for expansion in expansions:
            if not 0 <= expansion.start < expansion.end <= len(hypothesis.words):
                raise InputError("An expansion does not fit its tree. Send hypotheses as the service gave them.")
            tokens = range(expansion.start, expansion.end)
            if places := index.places(fold(expansion.fact.term if expansion.inverse else expansion.fact.value)):
                for token in tokens:
                    leads[token].append(_Lead(tokens, places, None, expansion))
        return leads

    def _likeliest_sentences(self, nodes: Sequence[int]) -> list[int]:
        """Each node votes for the sentences that hold a lead of its own, and rare leads count for more."""
        votes: Counter[int] = Counter()
        for node in nodes:
            if quantity := self._hypothesis.quantity_at.get(node):
                weighted = [(1.0, self._values.get((quantity.readings[0].dimension, quantity.readings[0].low), {}))]
            else:
                weighted = [
                    (lead.expansion.fact.score if lead.expansion else 1.0, lead.places) for lead in self._leads[node]
                ]
            own: dict[int, float] = {}
            for weight, places in weighted:
                for sentence in itertools.islice(places, MOST_VOTES):
                    own[sentence] = max(own.get(sentence, 0), weight * len(places) ** -0.25)
            votes.update(own)
        return [sentence for sentence, _ in votes.most_common(MOST_SENTENCES)]

    def _of_word(self, node: int, sentences: list[int]) -> Iterator[Candidate]:
        for lead in self._leads[node]:
            spans = [span for sentence in sentences for span in lead.places.get(sentence, ())[:MOST_CANDIDATES]]
            for span in spans or next(iter(lead.places.values()), [])[:1]:
                head = self._text.head_of(span)
                target = head if (node_there := self._text.node_of[head]) is None else node_there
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
            if rule := apply_rule(fact, self._hypothesis, expansion.start, self._text, candidate.text_tokens.start):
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
            elif self._hypothesis.words[node].negated != self._text.words[candidate.target].negated:
                yield candidate._replace(match=pb.MATCH_OPPOSITE, local_fitness=fact.score)  # "not open", "closed"
            else:
                yield candidate._replace(match=pb.MATCH_OPPOSITE, local_fitness=OPPOSITE_FITNESS)
        elif fact.relation in _DIRECTED and expansion.inverse == self._text.is_downward(candidate.target):
            yield candidate._replace(match=pb.MATCH_WEAKER, local_fitness=0)
        else:
            yield candidate._replace(
                match=_match_of(fact),
                local_fitness=IN_FITNESS if fact.relation == Relation.IN else fact.score,
            )

    def _as_part_of_path(self, node: int, sentences: list[int]) -> Iterator[Candidate]:
        """In "finds a solution to", the solution goes wherever a rule takes the finding."""
        predicate = self._hypothesis.words[node].head
        for lead in self._leads[predicate] if predicate != node else ():
            if lead.expansion and lead.expansion.fact.pattern:
                fact = lead.expansion.fact
                for span in (
                    span for sentence in sentences for span in lead.places.get(sentence, ())[:MOST_CANDIDATES]
                ):
                    rule = apply_rule(fact, self._hypothesis, predicate, self._text, span.start)
                    if rule and rule.source.via == node:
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
        hypothesis, text = self._hypothesis, self._text

        def parties(tree: Tree, head: int) -> tuple[list[int], list[int]]:
            others = (
                e.dependent
                for e in tree.arguments.get(head, ())
                if e.role not in (SUBJECT, OBJECT, MODIFIER, AND, CLAUSE)
            )
            return tree.fillers(head, SUBJECT), list(others)

        def same(own: list[int], theirs: list[int]) -> list[tuple[int, int]]:
            return [
                (one, other) for one in own for other in theirs if hypothesis.words[one].key == text.words[other].key
            ]

        (subjects, others), (text_subjects, text_others) = parties(hypothesis, verb), parties(text, target)
        promoted, demoted = same(subjects, text_others), same(others, text_subjects)
        return (*promoted, *demoted) if promoted and demoted else ()

    def _of_quantity(
        self, claimed: Quantity, sentences: list[int], words: dict[int, list[Candidate]]
    ) -> Iterator[Candidate]:
        text = self._text
        noun = intervals.counted(self._hypothesis, claimed)
        kinds = {one.target for one in words.get(noun, ()) if one.match in SUPPORTING} if noun is not None else set()
        for sentence in sentences:
            stated = self._quantities[sentence][:MOST_VOTES]
            for quantity in stated:
                if match := intervals.compare(quantity.readings, claimed.readings):
                    fitness = {pb.MATCH_WEAKER: 0.0, pb.MATCH_OPPOSITE: OPPOSITE_FITNESS}.get(match, 1.0)
                    yield Candidate(text.head_of(quantity.tokens), match, fitness, claimed.tokens, quantity.tokens)
            for addends, total in intervals.sums(text, stated):
                nouns = {intervals.counted(text, addend) for addend in addends} - {None}
                # Three cats and two dogs are five animals, and not five cats.
                if intervals.compare([total], claimed.readings) in SUPPORTING and nouns <= kinds:
                    tokens = range(addends[0].tokens.start, addends[-1].tokens.stop)
                    yield Candidate(text.head_of(addends[0].tokens), pb.MATCH_IMPLIES, 1, claimed.tokens, tokens)


def _match_of(fact: Fact) -> pb.Match:
    is_vague = fact.relation == Relation.SIMILAR and fact.score < LEAST_SURE_SCORE
    return pb.MATCH_SIMILAR if is_vague else pb.MATCH_IMPLIES
