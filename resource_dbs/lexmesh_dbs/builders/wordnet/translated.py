"""Another language's words on the synsets of WordNet, whose links they inherit."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from lexmesh_dbs.builders.wordnet.senses import TAGS, Sense, Senses, Synset, synset_key
from lexmesh_dbs.builders.wordnet.words import MAX_RANK, Link, heads
from lexmesh_dbs.store import Relation

INDIRECT_FACTOR = 0.6  # For an antonym of a near synonym. Lower than in English, as translation blurs both.
MIN_STEM = 4  # In letters. Words that share less are not derived from each other, whatever their translations are.


def read_lemmas(path: Path) -> Iterator[tuple[str, str]]:
    """Yield (synset id, word) for each lemma of a file in the tab format of the Open Multilingual Wordnet."""
    with path.open(encoding="utf-8-sig") as lines:
        for line in lines:
            synset, _, rest = line.rstrip().partition("\t")
            kind, _, word = rest.partition("\t")
            if kind.endswith("lemma") and re.fullmatch(r"\d{8}-[nvasr]", synset):
                yield synset.replace("s", "a"), word.replace("_", " ")


class TranslatedSenses(Senses):
    """The senses of another language's words, attached to WordNet's synsets."""

    def __init__(self, folder: Path, files: list[Path], tidy: Callable[[str], str]) -> None:
        """Read the words of `files`, cleaned by `tidy`, and rank each word's senses.

        No wordnet but the English one counts its senses, so here two things stand in for frequency: how many of
        `files` give a word that meaning, and how common the meaning is in English.
        """
        super().__init__(folder)
        by_id = {synset_key(synset): synset for synset in self.synsets}
        votes: defaultdict[tuple[str, str, bool], Counter[Synset]] = defaultdict(Counter)
        for path in files:
            for key, word in dict.fromkeys((key, tidy(word)) for key, word in read_lemmas(path)):
                if word and (synset := by_id.get(key)):
                    is_name = not word.islower() and all(sense.is_name for sense in self.of(synset)[:1])
                    votes[word, TAGS[synset.pos()], is_name][synset] += 1

        def commonness(synset: Synset, files: int) -> tuple[float, int]:
            return (1 + self.uses[synset]) * 4.0**files, -min(sense.rank for sense in self.of(synset))

        senses: dict[Synset, dict[str, Sense]] = defaultdict(dict)
        for (word, tag, is_name), counts in votes.items():
            if is_name and tag == "ADJ" and (word, "NOUN", True) in votes:  # A place is not its own demonym.
                continue
            ranked = sorted(counts.items(), key=lambda item: commonness(*item), reverse=True)
            # A name that two things have with equal right is the usual name of neither: "America".
            is_ambiguous = is_name and len(ranked) > 1 and ranked[0][1] <= max(files for _, files in ranked[1:])
            for rank, (synset, _) in enumerate(ranked, 1 + is_ambiguous):
                senses[synset][word] = Sense(word, rank, is_name)
        self._senses, self._votes = senses, votes
        self.synsets = list(senses)
        self._nouns = {}  # What is usual in English says nothing of these words.

    def keep_commonest(self, count: int) -> None:
        """Leave each synset the `count` words that most files give it, and of those the ones that it is usual for."""
        for synset, senses in self._senses.items():
            tag = TAGS[synset.pos()]
            merit = {word: (-self._votes[word, tag, s.is_name][synset], s.rank) for word, s in senses.items()}
            self._senses[synset] = {word: senses[word] for word in sorted(merit, key=merit.__getitem__)[:count]}


def inherited_links(senses: Senses, synset: Synset) -> Iterator[Link]:
    """Yield the antonyms and derivations of English words, carried over to the words that share their synsets."""
    synset_senses = senses.of(synset)
    for head in (synset, *heads(synset)):
        for opposite in {antonym.synset() for lemma in head.lemmas() for antonym in lemma.antonyms()}:
            for sense, antonym_sense in itertools.product(synset_senses, senses.of(opposite)):
                yield "antonyms", Relation.ANTONYM, sense, antonym_sense, 1 if head is synset else INDIRECT_FACTOR
                yield "antonyms", Relation.ANTONYM, antonym_sense, sense, 1 if head is synset else INDIRECT_FACTOR
    related = (lemma.derivationally_related_forms() + lemma.pertainyms() for lemma in synset.lemmas())
    for derived in {lemma.synset() for lemmas in related for lemma in lemmas}:
        for sense, derived_sense in itertools.product(synset_senses, senses.of(derived, MAX_RANK)):
            if sense.word[:MIN_STEM].lower() == derived_sense.word[:MIN_STEM].lower():
                yield "synonyms", Relation.DERIVATION, sense, derived_sense, 1
