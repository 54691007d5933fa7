"""Links between common words: synonyms, hypernyms, derivations, antonyms and entailments."""

import itertools
import re
from collections.abc import Callable, Iterator
from functools import partial

from lexmesh_dbs.builders.wordnet.senses import TAGS, Sense, Senses, Synset, closure, is_individual, likelihood
from lexmesh_dbs.lexicon import THINGS
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Entry, Relation

MIN_SCORE = 0.4
MAX_RANK = 3  # For links that leave the synset. Rare meanings would link most words to most others.
STEP_FACTOR = 0.97  # For each level between a word and its hypernym.
INDIRECT_FACTOR = 0.7  # For an antonym of a synonym.
CAUSE_FACTOR = 0.49  # Too low to prove anything, since it is not the killer who dies.
HAS_WORD_FACTOR = 0.6  # That WordNet does not put a thing under a word is weaker evidence than a link.
GENUS_WORDS = 5  # A gloss says within so many words what kind of thing it defines.
TOP_LEVELS = 3  # "Entity", "object" and their like are true of everything and say nothing.

_AFTER_GENUS = re.compile(r" (?:containing|made|from|with|for|in|that) ")  # Ice cream is a "dessert containing cream".
_ABSTRACTIONS = {"noun.attribute", "noun.cognition", "noun.relation"}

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

    # Few dogs are frumps, and a lone surname is seldom ground for saying what its most famous bearer was.
    is_person = is_individual(synset)
    usual = [
        sense
        for sense in senses.of(synset, MAX_RANK)
        if not senses.is_figurative(sense, synset)
        if not sense.is_name or (sense.rank == 1 and (" " in sense.word or not is_person or senses.is_eponym(sense)))
    ]
    for stem, group in itertools.groupby(usual, _before_hyphen):
        terms = list(group)
        for general, distance in closure(synset, partial(_more_general, but=stem)):
            if is_telling(synset, general):
                for term, value in itertools.product(terms, common(general)):
                    yield "synonyms", Relation.HYPERNYM, term, value, STEP_FACTOR**distance
    for specific in synset.hyponyms():
        for term, value in itertools.product(common(synset), common(specific, 1)[:1]):
            yield "synonyms", Relation.HYPONYM, term, value, STEP_FACTOR
    for consequences, factor in ((synset.entailments(), STEP_FACTOR), (synset.causes(), CAUSE_FACTOR)):
        for term, value in itertools.product(usual, (sense for each in consequences for sense in common(each))):
            yield "paraphrases", Relation.ENTAILS, term, value, factor


def english_links(senses: Senses, synset: Synset) -> Iterator[Link]:
    """Yield the derivations and antonyms of the English words of `synset`."""
    common = partial(_common, senses)
    for lemma in synset.lemmas():
        sense = senses.of_lemma(lemma)
        if sense.rank == 1 and (head := _false_head(senses, synset, sense)):
            yield "synonyms", Relation.HAS_WORD, sense, Sense(head, 1, False), HAS_WORD_FACTOR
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


def _false_head(senses: Senses, synset: Synset, sense: Sense) -> str:
    """Return the last word of a compound for a thing that is no kind of it, as a sea lion is no lion, or else ""."""
    *modifiers, head = sense.word.split()
    if len(modifiers) != 1 or sense.is_name or synset.lexname() not in THINGS or not senses.meanings(head):
        return ""
    kinds = (synset, *(general for general, _ in closure(synset, _more_general)))
    compounds = {sense.word.replace(" ", ""), *(name for name in synset.lemma_names() if "_" in name)}
    names = (name for kind in kinds for name in kind.lemma_names() if name not in compounds)
    opening = _AFTER_GENUS.split(synset.definition())[0].split()[:GENUS_WORDS]
    return "" if any(word.removesuffix("s").endswith(head.removesuffix("s")) for word in (*names, *opening)) else head


def is_telling(synset: Synset, general: Synset) -> bool:
    """Tell whether it is true and says something that `synset` is a kind of `general`, which lies above it.

    WordNet files gods under beliefs and substances under relations, but no thing is an abstraction.
    """
    is_abstracted = synset.lexname() in THINGS and general.lexname() in _ABSTRACTIONS
    return general.pos() != "n" or (general.min_depth() >= TOP_LEVELS and not is_abstracted)


def heads(synset: Synset) -> list[Synset]:
    """Return the head synsets of a satellite adjective, or nothing for any other synset.

    Adjectives have no hypernyms. They cluster round a head instead, as "huge" does round "large".
    """
    return list(synset.similar_tos()) if synset.pos() == "s" else []


def _before_hyphen(sense: Sense) -> str:
    """Return the first part of a hyphenated word. WordNet files a mother-in-law under it, though she is no mother."""
    return sense.word.partition("-")[0] if "-" in sense.word else ""


def _more_general(synset: Synset, but: str = "") -> list[Synset]:
    kinds = (general for general in synset.hypernyms() if general.pos() != "n" or but not in general.lemma_names())
    return [*kinds, *synset.instance_hypernyms(), *heads(synset)]
