"""Negative words that only agree with another, and a "not" that is half of an "only"."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from lexmesh_services.nlp.clauses import SUBJECTS

MAX_WORDS_BETWEEN = 4  # In "ne s'en est servi que".

_WITHIN_A_CLAUSE = {"advmod", "amod", "case", "cc", "det", "fixed", "iobj", "mark", "nmod", "nsubj", "obj", "obl"}
_AROUND_A_VERB = {"ADV", "AUX", "PRON", "VERB"}


class Negations:
    """The negative words of one parse, by clause."""

    def __init__(self, tokens: Sequence[int], heads: Sequence[int], relations: Sequence[str], tags: Sequence[str]):
        self._heads, self._relations, self._tags = heads, relations, tags
        self._by_clause: defaultdict[int, list[int]] = defaultdict(list)
        for token in tokens:
            self._by_clause[self._clause(token)].append(token)

    def denying_alone(self, agreeing: Collection[int]) -> Iterator[int]:
        """Yield the `agreeing` words that have no "not" to agree with: "nadie vino", but not "no vino nadie"."""
        for tokens in self._by_clause.values():
            if all(token in agreeing for token in tokens):
                yield tokens[0]

    def completing(self, words: Iterable[int]) -> Iterator[int]:
        """Yield those `words` that modify a denied verb or its "not": the "più" of "non lavora più"."""
        for word in words:
            head, negative = self._heads[word], self._by_clause.get(self._clause(word), ())
            if negative and self._relations[word] == "advmod" and (self._tags[head] == "VERB" or word - 1 in negative):
                yield word

    def restrictions(self, lemmas: Sequence[str], pairs: Collection[tuple[str, ...]]) -> Iterator[tuple[int, int]]:
        """Yield each "ne" and "que" that together mean "only". With a "pas" or a "rien", "que" is the usual "that"."""
        for first, *others in self._by_clause.values():
            for last in () if others else range(first + 1, min(first + MAX_WORDS_BETWEEN + 2, len(lemmas))):
                if (lemmas[first], lemmas[last]) in pairs and not self._opens_a_clause(last):
                    yield first, last
                    break
                if self._tags[last] not in _AROUND_A_VERB:
                    break

    def _clause(self, token: int) -> int:
        """Return the predicate that `token` belongs to. An infinitive that completes another verb is in its clause."""
        while self._heads[token] != token:
            relation = self._relations[token].partition(":")[0]
            is_listed_noun = relation == "conj" and self._tags[token] in ("NOUN", "PROPN")
            if not (relation in _WITHIN_A_CLAUSE or relation == "xcomp" or is_listed_noun):
                break
            token = self._heads[token]
        return token

    def _opens_a_clause(self, word: int) -> bool:
        head = self._heads[word]
        return any(self._heads[i] == head and self._relations[i] in SUBJECTS for i in range(word + 1, head))
