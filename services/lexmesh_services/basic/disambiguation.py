"""Choosing between a lab's sense of a word and the wordnet's others: "theatre" as an operating room, or a playhouse.

This is Lesk's method with a sentence encoder. Each sense is described by its labels and its gloss, and the description
that is closest to the sentence wins.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lexmesh_dbs.acronyms import is_acronym
from lexmesh_dbs.lexicon import NEAR_KIN, Synset, WordSense
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1.lookup_pb2 import READING_GUESSED, READING_OTHER, READING_SURE, Reading, Usage
from lexmesh_services.basic.dictionary import dictionary_of, is_name
from lexmesh_services.basic.neural.embedding import embed


def disambiguate(pack: Pack, usages: Sequence[Usage]) -> list[Reading]:
    """Tell for each of `usages` whether its sentence has the term in the sense that its labels give."""
    labels = {label for usage in usages for label in (usage.term, *usage.synonyms, usage.hypernym)}
    queries = {(term, "") for label in labels for term in (label, *label.split()) if fold(term)}
    dictionary = dictionary_of(pack)
    known = {term: senses for (term, _), senses in dictionary.senses(dictionary.lemmas(queries)).items()}
    encoder = _Encoder(pack.language)
    return [_Contest(usage, known, encoder, pack.head_first).reading() for usage in usages]


class _Encoder:
    """The sentence encoder, which is loaded at its first use and embeds no text twice."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._vectors: dict[str, NDArray[np.float16]] = {}

    def similarities(self, text: str, others: Sequence[str]) -> list[float]:
        new = [each for each in dict.fromkeys((text, *others)) if each not in self._vectors]
        self._vectors.update(zip(new, (np.frombuffer(each, "<f2") for each in embed(self._language, new)), strict=True))
        return [float(self._vectors[text].astype(np.float32) @ self._vectors[other]) for other in others]


class _Contest:
    """The lab's sense of one term against its others."""

    def __init__(self, usage: Usage, known: Mapping[str, list[WordSense]], encoder: _Encoder, head_first: bool) -> None:
        self._usage, self._known, self._encoder, self._head = usage, known, encoder, 0 if head_first else -1
        self._is_acronym = is_acronym(usage.term)
        self._labels = list(usage.synonyms) or [usage.hypernym]
        self._description = ", ".join([usage.term, *self._labels])
        self._senses = [
            sense
            for sense in known.get(usage.term, ())
            if (is_acronym(sense.lemma) if self._is_acronym else _is_common_noun(sense))
        ]

    def reading(self) -> Reading:
        """Return how the sentence uses the term.

        A sentence often says little, so the lab has the benefit of the doubt: a rival must also be closer to it than
        the bare word is. A commoner sense need not, unless the lab gives only a hypernym that the wordnet lacks.
        """
        term, sentence = self._usage.term, self._usage.sentence
        if self._usage.is_verb:
            return READING_OTHER if "VERB" in self._tags(term) and self._means_a_noun() else READING_SURE
        rivals = [sense for sense in self._senses if sense not in self._same]
        if not rivals:
            return READING_SURE
        own = [
            self._description,
            *map(_gloss, self._same),
            *(_gloss(sense._replace(lemma=term)) for sense in self._meant),
        ]
        lab = max(self._encoder.similarities(sentence, own))
        bare, *others = self._encoder.similarities(sentence, [term, *map(_gloss, rivals)])
        frequency = max(map(_frequency, self._same), default=0)
        commoner = [
            similarity
            for sense, similarity in zip(rivals, others, strict=True)
            if self._is_acronym or _frequency(sense) > frequency  # No count says which meaning of an acronym is rare.
        ]
        is_described = self._usage.synonyms or self._known.get(self._usage.hypernym)
        if max(others) > max(lab, bare) or (is_described and max(commoner, default=lab) > lab):
            return READING_OTHER
        return READING_GUESSED if commoner or max(others) > lab else READING_SURE

    @cached_property
    def _usual(self) -> list[WordSense]:
        """The commonest sense of each synonym that the wordnet has."""
        return [
            sense for each in self._usage.synonyms if not is_acronym(each) for sense in self._known.get(each, ())[:1]
        ]

    @cached_property
    def _meant(self) -> list[WordSense]:
        """The senses that the lab's other terms show it to mean, which the term itself may lack in the wordnet."""
        return [sense for sense in self._usual if self._is_acronym or _is_common_noun(sense)]

    @cached_property
    def _same(self) -> list[WordSense]:
        """The term's senses that are the lab's, or that cannot be told from it."""
        senses, meant = self._senses, [sense.synset for sense in self._meant]
        if self._usual and not meant:
            return senses  # The senses of a verb or an adjective shade into each other.
        if len(senses) == 1 and not self._is_acronym and all(each.field == senses[0].synset.field for each in meant):
            return senses  # The lab only draws the one meaning more widely, as of "heart attack" and "infarction".
        names = set(map(fold, self._usage.synonyms))
        hypernyms = {sense.synset.id for sense in self._senses_of(self._usage.hypernym)}
        same = [
            sense
            for sense in senses
            if any(_are_kin(sense.synset, other) for other in meant)
            or names.intersection(map(fold, sense.synset.words))
            or (not meant and hypernyms.intersection(sense.synset.ancestors))
        ]
        return same if same or meant else self._likest()

    def _likest(self) -> list[WordSense]:
        """Return the sense that is most like the lab's labels. An acronym may well have none that is like them."""
        bare, *likeness = self._encoder.similarities(self._description, [self._usage.term, *map(_gloss, self._senses)])
        return [] if self._is_acronym and max(likeness) < bare else [self._senses[np.argmax(likeness)]]

    def _senses_of(self, label: str) -> list[WordSense]:
        """Return the senses of `label` or, if the wordnet lacks it, those of its head."""
        return self._known.get(label) or self._known.get((label.split() or [""])[self._head], [])

    def _means_a_noun(self) -> bool:
        tags = {tag for label in (*self._usage.synonyms, self._usage.hypernym) for tag in self._tags(label)}
        return "NOUN" in tags and "VERB" not in tags

    def _tags(self, label: str) -> set[str]:
        """Return the parts of speech of `label`. A phrase that starts with what is mostly a verb may be one."""
        words = label.split() or [""]
        ends = (sense for word in (words[0], words[self._head]) for sense in self._known.get(word, ())[:1])
        return {sense.synset.pos for sense in self._known.get(label) or ends}


def _gloss(sense: WordSense) -> str:
    return f"{', '.join(dict.fromkeys([sense.lemma, *sense.synset.words]))}: {sense.synset.gloss}"


def _frequency(sense: WordSense) -> float:
    """Order the senses of a word by their counts, and those that have none by their ranks."""
    return sense.uses or -sense.rank


def _is_common_noun(sense: WordSense) -> bool:
    return sense.synset.pos == "NOUN" and not is_name(sense)


def _are_kin(first: Synset, second: Synset) -> bool:
    is_similar = second.words[0] in first.links.get(Relation.SIMILAR, ())
    return (
        is_similar or first.id in (second.id, *second.ancestors[:NEAR_KIN]) or second.id in first.ancestors[:NEAR_KIN]
    )
