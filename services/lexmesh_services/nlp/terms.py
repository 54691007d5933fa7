"""The words and phrases of a tree that are worth looking up, and finding a looked-up value among them."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lexmesh_dbs.acronyms import is_caseless
from lexmesh_dbs.normalize import fold
from lexmesh_protos.v1.parser_pb2 import CUE_NEGATION
from lexmesh_services.nlp.tree import CLAUSE, MODIFIER, NOUNS, Edge, Tree, only

MAX_PHRASE_TOKENS = 8
MAX_WORDS_AFTER_VERB = 3
MAX_JOINED_TOKENS = 4
MAX_ENDING = 3  # In letters.

_IN_A_COMPOUND = {"compound", "amod", "flat", "flat:name"}
_HYPHENS = {"-", "‐", "‑"}
_DASHES = {*_HYPHENS, "–"}

Places = dict[int, list[range]]  # Where something stands, by sentence.


class Term(NamedTuple):
    """A word or phrase to look up, with the tokens that it covers."""

    text: str
    pos: str  # Empty for a phrase.
    tokens: range
    is_name: bool = False
    is_fragment: bool = False  # Of the name of a person or a place: "America" in "Latin America".
    is_mention: bool = False  # Found in running text as a term of an import, so only imports have a say about it.

    @property
    def query(self) -> tuple[str, str]:
        return self.text, self.pos


def terms(tree: Tree) -> list[Term]:
    """Return the distinct terms of `tree`: content words by their lemmas, names, compounds and phrasal verbs."""
    collected = [
        Term(tree.quote(entity.tokens), "", entity.tokens, True) for entity in tree.entities if len(entity.tokens) > 1
    ]
    for node in tree.nodes:
        if node in tree.quantity_at:
            continue
        word = tree.words[node]
        is_name = tree.is_name(node)
        entity = tree.entity_at.get(node)
        is_fragment = bool(entity and entity.kind in ("person", "place") and _count_names(tree, entity.tokens) > 1)
        collected.append(Term(word.lemma, word.pos, only(node), is_name, is_fragment))
        if is_name and fold(word.form) != word.key:
            collected.append(Term(word.form, word.pos, only(node), True, is_fragment))
        if word.pos in NOUNS:
            collected += _noun_phrases(tree, node)
        elif word.pos == "VERB":
            for particle in tree.dependents(node, "compound:prt"):
                tokens = range(node, particle + 1) if particle == node + 1 else only(node)
                collected.append(Term(f"{word.lemma} {tree.words[particle].lemma}", "VERB", tokens))
    return list(dict.fromkeys(collected))


def _count_names(tree: Tree, tokens: range) -> int:
    """Count the name tokens among `tokens`.

    "Northern Italy" has one. A list such as "Lyon, France" counts as none, since its parts are names themselves.
    """
    is_list = any(tree.words[token].form in (",", "，") for token in tokens)
    return 0 if is_list else sum(map(tree.is_name, tokens))


def is_bare(tree: Tree, tokens: range) -> bool:
    """Tell whether no word outside a phrase says which kind of it is meant."""
    edges = (edge for token in tokens for edge in tree.arguments.get(token, ()) if edge.dependent not in tokens)
    return not any(edge.role in (MODIFIER, CLAUSE, *tree.possessive_roles) and _narrows(tree, edge) for edge in edges)


def adjectives(tree: Tree, noun: int) -> list[int]:
    """Return the adjectives of `noun`. What one says may depend on the noun: a small elephant is no small animal."""
    return [token for token in tree.dependents(noun, "amod") if tree.words[token].pos == "ADJ"]


def _narrows(tree: Tree, edge: Edge) -> bool:
    word = tree.words[edge.dependent]
    return edge.dependent not in tree.quantity_at and word.pos != "ADV" and word.relation not in ("obl", "advcl")


def verb_phrases(tree: Tree) -> Iterator[Term]:
    """Yield each verb with the words that follow it, for a lab's paraphrases such as "kick the bucket"."""
    for node in tree.nodes:
        verb = tree.words[node]
        if verb.pos == "VERB":
            yield Term(verb.form, "VERB", only(node))
            for last in range(node + 1, min(node + 1 + MAX_WORDS_AFTER_VERB, len(tree.words))):
                if tree.words[last].pos == "PUNCT":
                    break
                rest = tree.text[verb.end : tree.words[last].end]
                yield from (Term(first + rest, "", range(node, last + 1)) for first in {verb.lemma: 0, verb.form: 0})


def hyphenated(tree: Tree, noun: int) -> range:
    """Return `noun` with the words that hyphens tie on after it, unless one is its head: "mother-in-law"."""
    words, last = tree.words, noun
    while last + 2 < len(words) and words[last + 1].form in _HYPHENS and words[last].joined and words[last + 1].joined:
        last += 2
    tokens = range(noun, last + 1)
    return tokens if words[noun].pos == "NOUN" and words[noun].head not in tokens[1:] else only(noun)


def _noun_phrases(tree: Tree, noun: int) -> Iterator[Term]:
    """Yield the phrases that `noun` heads: "heart attack" in "a mild heart attack", or "analysis of variance"."""
    words = tree.words
    starts = [noun]
    for before in range(noun - 1, max(noun - MAX_PHRASE_TOKENS, -1), -1):
        if words[before].form in _DASHES:
            continue
        if words[before].relation not in _IN_A_COMPOUND or not before < words[before].head <= noun:
            break
        starts.append(before)
    is_name = tree.is_name(noun)
    for start in starts[1:]:
        modifiers = tree.text[words[start].start : words[noun].start]
        for last in {words[noun].lemma: 0, words[noun].form: 0} if is_name else (words[noun].lemma,):
            yield Term(modifiers + last, "", range(start, noun + 1), is_name)
    if len(tokens := hyphenated(tree, noun)) > 1:
        yield Term(words[noun].lemma + tree.quote(tokens[1:]), "", tokens)
    if noun + 1 in tree.dependents(noun, "amod"):  # "atac cerebral"
        rest = tree.text[words[noun].end : words[noun + 1].end]
        for first in {words[noun].lemma: 0, words[noun].form: 0}:
            yield Term(first + rest, "", range(noun, noun + 2), is_name)
    for complement in tree.dependents(noun, "nmod")[:1]:
        ends = (complement, *tree.dependents(complement, "conj")[:1]) if is_name else (complement,)
        for start, end in itertools.product({noun: 0, starts[-1]: 0}, ends):
            if 0 < end - start < MAX_PHRASE_TOKENS and (is_name or end - noun == 2):
                yield Term(tree.quote(range(start, end + 1)), "", range(start, end + 1), is_name)


def joined_words(tree: Tree) -> Iterator[tuple[range, str]]:
    """Yield each run of words with no space between them, and its joint key.

    A segmenter may split a word in one place and leave it whole in another.
    """
    if tree.text.isascii():
        return
    for first, word in enumerate(tree.words):
        for last in range(first + 1, min(first + MAX_JOINED_TOKENS, len(tree.words))):
            if not is_caseless(joined := tree.text[word.start : tree.words[last].end]):
                break
            if not any(part.cue == CUE_NEGATION for part in tree.words[first : last + 1]):
                yield range(first, last + 1), fold(joined)


class TermIndex:
    """Finds a term in a tree, whether it is written there as it is or inflected."""

    def __init__(self, tree: Tree, phrases: list[Term]) -> None:
        self._tree = tree
        self._spans: defaultdict[str, list[range]] = defaultdict(list)
        self._places: dict[str, Places] = {}
        self._mentions = {term.tokens for term in phrases if term.is_mention}
        self._spellings = [{word.key, fold(word.form)} for word in tree.words]
        for token, spellings in enumerate(self._spellings):
            for key in spellings:
                self._spans[key].append(only(token))
        for tokens, key in joined_words(tree):
            self._spans[key].append(tokens)
        for term in phrases:
            if (key := fold(term.text)) not in self._spellings[term.tokens.start]:
                self._spans[key].append(term.tokens)

    def places(self, key: str) -> Places:
        """Return where the folded term `key` occurs, leaving out stop words and parts of quantities."""
        if key not in self._spans and " " not in key:
            return {}
        if key not in self._places:
            places = self._places[key] = {}
            for span in dict.fromkeys([*self._spans.get(key, ()), *self._find_phrase(key.split())]):
                if (
                    len(span) > 1
                    or span in self._mentions
                    or (self._tree.node_of[span.start] is not None and span.start not in self._tree.quantity_at)
                ):
                    places.setdefault(self._tree.sentence_of(span.start), []).append(span)
        return self._places[key]

    def first(self, key: str) -> range | None:
        """Return the first occurrence of the folded term `key`, if there is one."""
        return next((spans[0] for spans in self.places(key).values()), None)

    def _is_form_of(self, token: int, part: str) -> bool:
        """Tell whether `token` is a form of `part`, one word of a phrase.

        A name is declined word by word, so "Uniunii Europene" is "Uniunea Europeană" by its lemmas.
        """
        if part in self._spellings[token]:
            return True
        key = self._tree.words[token].key
        is_declined = token in self._tree.entity_at and len(self._spellings[token]) > 1
        return is_declined and part.startswith(key) and len(part) - len(key) <= MAX_ENDING

    def _find_phrase(self, parts: list[str]) -> Iterator[range]:
        if len(parts) < 2:
            return
        stems = (parts[0][:-letters] for letters in range(1, MAX_ENDING + 1))
        declined = [
            span for stem in stems for span in self._spans.get(stem, ()) if self._is_form_of(span.start, parts[0])
        ]
        for first in (*self._spans.get(parts[0], ()), *declined):
            end = first.stop
            for part in parts[1:]:
                end += end < len(self._spellings) and self._spellings[end] == {""}  # A hyphen or a dot.
                if end >= len(self._spellings) or not self._is_form_of(end, part):
                    break
                end += 1
            else:
                yield range(first.start, end)
