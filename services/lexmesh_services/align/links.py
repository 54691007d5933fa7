"""The terms of a text that each word of a hypothesis is linked to, and the sentences that those point to."""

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
from lexmesh_protos.v1.transformation_pb2 import Expansion
from lexmesh_services.align.quantities import QuantityIndex
from lexmesh_services.align.senses import is_acronym_guess
from lexmesh_services.nlp.terms import Places, TermIndex, joined_words, terms
from lexmesh_services.nlp.tree import Tree, only

MIN_LETTERS_TO_MISSPELL = 7  # Shorter names one letter apart are other names: Iran and Iraq.
MIN_INITIALS = 3
COMPARABLE_QUANTITY_WEIGHT = 0.75  # How surely a sentence speaks of a quantity when it gives another of the same kind.

# These keep the work in proportion to the length of the pair, however repetitive it is.
MAX_VOTES = 500
MAX_CANDIDATES = 6


class TermLink(NamedTuple):
    """A term of the text that some tokens of the hypothesis are linked to."""

    hypothesis_tokens: range
    places: Places
    match: pb.Match | None  # None if the expansion decides.
    expansion: Expansion | None = None


class Links:
    """The links of one pair."""

    def __init__(self, text: Tree, hypothesis: Tree, expansions: Sequence[Expansion]) -> None:
        self.text, self.hypothesis = text, hypothesis
        # Only a phrase in a script without spaces, or a verb apart from its particle, needs more than words.
        is_phrasal = any(
            len(e.fact.value) > 1 and (" " in e.fact.value + e.fact.term or not e.fact.value.isascii())
            for e in expansions
        )
        self._index = TermIndex(text, terms(text) if is_phrasal else [])
        self.quantities = QuantityIndex(text)
        # Terms that an import links are single nodes, whose words count for nothing by themselves.
        pinned = [expansion for expansion in expansions if expansion.text_end]
        self._in_terms = {token for e in pinned if e.end - e.start > 1 for token in range(e.start, e.end)}
        self.in_text_terms = {
            token for e in pinned if e.text_end - e.text_start > 1 for token in range(e.text_start, e.text_end)
        }
        self.by_token = self._gather_links(expansions)

    def _gather_links(self, expansions: Sequence[Expansion]) -> dict[int, list[TermLink]]:
        """Return the links of each token of the hypothesis: by its spelling, its initials or an expansion."""
        hypothesis, index = self.hypothesis, self._index
        links = defaultdict(list)
        names = None
        for node in hypothesis.nodes:
            word = hypothesis.words[node]
            if node in hypothesis.quantity_at:
                continue
            for key in dict.fromkeys((word.key, fold(word.form))):
                if places := index.places(key):
                    links[node].append(TermLink(only(node), places, pb.MATCH_SAME))
            if (
                not links[node]
                and len(word.key) >= MIN_LETTERS_TO_MISSPELL
                and word.key.isalpha()
                and hypothesis.is_name(node)
            ):
                names = names or sorted({self.text.words[n].key for n in self.text.nodes if self.text.is_name(n)})
                if near := process.extractOne(word.key, names, scorer=OSA.distance, score_cutoff=1):
                    links[node].append(TermLink(only(node), index.places(near[0]), pb.MATCH_SPELLING))
        for hypothesis_tokens, key in joined_words(hypothesis):
            places = {
                sentence: whole for sentence, spans in index.places(key).items() if (whole := _single_tokens(spans))
            }
            for token in hypothesis_tokens if places else ():
                links[token].append(TermLink(hypothesis_tokens, places, pb.MATCH_SAME))
        guessed = {fold(link.fact.value) for link in expansions if is_acronym_guess(link.fact)}
        for hypothesis_tokens, key in self._initialisms():
            for token in () if key in guessed else hypothesis_tokens:  # Its letters fit its other meanings as well.
                links[token].append(TermLink(hypothesis_tokens, index.places(key), pb.MATCH_SPELLING))
        for token in self._in_terms:
            links.pop(token, None)
        for expansion in expansions:
            pinned = range(expansion.text_start, expansion.text_end)
            is_in_text = not pinned.stop or 0 <= pinned.start < pinned.stop <= len(self.text.words)
            if not (0 <= expansion.start < expansion.end <= len(hypothesis.words) and is_in_text):
                raise InputError("An expansion does not fit its tree. Send hypotheses as the service gave them.")
            if expansion.fact.relation == Relation.HAS_WORD and not pinned:
                continue  # It is there for a rule to read, and maps nothing.
            tokens = range(expansion.start, expansion.end)
            key = fold(expansion.fact.term if expansion.inverse else expansion.fact.value)
            if places := {self.text.sentence_of(pinned.start): [pinned]} if pinned else index.places(key):
                for token in tokens:
                    links[token].append(TermLink(tokens, places, None, expansion))
        return links

    def _initialisms(self) -> Iterator[tuple[range, str]]:
        """Yield the names that one side spells out and the other gives by three or more initials.

        Each comes as its tokens in the hypothesis and its key in the text.
        """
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

    def likeliest_sentences(self, nodes: Sequence[int], limit: int) -> list[int]:
        """Return up to `limit` sentences of the text that best match `nodes`, the best first.

        Each node votes for the sentences that hold a term linked to it, and rare terms count for more.
        """
        votes: Counter[int] = Counter()
        for node in nodes:
            node_votes: dict[int, float] = {}
            for weight, places in self._weighted_places(node):
                for sentence in itertools.islice(places, MAX_VOTES):
                    node_votes[sentence] = max(node_votes.get(sentence, 0), weight * len(places) ** -0.25)
            votes.update(node_votes)
        return [sentence for sentence, _ in votes.most_common(limit)]

    def coverage(self, nodes: Sequence[int], sentence: int) -> dict[int, float]:
        """Return those of `nodes` that `sentence` speaks of, for or against, each with a weight for how surely."""
        covered = {}
        for node in nodes:
            weights = [weight for weight, places in self._weighted_places(node) if sentence in places]
            claimed = self.hypothesis.quantity_at.get(node)
            if claimed and self.quantities.has_comparable(claimed, sentence):
                weights.append(COMPARABLE_QUANTITY_WEIGHT)
            if weights:
                covered[node] = max(weights)
        return covered

    def may_refute(self, nodes: Sequence[int], sentence: int) -> bool:
        """Tell whether `sentence` has an antonym of one of `nodes` or another quantity, or differs in negating one."""
        quantities = filter(None, map(self.hypothesis.quantity_at.get, nodes))
        return any(self.quantities.has_other(claimed, sentence) for claimed in quantities) or any(
            (link.expansion is not None and link.expansion.fact.relation == Relation.ANTONYM)
            != (self.text.words[span.start].negated != self.hypothesis.words[node].negated)
            for node in nodes
            for link in self.by_token[node]
            for span in link.places.get(sentence, ())[:MAX_CANDIDATES]
        )

    def _weighted_places(self, node: int) -> list[tuple[float, Places]]:
        if quantity := self.hypothesis.quantity_at.get(node):
            return [(1.0, self.quantities.places(quantity))]
        return [(link.expansion.fact.score if link.expansion else 1.0, link.places) for link in self.by_token[node]]


def _single_tokens(spans: list[range]) -> list[range]:
    return [span for span in spans if len(span) == 1]


def _initials(tree: Tree) -> Iterator[tuple[str, range]]:
    for entity in tree.entities:
        if entity.kind == "organisation" and len(entity.tokens) >= MIN_INITIALS:
            initials = [tree.words[token].key[:1] for token in entity.tokens if not tree.words[token].stop]
            if len(initials) >= MIN_INITIALS:
                yield "".join(initials), entity.tokens
