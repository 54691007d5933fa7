"""The words that the lexical resources relate to a word, however loosely. They only suggest where to look for rules."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from enum import StrEnum
from typing import Any

from lexmesh_dbs.normalize import fold
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Entry, Relation
from lexmesh_dbs.store_set import StoreSet

MIN_LINK_SCORE = 0.5  # Of a wordnet's link. Lin's similarities are on a scale of their own, and all count.
MAX_SENSES = 2  # Of one word and part of speech, whose definitions are read.
MAX_GLOSS_WORDS = 3
VAGUE_SENSES = 16

_INERT_FILES = ("noun.act", "noun.process", "noun.cognition", "noun.location")  # WordNet's lexicographer files.
_ASIDE = re.compile(r"\(.*?\)")


class Ground(StrEnum):
    """Why one path might entail another."""

    SYNONYM = "synonym"
    HYPERNYM = "hypernym"
    DERIVATION = "derivation"
    ENTAILS = "entails"
    ANTONYM = "antonym"  # Which may tell the same event from the other side.
    SIMILAR = "similar"
    CLASS = "class"  # One class of VerbNet has both verbs.
    GLOSS = "gloss"  # The second word defines the first.
    GLOSSED = "glossed"  # The reverse.
    SAME_WORD = "same word"
    SAME_PAIRS = "same pairs"  # The corpus joins the same nouns by both paths.


Link = tuple[str, Ground, str]
_LINKS = set(Ground)  # Those that stores have too are spelt as their relations.


def related_words(pack: Pack, head_of: Mapping[str, str]) -> dict[str, dict[str, set[Ground]]]:
    """Return, for each head word, the others that it is related to, and on what grounds.

    `head_of` has the folded terms to look up, each with the head word that it counts as.
    """
    related: dict[str, dict[str, set[Ground]]] = {head: defaultdict(set) for head in head_of.values()}
    for links in (_stored_links, _class_links, _gloss_links):
        for term, ground, other in links(pack, head_of.keys()):
            if other in head_of and head_of[other] != head_of[term]:
                related[head_of[term]][head_of[other]].add(ground)
    return related


def _entries(pack: Pack, service: str, terms: Collection[str]) -> Iterator[Entry]:
    return (entry for store in StoreSet(pack, service).stores() for entry in store.find(service, terms))


def _stored_links(pack: Pack, terms: Collection[str]) -> Iterator[Link]:
    """Yield the links between words. Path rules are left out, so that no table descends from an earlier one."""
    for service in ("synonyms", "antonyms", "paraphrases"):
        for entry in _entries(pack, service, terms):
            is_likely = entry.score >= MIN_LINK_SCORE or (entry.score and entry.relation == Relation.SIMILAR)
            if is_likely and entry.relation in _LINKS and not entry.pattern:
                yield entry.term, Ground(entry.relation), fold(entry.value)


def _class_links(pack: Pack, terms: Collection[str]) -> Iterator[Link]:
    members = defaultdict(set)
    for entry in _entries(pack, "verbnet", terms):
        members[entry.value].add(entry.term)
    return ((verb, Ground.CLASS, other) for verbs in members.values() for verb in verbs for other in verbs)


def _gloss_links(pack: Pack, terms: Collection[str]) -> Iterator[Link]:
    """Yield each word with the first few of `terms` in each of its definitions: "a person who founds…"."""
    if not _has_wordnet(pack):
        return
    glosses = [(term, _ASIDE.sub("", gloss)) for term, gloss in _definitions(terms)]
    forms = {form for _, gloss in glosses for form in re.findall(r"[a-z]+", gloss)}
    lemmas = {entry.term: entry.value for entry in sorted(_entries(pack, "lemmatizer", forms), key=lambda e: e.score)}
    for term, gloss in glosses:
        for clause in gloss.split(";"):
            words = [lemma for form in re.findall(r"[a-z]+", clause) if (lemma := lemmas.get(form, form)) in terms]
            for word in words[:MAX_GLOSS_WORDS]:
                yield from ((term, Ground.GLOSS, word), (word, Ground.GLOSSED, term))


def _definitions(terms: Collection[str]) -> Iterator[tuple[str, str]]:
    wordnet = _wordnet()
    for term in terms:
        for part in "vna":
            for lemma in wordnet.lemmas(term.replace(" ", "_"), part)[:MAX_SENSES]:
                yield term, lemma.synset().definition()


def inert_nouns(pack: Pack, terms: Collection[str]) -> set[str]:
    """Return those of `terms` that name an act, an idea or a place: "preservation", which preserves nothing."""
    if not _has_wordnet(pack):
        return set()
    wordnet = _wordnet()
    first_senses = ((term, lemma) for term in terms for lemma in wordnet.lemmas(term.replace(" ", "_"), "n")[:1])
    return {term for term, lemma in first_senses if lemma.synset().lexname() in _INERT_FILES}


def vague_verbs(pack: Pack, terms: Collection[str]) -> set[str]:
    """Return those of `terms` that have very many senses as a verb, as "set" and "hold" do."""
    if not _has_wordnet(pack):
        return set()
    wordnet = _wordnet()
    return {term for term in terms if len(wordnet.lemmas(term.replace(" ", "_"), "v")) >= VAGUE_SENSES}


def _has_wordnet(pack: Pack) -> bool:
    return "wordnet" in pack.resources.get("synonyms", ())


def _wordnet() -> Any:
    from lexmesh_dbs.builders.wordnet.senses import open_wordnet
    from lexmesh_dbs.downloads.nltk_data import nltk_corpus

    return open_wordnet(nltk_corpus("wordnet"))
