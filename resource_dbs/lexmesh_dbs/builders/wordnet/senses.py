"""WordNet's synsets, with how usual each is as a meaning of its words."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import nltk.data
from nltk.corpus.reader import WordNetCorpusReader

from lexmesh_dbs.acronyms import is_acronym

Synset = Any  # NLTK has no type annotations.

TAGS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "s": "ADJ", "r": "ADV"}
_POS_IN_SENSE_KEYS = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
_EXCEPTION_FILES = {"NOUN": "noun.exc", "VERB": "verb.exc", "ADJ": "adj.exc", "ADV": "adv.exc"}


class Sense(NamedTuple):
    word: str
    rank: int  # 1 for the word's commonest meaning.
    is_name: bool


class IndexedSense(NamedTuple):
    """A line of a wordnet's index of senses."""

    word: str  # In lower case, with underscores.
    synset: str  # As `synset_key` gives it.
    number: int
    uses: int  # In tagged text.


def sense_index(folder: Path) -> dict[str, IndexedSense]:
    """Return the senses of the wordnet in `folder` by their keys, which stay the same from version to version."""
    senses = {}
    for line in (folder / "index.sense").read_text(encoding="utf-8").splitlines():
        key, offset, number, uses = line.split()
        word, _, rest = key.rpartition("%")
        senses[key] = IndexedSense(word, f"{offset}-{_POS_IN_SENSE_KEYS[rest[0]]}", int(number), int(uses))
    return senses


def synset_key(synset: Synset) -> str:
    """Return the offset and the part of speech of `synset`, as the Open Multilingual Wordnet writes them."""
    return f"{synset.offset():08}-{synset.pos().replace('s', 'a')}"


def is_individual(synset: Synset) -> bool:
    """Tell whether `synset` is one person, and no kind of person."""
    return bool(synset.lexname() == "noun.person" and synset.instance_hypernyms())


def likelihood(first: Sense, second: Sense) -> float:
    """Score a link between two words: 1 if it joins their commonest meanings, less for rarer ones."""
    return round(float((first.rank * second.rank) ** -0.25), 2)


def closure(synset: Synset, step: Callable[[Synset], list[Synset]]) -> Iterator[tuple[Synset, int]]:
    """Yield every synset that `step` leads to, with the fewest steps that it takes."""
    seen, level, distance = {synset}, [synset], 0
    while level:
        distance += 1
        level = list(
            dict.fromkeys(following for reached in level for following in step(reached) if following not in seen)
        )
        seen.update(level)
        yield from ((reached, distance) for reached in level)


class _Reader(WordNetCorpusReader):  # type: ignore[misc]
    def map_wn(self, version: str = "wordnet") -> None:
        """Skip the mapping between versions, for which NLTK would look for a second copy of WordNet."""

    def open(self, file: str) -> Any:
        """Open one of our own downloaded files, which NLTK would refuse once a backup tool has hard-linked it."""
        return nltk.data.SeekableUnicodeStreamReader(Path(self.root, file).open("rb"), "utf8")


def open_wordnet(folder: Path) -> Any:
    """Return NLTK's reader of the WordNet in `folder`."""
    if (root := str(folder.parent.parent)) not in nltk.data.path:
        nltk.data.path.append(root)  # NLTK reads nothing outside its path.
    with warnings.catch_warnings(action="ignore"):
        return _Reader(str(folder), None)


def _prominence(synsets: list[Synset], uses: Mapping[Synset, int]) -> Counter[Synset]:
    """Estimate how much the meaning of each acronym is in use, which the tagged text is too small to show.

    To its count there come the glosses that spell it out, and the synsets that lie under it.
    """
    glosses = "\n".join(" ".join([synset.definition(), *synset.examples()]) for synset in synsets)
    prominence: Counter[Synset] = Counter()
    for synset in synsets:
        if any(map(is_acronym, names := synset.lemma_names())):
            mentions = sum(glosses.count(name.replace("_", " ")) for name in names if "_" in name)
            below = synset.hyponyms() + synset.in_topic_domains() + synset.part_meronyms() + synset.member_meronyms()
            prominence[synset] = uses[synset] + mentions + len(below)
    return prominence


class Senses:
    def __init__(self, folder: Path) -> None:
        self.all_synsets: list[Synset] = list(open_wordnet(folder).all_synsets())
        self.synsets = self.all_synsets  # Those that have words.
        self._folder = folder
        self.frequency: Counter[tuple[str, str]] = Counter()  # Of a word and a tag, in tagged text.
        numbers = {}
        uses: Counter[str] = Counter()
        self._used = set[tuple[str, str]]()  # The words and synsets that tagged text has together.
        for word, key, number, count in sense_index(folder).values():
            numbers[word, key] = number
            self.frequency[word.replace("_", " "), TAGS[key[-1]]] += count
            uses[key] += count
            self._used.update([(word.replace("_", " "), key)] if count else ())
        self.uses = {synset: uses[synset_key(synset)] for synset in self.synsets}
        self._prominence = _prominence(self.synsets, self.uses)

        # Names are ranked apart from common words, or "Turkey" would come second to the bird.
        meanings = defaultdict(list)
        for synset in self.synsets:
            for word in synset.lemma_names():
                meanings[word, TAGS[synset.pos()]].append((numbers[word.lower(), synset_key(synset)], synset))
        self._senses: dict[Synset, dict[str, Sense]] = defaultdict(dict)
        self._nouns: dict[str, list[Synset]] = {}  # The meanings of each, the usual one first.
        for (word, tag), numbered in meanings.items():
            numbered.sort()
            if is_acronym(word) and not self.frequency[word.lower(), tag]:  # Uncounted senses stand in no order.
                numbered.sort(key=lambda meaning: -self._prominence[meaning[1]])
            if tag == "NOUN":
                self._nouns[word.replace("_", " ")] = [synset for _, synset in numbered]
            for rank, (_, synset) in enumerate(numbered, 1):
                self._senses[synset][word] = Sense(word.replace("_", " "), rank, word[0].isupper())

    def of(self, synset: Synset, max_rank: int = 99) -> list[Sense]:
        """Return the words of `synset`, less those of which it is too rare a meaning."""
        return [sense for sense in self._senses.get(synset, {}).values() if sense.rank <= max_rank]

    def meanings(self, noun: str) -> list[Synset]:
        """Return the synsets of `noun`, as it is written."""
        return self._nouns.get(noun, [])

    def is_figurative(self, sense: Sense, synset: Synset) -> bool:
        """Tell whether a word for a thing is here one for a person, as tagged text never has it: "dog" for "frump"."""
        usual = self.meanings(sense.word)[:1]
        is_of_a_thing = any(each.lexname() != "noun.person" for each in usual)
        return (
            is_of_a_thing and synset.lexname() == "noun.person" and (sense.word, synset_key(synset)) not in self._used
        )

    def is_eponym(self, surname: Sense) -> bool:
        """Tell whether WordNet has one person of that name, and has made an adjective of it, such as "Einsteinian"."""
        bearers = [synset for synset in self.meanings(surname.word) if is_individual(synset)]
        return len(bearers) == 1 and surname.word in self._eponyms

    @cached_property
    def _eponyms(self) -> set[str]:
        adjectives = (lemma for synset in self.all_synsets if synset.pos() == "a" for lemma in synset.lemmas())
        return {
            base.name() for lemma in adjectives for base in lemma.pertainyms() if lemma.name().startswith(base.name())
        }

    def share(self, acronym: str, synset: Synset) -> float:
        """Return how much `acronym` is used for `synset`, where its usual meaning has 1."""
        usual = next(iter(self.meanings(acronym)), synset)
        return min((self._prominence[synset] + 1) / (self._prominence[usual] + 1), 1)

    def of_lemma(self, lemma: Any) -> Sense:
        return self._senses[lemma.synset()][lemma.name()]

    def irregular_forms(self) -> Iterator[tuple[str, str, str]]:
        """Yield each irregular form with its lemma and tag."""
        for tag, file in _EXCEPTION_FILES.items():
            for line in (self._folder / file).read_text(encoding="utf-8").splitlines():
                form, *lemmas = (word.replace("_", " ") for word in line.split())
                yield from ((form, lemma, tag) for lemma in lemmas)
