"""Another language's words on the synsets of WordNet, whose links they inherit."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from lexmesh_dbs.builders.wordnet.senses import TAGS, Sense, Senses, Synset
from lexmesh_dbs.builders.wordnet.words import MAX_RANK, Link, heads
from lexmesh_dbs.store import Relation

INDIRECT_FACTOR = 0.6  # For an antonym of a near synonym. Lower than in English, as translation blurs both.
MIN_STEM = 4  # In letters. Words that share less are not derived from each other, whatever their translations are.


def read_lemmas(path: Path) -> Iterator[tuple[str, str]]:
    """The synsets and words of a file in the tab format of the Open Multilingual Wordnet."""
    with path.open(encoding="utf-8-sig") as lines:
        for line in lines:
            synset, _, rest = line.rstrip().partition("\t")
            kind, _, word = rest.partition("\t")
            if kind.endswith("lemma") and re.fullmatch(r"\d{8}-[nvasr]", synset):
                yield synset.replace("s", "a"), word.replace("_", " ")


class Translated(Senses):
    def __init__(self, folder: Path, files: list[Path], tidy: Callable[[str], str]) -> None:
        """No wordnet but the English one counts its senses, so here two things stand in for frequency.

        They are how many of `files` give a word that meaning, and how common the meaning is in English.
        """
        super().__init__(folder)
        by_id = {f"{synset.offset():08}-{synset.pos().replace('s', 'a')}": synset for synset in self.synsets}
        votes: defaultdict[tuple[str, str, bool], Counter[Synset]] = defaultdict(Counter)
        for path in files:
            for key, word in dict.fromkeys((key, tidy(word)) for key, word in read_lemmas(path)):
                if word and (synset := by_id.get(key)):
                    is_name = not word.islower() and all(sense.is_name for sense in self.of(synset)[:1])
                    votes[word, TAGS[synset.pos()], is_name][synset] += 1

        def usualness(synset: Synset, files: int) -> tuple[float, int]:
            return (1 + self.uses[synset]) * 4.0**files, -min(sense.rank for sense in self.of(synset))

        senses: dict[Synset, dict[str, Sense]] = defaultdict(dict)
        for (word, tag, is_name), counts in votes.items():
            if is_name and tag == "ADJ" and (word, "NOUN", True) in votes:  # A place is not its own demonym.
                continue
            ranked = sorted(counts.items(), key=lambda item: usualness(*item), reverse=True)
            # A name that two things have with equal right is the usual name of neither: "America".
            is_ambiguous = is_name and len(ranked) > 1 and ranked[0][1] <= max(files for _, files in ranked[1:])
            for rank, (synset, _) in enumerate(ranked, 1 + is_ambiguous):
                senses[synset][word] = Sense(word, rank, is_name)
        self._senses = senses
        self.synsets = list(senses)


def carried_links(senses: Senses, synset: Synset) -> Iterator[Link]:
    """What WordNet says of single English words, said of the words that share their synsets."""
    own = senses.of(synset)
    for head in (synset, *heads(synset)):
        for opposite in {antonym.synset() for lemma in head.lemmas() for antonym in lemma.antonyms()}:
            for one, other in itertools.product(own, senses.of(opposite)):
                yield "antonyms", Relation.ANTONYM, one, other, 1 if head is synset else INDIRECT_FACTOR
                yield "antonyms", Relation.ANTONYM, other, one, 1 if head is synset else INDIRECT_FACTOR
    related = (lemma.derivationally_related_forms() + lemma.pertainyms() for lemma in synset.lemmas())
    for derived in {lemma.synset() for lemmas in related for lemma in lemmas}:
        for one, other in itertools.product(own, senses.of(derived, MAX_RANK)):
            if one.word[:MIN_STEM].lower() == other.word[:MIN_STEM].lower():
                yield "synonyms", Relation.DERIVATION, one, other, 1
