"""Links between common words: synonyms, hypernyms, derivations, antonyms and entailments."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial

from lexmesh_dbs.builders.wordnet.senses import TAGS, Sense, Senses, Synset, closure, likelihood
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Entry, Relation

MIN_SCORE = 0.4
MAX_RANK = 3  # For links that leave the synset. Rare meanings would link most words to most others.
STEP_FACTOR = 0.97  # For each level between a word and its hypernym.
INDIRECT_FACTOR = 0.7  # For an antonym of a synonym.
TOP_LEVELS = 3  # "Entity", "object" and their like are true of everything and say nothing.

Link = tuple[str, Relation, Sense, Sense, float]  # With its service first, and a factor on its score last.


def entries(senses: Senses, lemma_links: Callable[[Senses, Synset], Iterator[Link]]) -> Iterator[Entry]:
    """Yield the links between synsets, which hold in any language, and those that `lemma_links` adds for words."""
    for synset in senses.synsets:
        links = itertools.chain(_synset_links(senses, synset), lemma_links(senses, synset))
        for service, relation, term, value, factor in links:
            score = round(likelihood(term, value) * factor, 2)
            if score >= MIN_SCORE and fold(term.word) != fold(value.word):
                tag = "PROPN" if term.is_name else TAGS[synset.pos()]
                yield Entry(service, term.word, relation, value.word, score, tag)


def _common(senses: Senses, synset: Synset, max_rank: int = MAX_RANK) -> list[Sense]:
    """Return the senses of `synset` up to `max_rank` that are common words, not names."""
    return [sense for sense in senses.of(synset, max_rank) if not sense.is_name]


def _synset_links(senses: Senses, synset: Synset) -> Iterator[Link]:
    common = partial(_common, senses)
    for term, value in itertools.permutations(common(synset, 99), 2):
        yield "synonyms", Relation.SYNONYM, term, value, 1

    # A lone surname is no ground for saying what its most famous bearer was.
    is_person = synset.lexname() == "noun.person" and synset.instance_hypernyms()
    usual = [
        sense
        for sense in senses.of(synset, MAX_RANK)
        if not sense.is_name or (sense.rank == 1 and (" " in sense.word or not is_person))
    ]
    for general, distance in closure(synset, _more_general):
        if general.pos() != "n" or general.min_depth() >= TOP_LEVELS:
            for term, value in itertools.product(usual, common(general)):
                yield "synonyms", Relation.HYPERNYM, term, value, STEP_FACTOR**distance
    for specific in synset.hyponyms():
        for term, value in itertools.product(common(synset), common(specific, 1)[:1]):
            yield "synonyms", Relation.HYPONYM, term, value, STEP_FACTOR
    for entailed in synset.entailments() + synset.causes():
        for term, value in itertools.product(usual, common(entailed)):
            yield "paraphrases", Relation.ENTAILS, term, value, STEP_FACTOR


def english_links(senses: Senses, synset: Synset) -> Iterator[Link]:
    """Yield the derivations and antonyms of the English words of `synset`."""
    common = partial(_common, senses)
    for lemma in synset.lemmas():
        sense = senses.of_lemma(lemma)
        for derived in lemma.derivationally_related_forms() + lemma.pertainyms():
            yield "synonyms", Relation.DERIVATION, sense, senses.of_lemma(derived), 1
        for antonym in lemma.antonyms():
            # WordNet names only the best opposites, so any meaning of theirs is worth keeping.
            opposite = senses.of_lemma(antonym)
            yield "antonyms", Relation.ANTONYM, sense._replace(rank=1), opposite._replace(rank=1), 1
            for synonym in common(antonym.synset()):
                yield "antonyms", Relation.ANTONYM, sense, synonym, INDIRECT_FACTOR
    for head in (synset, *heads(synset)):
        for antonym in (antonym for lemma in head.lemmas() for antonym in lemma.antonyms()):
            for sense in common(synset):
                yield "antonyms", Relation.ANTONYM, sense, senses.of_lemma(antonym), INDIRECT_FACTOR


def heads(synset: Synset) -> list[Synset]:
    """Return the head synsets of a satellite adjective, or nothing for any other synset.

    Adjectives have no hypernyms. They cluster round a head instead, as "huge" does round "large".
    """
    return list(synset.similar_tos()) if synset.pos() == "s" else []


def _more_general(synset: Synset) -> list[Synset]:
    return [*synset.hypernyms(), *synset.instance_hypernyms(), *heads(synset)]
