"""Choosing between a lab's sense of a word and its everyday one: "theatre" as an operating room, or as a playhouse.

This is Lesk's method with word vectors. Each sense is described by the words of its labels, its gloss and its examples,
and the one wins that is closest to the rest of the sentence. A lab's noun is never the sense of a verb.
"""

import itertools
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from rapidfuzz.distance import OSA

from lexmesh_dbs.acronyms import is_acronym
from lexmesh_dbs.lexicon import NEAR_KIN, Synset, WordSense
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Entry, Relation
from lexmesh_protos.v1.lookup_pb2 import Mention, Words
from lexmesh_services.basic.dictionary import dictionary_of, is_name

if TYPE_CHECKING:
    from lexmesh_services.basic.vectors import WordVectors

MAX_RIVALS = 3

_WORD = re.compile(r"[^\W\d_]+")

LabTerms = Callable[[Collection[str]], Mapping[str, Sequence[Entry]]]  # Gives the imported synonyms and kinds of each.
_Senses = Mapping[str, list[WordSense]]


def mark_everyday_senses(pack: Pack, passages: Sequence[Words], mentions: Sequence[Mention], of_labs: LabTerms) -> None:
    """Set `everyday` on each of `mentions` whose passage speaks for a commoner sense than the lab's."""
    dictionary = dictionary_of(pack)
    terms = {mention.term for mention in mentions if not is_acronym(mention.term)}  # "MI" is not "mi", a mile.
    everyday = dictionary.common_words(terms) if terms else ()
    links = {term: found for term, found in of_labs(everyday).items() if found} if everyday else {}
    if not links or not dictionary.lexicon:
        return
    labels = {fold(label) for term, found in links.items() for label in (term, *(link.value for link in found))}
    known = dictionary.lexicon.senses(labels | {word for label in labels for word in label.split()})
    nouns = {term for term, found in links.items() if _are_nouns([link.value for link in found], known, pack)}
    contests = {term: _contest(term, _synonyms(term, found), known, pack) for term, found in links.items()}
    for mention in mentions:
        words = passages[mention.passage]
        if mention.end - mention.start == 1 and mention.start in words.verbs and mention.term in nouns:
            mention.everyday = any(sense.synset.pos == "VERB" for sense in known.get(fold(mention.term), ()))
        elif contest := contests.get(mention.term):
            context = _words((*words.forms[: mention.start], *words.forms[mention.end :]), but=mention.term)
            lab, *rivals = (_vectors(pack).closeness(context, sense) for sense in contest)
            mention.everyday, mention.contested = max(rivals) > lab, True


def _vectors(pack: Pack) -> "WordVectors":
    from lexmesh_services.basic.vectors import word_vectors  # spaCy is slow to import.

    return word_vectors(pack)


def _are_nouns(labels: Sequence[str], known: _Senses, pack: Pack) -> bool:
    """Tell whether the lab's other terms for a word, and its kinds, show that it means a noun."""

    def tags(label: str) -> set[str]:
        words = label.split()
        if senses := known.get(label):
            return {sense.synset.pos for sense in senses}
        # A phrase that starts with what is mostly a verb may be one: "say hello".
        opening, head = (known.get(word, ())[:1] for word in (words[0], words[0 if pack.head_first else -1]))
        return {sense.synset.pos for sense in (*opening, *head)}

    found = [tags(fold(label)) for label in labels]
    return any("NOUN" in each for each in found) and all("VERB" not in each for each in found)


def _synonyms(term: str, links: Iterable[Entry]) -> list[str]:
    """Return the synonyms that say what `term` means. Another spelling of it, such as "theater", does not."""
    values = (link.value for link in links if link.relation == Relation.SYNONYM)
    return [value for value in values if OSA.distance(fold(value), fold(term), score_cutoff=1) > 1]


def _contest(term: str, synonyms: Sequence[str], known: _Senses, pack: Pack) -> list[list[str]]:
    """Return the words of the lab's sense and of the commoner ones, or nothing if the lab means the usual one."""
    senses = [sense.synset for sense in known.get(fold(term), ()) if _is_common_noun(sense)]
    usual = [sense for synonym in synonyms if not is_acronym(synonym) for sense in known.get(fold(synonym), ())[:1]]
    meant = [sense.synset for sense in usual if _is_common_noun(sense)]
    if not senses or not synonyms or (usual and not meant):
        return []
    if len(senses) == 1 and any(sense.field == senses[0].field for sense in meant):
        return []  # The lab only draws the word's one meaning more widely, as of "heart attack" and "infarction".
    vectors, described = _vectors(pack), _words(synonyms, but=term)
    if not vectors.centroid(described).any() or not {*map(fold, synonyms)}.isdisjoint(map(fold, senses[0].words)):
        return []

    def bag(synsets: Iterable[Synset], labels: Sequence[str] = ()) -> list[str]:
        return _words(itertools.chain(labels, *map(_signature, synsets)), but=term)

    # If the wordnet lacks the lab's other terms, the sense that is most like them is taken for theirs.
    same = [sense for sense in senses if any(_are_kin(sense, other) for other in meant)]
    if not meant:
        same = [max(senses, key=lambda sense: vectors.closeness(described, bag([sense])))]
    commoner = itertools.takewhile(lambda sense: sense not in same, senses)
    rivals = list(commoner)[:MAX_RIVALS]
    return [bag([*meant, *same], synonyms), *(bag([rival]) for rival in rivals)] if rivals else []


def _is_common_noun(sense: WordSense) -> bool:
    """The senses of a verb or an adjective shade into each other, and have no topics to tell them by."""
    return sense.synset.pos == "NOUN" and not is_name(sense)


def _are_kin(first: Synset, second: Synset) -> bool:
    is_similar = second.words[0] in first.links.get(Relation.SIMILAR, ())
    return (
        is_similar or first.id in (second.id, *second.ancestors[:NEAR_KIN]) or second.id in first.ancestors[:NEAR_KIN]
    )


def _signature(synset: Synset) -> list[str]:
    kinds, domains = (synset.links.get(relation, ()) for relation in (Relation.HYPERNYM, Relation.DOMAIN))
    return [*synset.words, synset.gloss, *synset.examples, *kinds[:NEAR_KIN], *domains]


def _words(phrases: Iterable[str], *, but: str) -> list[str]:
    return [word for phrase in phrases for word in _WORD.findall(phrase) if fold(word) != fold(but)]
